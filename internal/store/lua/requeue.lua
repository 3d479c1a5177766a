#!lua flags=allow-oom
-- Queues a build once more, if its token still holds. Replies {outcome, tasks}.
local build, token, why = load_build(take()), take(), take()

if build.token ~= token or not unfinished(build.state) then
  return { 'stale', tasks }
end
if why ~= 'retry' then
  redis.call('HINCRBY', build.record, 'attempts', -1)
end
if why ~= 'hand-over' then
  enqueue(build, '-again')
elseif build.batch then
  leave_window(build)
  build.lane = 'full'
  redis.call('SADD', key('window', build.tenant, build.lane), build.id)
  enqueue(build, '-batch')
else
  build.lane = 'full'
  enqueue(build, '')
end
return { 'ok', tasks }
