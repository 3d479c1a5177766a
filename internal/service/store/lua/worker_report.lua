#!lua flags=allow-oom
-- Keeps a worker's report for `life` milliseconds.
local id, life, slots, report = take(), take(), take(), take()

redis.call('ZADD', key('alive'), now + life, id)
redis.call('HSET', key('slots'), id, slots)
return redis.call('HSET', key('workers'), id, report)
