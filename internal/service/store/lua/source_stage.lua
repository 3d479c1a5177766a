#!lua
-- Stores a piece of the sources that are too large to come with their build. Until that is stored, a record that is no
-- build holds them; it expires, in case the API dies. Replies {outcome}.
local ref, rules, patience, piece, to_come = take(), cjson.decode(take()), tonumber(take()), tonumber(take()), tonumber(take())
local tenant, record, partial = split(ref), key('build', ref), key('partial', ref)
local stage = fields(record, 'pieces', 'digests')

if piece ~= (stage.pieces or 0) + 1 then
  return { piece == tonumber(stage.pieces or 0) and 'ok' or 'gone' }
end
local bound = free_room(tenant, to_come, rules)
if bound then
  return { bound }
end

local digests, bytes = { stage.digests ~= '' and stage.digests or nil }, 0
for digest in take do
  local size, offset, content = tonumber(take()), tonumber(take()), take()
  if #content < size then
    if offset == 0 then -- a string that grows is given more memory than it needs
      redis.call('SETRANGE', partial, size - 1, ' ')
    end
    redis.call('SETRANGE', partial, offset, content)
  end
  if offset + #content == size then
    local source = key('source', tenant, digest)
    digests[#digests + 1] = digest
    if redis.call('HINCRBY', key('references', tenant), digest, 1) > 1 then
      redis.call('UNLINK', partial)
    elseif #content < size then
      redis.call('RENAME', partial, source)
      bytes = bytes + source_bytes(size)
    else
      redis.call('SET', source, content)
      bytes = bytes + source_bytes(size)
    end
  end
end
redis.call('HSET', record, 'state', 'staged', 'pieces', piece, 'digests', table.concat(digests, ' '), 'terms', '', 'bytes', 0)
redis.call('HINCRBY', key('usage', tenant), 'bytes', bytes)
redis.call('ZADD', key('expiry'), now + patience, ref)
return { 'ok' }
