#!lua flags=allow-oom
-- Lets one process sweep in each interval. Replies false to the others; to that one, the batches that are being
-- cancelled.
local interval, outage, grace = tonumber(take()), tonumber(take()), tonumber(take())
local since = now - (redis.call('HGET', key('sweep'), 'at') or 0)

if since >= 0 and since < interval then
  return false
end
redis.call('HSET', key('sweep'), 'at', now)
if since > outage then -- Redis was away, so live workers could not renew their leases: let them
  redis.call('HSET', key('sweep'), 'calm_until', now + grace)
end
for _, worker in ipairs(redis.call('ZRANGEBYSCORE', key('alive'), '-inf', now)) do
  redis.call('ZREM', key('alive'), worker)
  redis.call('HDEL', key('workers'), worker)
  redis.call('HDEL', key('slots'), worker)
end
return redis.call('SMEMBERS', key('cancelling'))
