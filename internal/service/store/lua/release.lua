#!lua flags=allow-oom
-- Lets builds that have ended give way to new ones from now on. One with a webhook is left alone, since its delivery
-- reads the record.
for ref in take do
  local tenant, id = split(ref)
  local build = fields(key('build', ref), 'state', 'webhook')
  if build.state and not unfinished(build.state) and build.webhook ~= '1' then
    redis.call('ZADD', key('released', tenant), 'LT', now, id)
  end
end
return 1
