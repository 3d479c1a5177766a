#!lua flags=allow-oom
-- Starts an upload's lines, all at once. Replies {outcome, tasks, the batch or the earlier request}.
local ref, idempotency, request, total = take(), take(), take(), take()
local tenant, id = split(ref)
local record = key('batch', ref)

local upload = fields(record, 'state', 'total')
if upload.state == 'uploading' and upload.total == total then -- a failover can lose the last lines
  if idempotency ~= '' then
    local earlier = redis.call('SET', key('idempotency', tenant, idempotency), id .. ' ' .. request, 'NX', 'GET')
    if earlier then
      return { 'repeated', tasks, earlier }
    end
    redis.call('HSET', record, 'idempotency', idempotency)
  end
  redis.call('HSET', record, 'state', 'open', 'opened', now)
  redis.call('ZREM', key('expiry'), ref)
  redis.call('ZADD', key('batches', tenant), 0, id)
  for _, track in ipairs(all_tracks()) do
    redis.call('LPUSH', key('turns', tenant, track), id)
    top_up(tenant, track)
  end
  tally(tenant)
  end_batch_if_done(ref)
end
local batch = describe_batch(ref)
return { batch and 'ok' or 'gone', tasks, batch }
