-- Adding builds within a tenant's bounds, and taking them out again.

-- take_entry reads a new build, or a refused line of a batch, from the arguments.
local function take_entry(header)
  local entry = cjson.decode(header)
  entry.sources = {}
  if entry.id then
    entry.build, entry.job = take(), take()
    for digest in words(entry.digests) do
      entry.sources[digest] = take()
    end
  end
  return entry
end

local function source_bytes(length)
  return length + 256 -- its key and its reference count
end

-- lacks_room names the bound that the entries would pass, if any. `waiting` of them will be unfinished.
local function lacks_room(tenant, entries, waiting, rules)
  local usage = fields(key('usage', tenant), 'unfinished', 'bytes')
  if waiting > 0 and (usage.unfinished or 0) + waiting > rules.max_unfinished then
    return 'unfinished'
  end
  local bytes, seen = 0, {}
  for _, entry in ipairs(entries) do
    bytes = bytes + entry.bytes
    for digest, content in pairs(entry.sources) do
      if not seen[digest] and redis.call('HEXISTS', key('references', tenant), digest) == 0 then
        seen[digest], bytes = true, bytes + source_bytes(#content)
      end
    end
  end
  if bytes > rules.max_bytes then
    return 'oversize'
  end
  return (usage.bytes or 0) + bytes > rules.max_bytes and 'bytes'
end

-- add_build stores a build as 'held': counted, but neither listed nor queued.
local function add_build(tenant, entry, rules, batch)
  local bytes = entry.bytes
  for digest, content in pairs(entry.sources) do
    if redis.call('HINCRBY', key('references', tenant), digest, 1) == 1 then
      redis.call('SET', key('source', tenant, digest), content)
      bytes = bytes + source_bytes(#content)
    end
  end
  local toolchain = string.match(entry.lane, '^(.+)%.')
  if toolchain then
    redis.call('SADD', key('toolchains'), toolchain)
  end
  redis.call('HSET', key('build', tenant, entry.id),
    'state', 'held', 'build', entry.build, 'job', entry.job, 'digests', entry.digests, 'terms', entry.terms,
    'lane', entry.lane, 'bytes', entry.bytes, 'webhook', entry.webhook and 1 or 0, 'batch', batch,
    'attempts', 0, 'ticket', 0, 'max_attempts', rules.max_attempts, 'patience', rules.patience, 'keep', rules.keep)
  redis.call('HINCRBY', key('usage', tenant), 'bytes', bytes)
  redis.call('HINCRBY', key('usage', tenant), 'unfinished', 1)
end

local function drop_build(ref)
  local tenant, id = split(ref)
  local build = fields(key('build', ref), 'state', 'digests', 'terms', 'bytes', 'cache', 'idempotency')
  if not build.state then
    return
  end
  local bytes = tonumber(build.bytes)
  for digest in words(build.digests) do
    if redis.call('HINCRBY', key('references', tenant), digest, -1) <= 0 then
      bytes = bytes + source_bytes(redis.call('STRLEN', key('source', tenant, digest)))
      redis.call('HDEL', key('references', tenant), digest)
      redis.call('UNLINK', key('source', tenant, digest))
    end
  end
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
  redis.call('HINCRBY', key('usage', tenant), 'bytes', -bytes)
  redis.call('UNLINK', key('build', ref))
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
  for _, line in ipairs(redis.call('RPOP', key('lines', ref), most) or {}) do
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
