#!lua flags=no-writes
-- Replies, for each queue, {name, depth, how long its oldest build has waited}.
local names, queues = build_queues(), {}
names[#names + 1] = 'webhook'

for i, queue in ipairs(names) do
  local since = redis.call('ZRANGE', key('waiting', queue), 0, 0, 'WITHSCORES')[2] or now
  queues[i] = { queue, redis.call('ZCARD', key('waiting', queue)), now - since }
end
return queues
