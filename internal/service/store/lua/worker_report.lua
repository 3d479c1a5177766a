#!lua flags=allow-oom
-- Keeps a worker's report for `life` milliseconds, and notes the tracks that it serves until its next one.
local id, life, slots, report, next_report = take(), take(), take(), take(), take()

for track in take do
  redis.call('HSET', key('served'), track, now + next_report)
end
redis.call('ZADD', key('alive'), now + life, id)
redis.call('HSET', key('slots'), id, slots)
return redis.call('HSET', key('workers'), id, report)
