#!lua flags=allow-oom
-- Moves all that is stored under gate:v1 to gate:v2, and replies with the number of builds. It uses none of lib/, which
-- will go on changing.
local old, new = 'gate:v1:', 'gate:v2:'
if redis.call('EXISTS', new .. 'format') == 1 then
  return 0
end
local now, builds = redis.call('TIME')[1] * 1000, 0

local function each_key(pattern, visit)
  local cursor = '0'
  repeat
    local page = redis.call('SCAN', cursor, 'MATCH', pattern, 'COUNT', 1000)
    cursor = page[1]
    for _, key in ipairs(page[2]) do
      if redis.call('EXISTS', key) == 1 then -- a scan can name a key twice
        visit(key)
      end
    end
  until cursor == '0'
end

-- .NET's plain builds had tracks with no toolchain in their names.
local function named(queue)
  return string.find(queue, '.', 1, true) and queue or queue == 'webhook' and queue or 'dotnet.' .. queue
end

-- JSON is edited as text, since cjson would turn empty lists into objects and round numbers.
local function with_field(json, name, value)
  local sound, object = pcall(cjson.decode, json)
  if not sound or object[name] then
    return json
  end
  return string.format('{"%s":"%s",', name, type(value) == 'function' and value(object) or value) .. string.sub(json, 2)
end

local function with_sizes(job, tenant)
  local files = string.find(job, '"files":[', 1, true) or #job
  return string.sub(job, 1, files) .. string.gsub(string.sub(job, files + 1), '"digest":"(%x+)"}', function(digest)
    local source = 'source:' .. tenant .. ':' .. digest
    local size = math.max(redis.call('STRLEN', old .. source), redis.call('STRLEN', new .. source))
    return string.format('"digest":"%s","size":%d}', digest, size)
  end)
end

-- These kinds of key are made again from the others, or by the workers.
local dropped = {}
for kind in string.gmatch('alive claim contenders queued slots stand-ins sweep tenants toolchains worked workers', '%S+') do
  dropped[kind] = true
end
local by_track = { backlog = true, turns = true, waiting = true, window = true }
local update, records = {}, {}

function update.build(key, ref)
  local lane, queue, state, bounded = unpack(redis.call('HMGET', key, 'lane', 'queue', 'state', 'max_bytes'))
  if not lane then -- staged sources
    return
  end
  if not bounded then -- the first release had no toolchains, sizes, weights or bound on a verdict
    local build, job = unpack(redis.call('HMGET', key, 'build', 'job'))
    job = string.gsub(job, '"baseline":%b{},', '') -- it listed no diagnostics, so it is made again from the base
    redis.call('HSET', key, 'max_bytes', '9007199254740991', 'weight', 1, 'build', with_field(build, 'toolchain', 'dotnet'),
      'job', with_field(with_sizes(job, string.match(ref, '^[^:]+')), 'toolchain', 'dotnet'))
  end
  local track = named(lane)
  redis.call('HSET', key, 'track', track, 'queue', queue and named(queue) or '')
  redis.call('HDEL', key, 'lane', 'task')
  if state == 'running' then -- its worker is about to lose it, which must cost it no attempt
    redis.call('HINCRBY', key, 'attempts', -1)
    redis.call('HSET', key, 'charged', now, 'group', 'migrated')
  end
  redis.call('SADD', new .. 'toolchains', string.match(track, '^(.+)%.'))
  redis.call('HSET', new .. 'served', track, now)
  builds = builds + 1
end

function update.lines(key) -- the first release's refusals had no type
  for i, line in ipairs(redis.call('LRANGE', key, 0, -1)) do
    local number, refusal = string.match(line, '^(%d+ )({.*)$')
    local typed = refusal and with_field(refusal, 'type', function(r) return 'urn:buildgate:refusal:' .. r.reason end)
    if typed ~= refusal then
      redis.call('LSET', key, i - 1, number .. typed)
    end
  end
end

function update.usage(key, tenant)
  redis.call('SADD', new .. 'tenants', tenant)
  redis.call('HDEL', key, 'mark:fast', 'mark:full')
end

function update.waiting(key, name) -- every waiting build takes turns now
  local queue, waiting = named(name), redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')
  for i = 1, name == 'webhook' and 0 or #waiting, 2 do
    local tenant, id = string.match(waiting[i], '^(.-):(.*)$')
    redis.call('ZADD', new .. 'queued:' .. tenant .. ':' .. queue, waiting[i + 1], id)
    redis.call('SADD', new .. 'contenders:' .. string.match(queue, '^[^-]+'), tenant .. ':' .. queue)
  end
end

-- move renames a key. Where two tracks have become one, it joins their keys.
local function move(from, to)
  if redis.call('RENAMENX', from, to) == 1 then
    return
  end
  local kind = redis.call('TYPE', from).ok
  if kind == 'zset' then
    redis.call('ZUNIONSTORE', to, 2, from, to, 'AGGREGATE', 'MIN')
  elseif kind == 'set' then
    redis.call('SUNIONSTORE', to, from, to)
  else
    repeat until not redis.call('LMOVE', from, to, 'LEFT', 'RIGHT')
  end
  redis.call('DEL', from)
end

each_key(old .. '*', function(key)
  local name = string.sub(key, #old + 1)
  local kind, rest = string.match(name, '^([^:]+):?(.*)$')
  if dropped[kind] then
    return redis.call('DEL', key)
  end
  if update[kind] then
    update[kind](key, rest)
  end
  if kind == 'build' or kind == 'batch' or kind == 'batches' or kind == 'index' and string.find(rest, ':all$') then
    records[#records + 1] = name
  end
  move(key, new .. (by_track[kind] and string.gsub(name, '[^:]+$', named) or name))
end)

-- A build needs no task. A webhook that asynq held goes back to those that the sweeper puts on the queue.
each_key('asynq:{gate-*', function(key)
  local queue, ref = string.match(key, '{(.*)}'), string.match(key, '^asynq:{gate%-webhook}:t:(.*):0$')
  if ref then
    redis.call('ZADD', new .. 'waiting:webhook', 0, ref)
  end
  redis.call('SREM', 'asynq:queues', queue)
  redis.call('UNLINK', key)
end)

-- For a day, an older API that reads or deletes a record fails, and does not say that there is none.
for _, name in ipairs(records) do
  redis.call('SET', old .. name, '', 'EX', 24 * 3600)
end
-- An older process fails on these keys of the wrong type. So it accepts no build, and is never ready.
for _, name in ipairs({ 'alive', 'expiry', 'sweep', 'tenants' }) do
  redis.call('SET', old .. name, 'moved to gate:v2; upgrade this process')
end
redis.call('SET', new .. 'format', 2)
return builds
