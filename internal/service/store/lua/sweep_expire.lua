#!lua flags=allow-oom
-- Drops some of the builds and batches whose time is up. Only ended ones, and uploads, have a time. Replies 1 if more
-- may be due.
local due = redis.call('ZRANGEBYSCORE', key('expiry'), '-inf', now, 'LIMIT', 0, 100)

for _, ref in ipairs(due) do
  if redis.call('EXISTS', key('batch', ref)) == 1 then
    drop_batch(ref, 100)
    return 1
  end
  drop_build(ref)
  redis.call('ZREM', key('expiry'), ref)
  if released_enough() then
    return 1
  end
end
return #due == 100 and 1 or 0
