
-- A tenant's sources: each distinct content once, with a count of the records that need it.

local function source_bytes(length)
  return length + 256 -- its key and its reference count
end

-- in_bulk runs a command on a hash with any number of arguments, of which Lua can pass only so many at once.
local function in_bulk(command, hash, arguments)
  local replies = {}
  for first = 1, #arguments, 1000 do
    local reply = redis.call(command, hash, unpack(arguments, first, math.min(first + 999, #arguments)))
    for i = 1, type(reply) == 'table' and #reply or 0 do
      replies[first + i - 1] = reply[i]
    end
  end
  return replies
end

-- each_digest goes through digests with blanks between. It is several times faster than `words`.
local function each_digest(text)
  local at = -64
  return function()
    at = at + 65
    return at < #(text or '') and string.sub(text, at, at + 63) or nil
  end
end

-- take_sources reads a count from the arguments, and then that many digests, each with its content.
local function take_sources()
  local sources = {}
  for _ = 1, tonumber(take()) do
    local digest = take()
    sources[digest] = take()
  end
  return sources
end

-- plan_sources works out the entries' reference counts, the contents that are new, and those that are nowhere.
local function plan_sources(tenant, entries, sources)
  local digests, uses = {}, {}
  for _, entry in ipairs(entries) do
    for digest in each_digest(entry.digests) do
      if not uses[digest] then
        digests[#digests + 1] = digest
      end
      uses[digest] = (uses[digest] or 0) + 1
    end
  end
  local plan = { counts = {}, new = {}, missing = {}, bytes = 0 }
  for i, count in ipairs(in_bulk('HMGET', key('references', tenant), digests)) do
    local digest = digests[i]
    plan.counts[2 * i - 1], plan.counts[2 * i] = digest, string.format('%d', (count or 0) + uses[digest])
    if not count and sources[digest] then
      plan.new[digest], plan.bytes = sources[digest], plan.bytes + source_bytes(#sources[digest])
    elseif not count then
      plan.missing[#plan.missing + 1] = digest
    end
  end
  return plan
end

local function keep_sources(tenant, plan)
  for digest, content in pairs(plan.new) do
    redis.call('SET', key('source', tenant, digest), content)
  end
  in_bulk('HSET', key('references', tenant), plan.counts)
  redis.call('HINCRBY', key('usage', tenant), 'bytes', plan.bytes)
end

local released = 0

-- released_enough tells a script that drops many builds to stop, since one build can have thousands of files.
local function released_enough()
  return released >= 5000
end

-- release_sources takes a reference from each digest, drops the sources that have none left, and returns their bytes.
local function release_sources(tenant, text)
  local references, digests, counts, unneeded, bytes = key('references', tenant), {}, {}, {}, 0
  for digest in each_digest(text) do
    digests[#digests + 1] = digest
  end
  for i, count in ipairs(in_bulk('HMGET', references, digests)) do
    if tonumber(count or 0) > 1 then
      counts[#counts + 1] = digests[i]
      counts[#counts + 1] = string.format('%d', count - 1)
    else
      local source = key('source', tenant, digests[i])
      unneeded[#unneeded + 1], bytes = digests[i], bytes + source_bytes(redis.call('STRLEN', source))
      redis.call('UNLINK', source)
    end
  end
  in_bulk('HSET', references, counts)
  in_bulk('HDEL', references, unneeded)
  released = released + #digests
  return bytes
end
