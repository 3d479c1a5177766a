#!lua flags=allow-oom
-- Extends an attempt's lease and adds to its live output. Replies 0 if the attempt is no longer the current one.
local build, token, lease = load_build(take()), take(), take()

if build.token ~= token then
  return 0
end
redis.call('ZADD', key('deadlines'), now + lease, build.ref)
redis.call('HSET', key('worked'), build.lane, now)
if build.charged then
  charge(build)
  redis.call('HSET', build.record, 'charged', now)
end
for _, name in ipairs({ 'output', 'run-output' }) do
  local offset, text = take(), take()
  if text ~= '' then
    redis.call('SETRANGE', key(name, build.ref), offset, text)
    announce('changed', build.ref)
  end
end
-- In an upgrade, an older release that does not know this key may be the one to end the build.
redis.call('EXPIRE', key('run-output', build.ref), 3600)
return 1
