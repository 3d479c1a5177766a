#!lua flags=no-writes
-- Replies, for each queue, {name, depth, the oldest task's age, its oldest tasks that have waited at least `age`}.
local age, most, queues = take(), take(), {}
local names = build_queues()
names[#names + 1] = 'webhook'

for _, queue in ipairs(names) do
  local waiting, oldest = key('waiting', queue), {}
  for i, ref in ipairs(redis.call('ZRANGEBYSCORE', waiting, '-inf', now - age, 'LIMIT', 0, most)) do
    oldest[i] = queue .. ' ' .. ref .. ' ' .. (queue ~= 'webhook' and redis.call('HGET', key('build', ref), 'ticket') or 0)
  end
  local since = redis.call('ZRANGE', waiting, 0, 0, 'WITHSCORES')[2] or now
  queues[#queues + 1] = { queue, redis.call('ZCARD', waiting), now - since, oldest }
end
return queues
