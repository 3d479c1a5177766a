#!lua flags=no-writes
-- Replies, for each queue, {name, depth, the oldest task's age, its oldest tasks that have waited at least `age`}.
-- A task is followed by the one that stands in for it, if any does.
local age, most, queues = take(), take(), {}
local names = build_queues()
names[#names + 1] = 'webhook'

for _, queue in ipairs(names) do
  local waiting, oldest = key('waiting', queue), {}
  for i, ref in ipairs(redis.call('ZRANGEBYSCORE', waiting, '-inf', now - age, 'LIMIT', 0, most)) do
    local build = queue ~= 'webhook' and fields(key('build', ref), 'ticket', 'task') or {}
    oldest[i] = table.concat({ queue, ref, build.ticket or 0, build.task or '' }, ' ')
  end
  local since = redis.call('ZRANGE', waiting, 0, 0, 'WITHSCORES')[2] or now
  queues[#queues + 1] = { queue, redis.call('ZCARD', waiting), now - since, oldest }
end
return queues
