#!lua flags=allow-oom
-- Extends an attempt's lease and adds to its live output. Replies 0 if the attempt is no longer the current one.
local build, token, lease, offset, text = load_build(take()), take(), take(), take(), take()

if build.token ~= token then
  return 0
end
redis.call('ZADD', key('deadlines'), now + lease, build.ref)
redis.call('HSET', key('worked'), build.lane, now)
if text ~= '' then
  redis.call('SETRANGE', key('output', build.ref), offset, text)
  announce('changed', build.ref)
end
return 1
