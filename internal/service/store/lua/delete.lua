#!lua flags=allow-oom
-- Drops a build that has ended, or staged sources. Replies 0 if the build is unfinished.
local ref = take()
local build = fields(key('build', ref), 'state', 'batch', 'pass')

if unfinished(build.state) then
  return 0
end
local batch = build.batch and build.batch ~= '' and key('batch', (split(ref)), build.batch)
if batch and redis.call('EXISTS', batch) == 1 then -- its line now reads as refused, and the counts must agree
  redis.call('HINCRBY', batch, build.state, -1)
  redis.call('HINCRBY', batch, 'refused', 1)
  if build.pass then
    redis.call('HINCRBY', batch, 'passed_' .. build.pass, -1)
  end
end
drop_build(ref)
redis.call('ZREM', key('expiry'), ref)
return 1
