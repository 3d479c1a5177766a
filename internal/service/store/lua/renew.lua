#!lua flags=allow-oom
-- Extends an attempt's lease, adds to its live output, and notes its progress. Replies 0 if the attempt is no longer the current one.
local build, token, lease = load_build(take()), take(), take()

if build.token ~= token then
  return 0
end
redis.call('ZADD', key('deadlines'), now + lease, build.ref)
charge(build)
redis.call('HSET', build.record, 'charged', now)
for _, name in ipairs({ 'output', 'run-output' }) do
  local offset, text = take(), take()
  if text ~= '' then
    redis.call('SETRANGE', key(name, build.ref), offset, text)
    announce('changed', build.ref)
  end
end
redis.call('HSET', build.record, 'progress', take())
return 1
