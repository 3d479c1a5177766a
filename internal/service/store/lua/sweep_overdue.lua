#!lua flags=allow-oom
-- Replies with records whose lease, or whose time in the queue, has run out.
local records = {}

if now < tonumber(redis.call('HGET', key('sweep'), 'calm_until') or 0) then
  return records
end
for _, ref in ipairs(redis.call('ZRANGEBYSCORE', key('deadlines'), '-inf', now, 'LIMIT', 0, take())) do
  local build = load_build(ref)
  if not unfinished(build.state) then -- its record was evicted, or deleted by hand
    redis.call('ZREM', key('deadlines'), ref)
    for _, queue in ipairs(build_queues()) do
      redis.call('ZREM', key('waiting', queue), ref)
    end
  elseif build.state == 'queued' and build.batch and queue_deadline(build) > now then
    redis.call('ZADD', key('deadlines'), queue_deadline(build), ref)
  elseif not page_is_full() then
    records[#records + 1] = describe(ref, 'job')
  end
end
return records
