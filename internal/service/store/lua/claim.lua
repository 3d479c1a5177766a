#!lua flags=allow-oom
-- Starts an attempt, and replies with the record and its sources; or with false if the build is not queued in the lane.
local build, lane, token, lease, started = load_build(take()), take(), take(), take(), take()

if build.state == 'queued' and build.lane == lane then
  move(build, 'running', token)
  redis.call('HINCRBY', build.record, 'attempts', 1)
  redis.call('HSET', build.record, 'started', started)
  redis.call('ZADD', key('deadlines'), now + lease, build.ref)
  redis.call('HSET', key('worked'), lane, now)
elseif build.token ~= token then
  return false
end
return describe(build.ref, 'sources')
