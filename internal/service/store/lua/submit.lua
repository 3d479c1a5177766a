#!lua
-- Stores a build and queues it, or ends it at once with a cached verdict. Replies {outcome, tasks, more}, where
-- `more` is the earlier request, the missing digests, or 1 for a verdict that was cut.
local tenant, rules, idempotency, request = take(), cjson.decode(take()), take(), take()
local sources = take_sources()
local entry = take_entry(take())
local verdict = take_verdict(take())
local ref = tenant .. ':' .. entry.id

if redis.call('EXISTS', key('build', ref)) == 1 then
  return { 'ok', tasks, redis.call('HGET', key('build', ref), 'cut') }
end
local earlier = idempotency ~= '' and redis.call('GET', key('idempotency', tenant, idempotency))
if earlier then
  return { 'repeated', tasks, earlier }
end
local refused = make_room(tenant, { entry }, sources, verdict and 0 or 1, rules)
if refused then
  return refused
end

add_build(tenant, entry, rules, '')
if idempotency ~= '' then
  redis.call('SET', key('idempotency', tenant, idempotency), entry.id .. ' ' .. request)
  redis.call('HSET', key('build', ref), 'idempotency', idempotency)
end
if verdict then
  conclude(load_build(ref), verdict)
else
  enqueue(load_build(ref), '')
  tally(tenant)
end
return { 'ok', tasks, redis.call('HGET', key('build', ref), 'cut') }
