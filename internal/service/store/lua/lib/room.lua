-- Adding builds within a tenant's bounds, and taking them out again.

-- take_entry reads a new build, or a refused line of a batch, from the arguments.
local function take_entry(header)
  local entry = cjson.decode(header)
  if entry.id then
    entry.build, entry.job, entry.digests = take(), take(), take()
  end
  return entry
end

-- lacks_room names the bound that a tenant would pass with that many more bytes and unfinished builds, if any.
local function lacks_room(tenant, bytes, waiting, rules)
  local usage = fields(key('usage', tenant), 'unfinished', 'bytes')
  if waiting > 0 and (usage.unfinished or 0) + waiting > rules.max_unfinished then
    return 'unfinished'
  end
  if bytes > rules.max_bytes then
    return 'oversize'
  end
  return (usage.bytes or 0) + bytes > rules.max_bytes and 'bytes'
end

-- add_build stores a build as 'held': counted, but neither listed nor queued.
local function add_build(tenant, entry, rules, batch)
  redis.call('SADD', key('toolchains'), string.match(entry.track, '^(.+)%.'))
  redis.call('HSET', key('build', tenant, entry.id),
    'state', 'held', 'build', entry.build, 'job', entry.job, 'digests', entry.digests, 'terms', entry.terms,
    'track', entry.track, 'bytes', entry.bytes, 'webhook', entry.webhook and 1 or 0, 'batch', batch,
    'attempts', 0, 'ticket', 0, 'max_attempts', rules.max_attempts, 'patience', rules.patience, 'keep', rules.keep,
    'max_bytes', rules.max_bytes, 'weight', rules.weight)
  if rules.release_after > 0 then
    redis.call('HSET', key('build', tenant, entry.id), 'release_after', rules.release_after)
  end
  redis.call('HINCRBY', key('usage', tenant), 'bytes', entry.bytes)
  redis.call('HINCRBY', key('usage', tenant), 'unfinished', 1)
end

local function drop_build(ref)
  local tenant, id = split(ref)
  local build = fields(key('build', ref), 'state', 'digests', 'terms', 'bytes', 'cache', 'idempotency')
  redis.call('ZREM', key('released', tenant), id)
  if not build.state then
    return
  end
  local bytes = build.bytes + release_sources(tenant, build.digests)
  for term in words(build.terms .. ' status:' .. build.state) do
    redis.call('ZREM', key('index', tenant, term), id)
  end
  if build.cache and redis.call('GET', key('cache', tenant, build.cache)) == id then
    redis.call('DEL', key('cache', tenant, build.cache))
  end
  if build.idempotency then
    redis.call('DEL', key('idempotency', tenant, build.idempotency))
  end
  if unfinished(build.state) then -- a line of an upload that broke off
    redis.call('HINCRBY', key('usage', tenant), 'unfinished', -1)
  end
  redis.call('HINCRBY', key('usage', tenant), 'bytes', 0 - bytes)
  redis.call('ZREM', key('waiting', 'webhook'), ref)
  redis.call('UNLINK', key('build', ref), key('partial', ref))
end

-- first_released returns the id of the tenant's build that has been free to give way for the longest, if there is one.
local function first_released(tenant)
  return redis.call('ZRANGEBYSCORE', key('released', tenant), '-inf', now, 'LIMIT', 0, 1)[1]
end

-- free_room drops released builds until the tenant has room for that many more bytes. It names the bound that is still
-- in the way, if any.
local function free_room(tenant, bytes, rules)
  while true do
    local bound = lacks_room(tenant, bytes, 0, rules)
    local id = bound == 'bytes' and first_released(tenant)
    if not id then
      return bound
    end
    drop_build(tenant .. ':' .. id)
    redis.call('ZREM', key('expiry'), tenant .. ':' .. id)
  end
end

-- make_room stores the entries' sources. If it cannot, it stores nothing and returns the script's reply.
local function make_room(tenant, entries, sources, waiting, rules)
  local plan, bytes = plan_sources(tenant, entries, sources), 0
  if #plan.missing > 0 then
    return { 'missing', {}, plan.missing }
  end
  for _, entry in ipairs(entries) do
    bytes = bytes + entry.bytes
  end
  local bound = lacks_room(tenant, bytes + plan.bytes, waiting, rules)
  if bound and not (bound == 'bytes' and first_released(tenant)) then
    return { bound, {} }
  end
  keep_sources(tenant, plan) -- first, so that a build which gives way takes none of them along
  if bound and free_room(tenant, bytes, rules) then
    for _, entry in ipairs(entries) do
      redis.call('HINCRBY', key('usage', tenant), 'bytes', 0 - release_sources(tenant, entry.digests))
    end
    return { bound, {} }
  end
  redis.call('SADD', key('tenants'), tenant)
end

-- drop_batch drops up to `most` of a batch's lines, and the batch after its last. It reports whether all is gone.
local function drop_batch(ref, most)
  local tenant, id = split(ref)
  local batch = fields(key('batch', ref), 'bytes', 'idempotency')
  if batch.idempotency then
    redis.call('DEL', key('idempotency', tenant, batch.idempotency))
    redis.call('HDEL', key('batch', ref), 'idempotency')
  end
  redis.call('HSET', key('batch', ref), 'state', 'dropping')
  redis.call('ZREM', key('batches', tenant), id)
  for _ = 1, most do
    local line = not released_enough() and redis.call('RPOP', key('lines', ref))
    if not line then
      break
    end
    local build = string.match(line, '^%d+ (b_.*)')
    if build then
      drop_build(tenant .. ':' .. build)
    end
  end
  if redis.call('EXISTS', key('lines', ref)) == 1 then
    redis.call('ZADD', key('expiry'), 0, ref)
    return false
  end
  redis.call('HINCRBY', key('usage', tenant), 'bytes', batch.bytes and '-' .. batch.bytes or 0)
  redis.call('UNLINK', key('batch', ref))
  for _, track in ipairs(all_tracks()) do
    redis.call('UNLINK', key('backlog', ref, track))
  end
  redis.call('ZREM', key('expiry'), ref)
  return true
end
