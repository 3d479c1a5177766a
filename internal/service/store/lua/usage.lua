#!lua flags=no-writes
-- Replies {tenant, its usage} for one tenant or, if none is named, for each that has stored a build.
local named, found = take(), {}

for i, tenant in ipairs(named and { named } or redis.call('SMEMBERS', key('tenants'))) do
  found[i] = { tenant, redis.call('HGETALL', key('usage', tenant)) }
end
return found
