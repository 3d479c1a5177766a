#!lua flags=no-writes
-- Replies with the record of the build that a cache key points at, or false.
local tenant = take()
local id = redis.call('GET', key('cache', tenant, take()))
return id and describe(tenant .. ':' .. id)
