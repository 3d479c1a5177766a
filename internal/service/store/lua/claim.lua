#!lua flags=allow-oom
-- Starts an attempt for a task that was taken from a queue, and replies with the record and its job; or with false if
-- no build waits for that task. On an interactive queue it starts the build whose turn it is.
local ref, queue, track, token, lease, started = take(), take(), take(), take(), take(), take()

local earlier = claimed_by(token)
if earlier then
  return earlier
end
local holder = redis.call('HGET', key('stand-ins', queue), ref)
local build = load_build(holder or ref)
redis.call('HDEL', key('stand-ins', queue), ref)
if build.state ~= 'queued' or build.lane ~= track then
  return false
end
-- A build that the first release queued is not among the turns, and would never get one.
local takes_turns = build.queue == queue and queue == track and redis.call('ZSCORE', key('queued', build.tenant, track), build.id)
local turn = takes_turns and next_turn({ track }, {}, math.huge)
if turn and turn ~= build.ref then
  local going = load_build(turn)
  pass_over(build, going)
  build = going
end
return start(build, token, lease, started)
