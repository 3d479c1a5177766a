#!lua flags=allow-oom
-- Starts an attempt on the build whose turn it is among those that a worker offers room for. Replies with the record
-- and its job, or with false. A task whose own build no longer waits starts nothing, so that tasks cannot pile up.
local task, token, lease, started, offer = take(), take(), take(), take(), cjson.decode(take())

local earlier = claimed_by(token)
if earlier then
  return earlier
end
if task ~= '' and redis.call('HGET', key('build', task), 'state') ~= 'queued' then
  return false
end
local turn, clock = next_turn(offer)
if not turn then
  return false
end
local build = load_build(turn.ref)
move(build, 'running', token)
redis.call('HINCRBY', build.record, 'attempts', 1)
redis.call('HSET', build.record, 'started', started)
redis.call('ZADD', key('deadlines'), now + lease, build.ref)
redis.call('SET', key('claim', token), build.ref, 'PX', lease)
start_turn(build, offer.group, turn.mark, clock)
return describe(build.ref, 'job')
