#!lua flags=no-writes
-- Replies with the newest batches below a cursor.
local tenant, cursor, limit = take(), take(), take()
local batches = {}
for i, id in ipairs(redis.call('ZREVRANGEBYLEX', key('batches', tenant), cursor == '' and '+' or '(' .. cursor, '-', 'LIMIT', 0, limit)) do
  batches[i] = describe_batch(tenant .. ':' .. id)
end
return batches
