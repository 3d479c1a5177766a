#!lua flags=allow-oom
-- Drops a build that has ended, or staged sources. Replies 0 if the build is unfinished.
local ref = take()

if unfinished(redis.call('HGET', key('build', ref), 'state')) then
  return 0
end
drop_build(ref)
redis.call('ZREM', key('expiry'), ref)
return 1
