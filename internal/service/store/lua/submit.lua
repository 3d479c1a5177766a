#!lua
-- Stores a build and queues it, or ends it at once with a cached verdict. Replies {outcome, tasks, earlier}.
local tenant, rules, idempotency, request = take(), cjson.decode(take()), take(), take()
local entry = take_entry(take())
local verdict, ended = take(), take()
local ref = tenant .. ':' .. entry.id

if redis.call('EXISTS', key('build', ref)) == 1 then
  return { 'ok', tasks }
end
local earlier = idempotency ~= '' and redis.call('GET', key('idempotency', tenant, idempotency))
if earlier then
  return { 'repeated', tasks, earlier }
end
local bound = lacks_room(tenant, { entry }, verdict and 0 or 1, rules)
if bound then
  return { bound, tasks }
end

add_build(tenant, entry, rules, '')
if idempotency ~= '' then
  redis.call('SET', key('idempotency', tenant, idempotency), entry.id .. ' ' .. request)
  redis.call('HSET', key('build', ref), 'idempotency', idempotency)
end
if verdict then
  conclude(load_build(ref), cjson.decode(verdict), ended)
else
  enqueue(load_build(ref), '')
  tally(tenant)
end
return { 'ok', tasks }
