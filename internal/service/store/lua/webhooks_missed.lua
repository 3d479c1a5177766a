#!lua flags=no-writes
-- Replies with the tasks of some webhooks that the queue has not taken over within `age` milliseconds.
local age, most = take(), take()

for _, ref in ipairs(redis.call('ZRANGEBYSCORE', key('waiting', 'webhook'), '-inf', now - age, 'LIMIT', 0, most)) do
  add_task('webhook', ref, 0)
end
return tasks
