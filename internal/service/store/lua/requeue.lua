#!lua flags=allow-oom
-- Queues a running build once more, if its token still holds. Replies {outcome, tasks}.
local build, token, why = load_build(take()), take(), take()

if build.token ~= token or build.state ~= 'running' then
  return { 'stale', tasks }
end
if why ~= 'retry' then
  redis.call('HINCRBY', build.record, 'attempts', -1)
end
local full = string.gsub(build.track, 'fast$', 'full')
if why ~= 'hand-over' then
  enqueue(build, '-again')
elseif build.batch then
  -- Back to its batch, to wait for room in the full lane's window like any other line.
  local batch, turns = build.tenant .. ':' .. build.batch, key('turns', build.tenant, full)
  move(build, 'held', '')
  redis.call('ZREM', key('index', build.tenant, 'status', 'held'), build.id)
  redis.call('ZREM', key('deadlines'), build.ref)
  redis.call('HSET', build.record, 'track', full, 'started', '')
  redis.call('RPUSH', key('backlog', batch, full), build.id)
  if redis.call('HGET', key('batch', batch), 'cancel') ~= '1' and not redis.call('LPOS', turns, build.batch) then
    redis.call('LPUSH', turns, build.batch)
  end
  leave_window(build)
  top_up(build.tenant, full)
else
  build.track = full
  enqueue(build, '')
end
return { 'ok', tasks }
