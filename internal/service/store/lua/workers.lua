#!lua flags=no-writes
-- Replies with the reports of the workers that are alive.
local reports = {}
for i, id in ipairs(redis.call('ZRANGEBYSCORE', key('alive'), '(' .. now, '+inf')) do
  reports[i] = redis.call('HGET', key('workers'), id)
end
return reports
