#!lua
-- Adds lines to an upload, which nothing builds or lists until it is opened. Replies {outcome, tasks, missing digests}.
local ref, rules, offset, patience = take(), cjson.decode(take()), tonumber(take()), take()
local tenant, id = split(ref)
local record, entries, builds = key('batch', ref), {}, 0
local sources = take_sources()
for header in take do
  entries[#entries + 1] = take_entry(header)
  builds = builds + (entries[#entries].id and 1 or 0)
end

local batch = fields(record, 'state', 'total')
if batch.state ~= 'uploading' and (batch.state or offset > 0) then
  return { 'gone', tasks }
elseif tonumber(batch.total or 0) ~= offset then
  return { tonumber(batch.total) == offset + #entries and 'ok' or 'gone', tasks }
end
local refused = make_room(tenant, entries, sources, builds, rules)
if refused then
  return refused
end

local bytes = offset == 0 and 512 or 0
for _, entry in ipairs(entries) do
  redis.call('RPUSH', key('lines', ref), entry.line .. ' ' .. (entry.id or entry.refusal))
  if entry.id then
    add_build(tenant, entry, rules, id)
    redis.call('RPUSH', key('backlog', ref, entry.track), entry.id)
  else
    bytes = bytes + entry.bytes
  end
end
redis.call('HSET', record, 'id', id, 'state', 'uploading', 'total', offset + #entries, 'keep', rules.keep)
redis.call('HINCRBY', record, 'refused', #entries - builds)
redis.call('HINCRBY', record, 'done', #entries - builds)
redis.call('HINCRBY', record, 'bytes', bytes)
redis.call('HINCRBY', key('usage', tenant), 'bytes', bytes)
redis.call('ZADD', key('expiry'), now + patience, ref) -- in case the API dies
return { 'ok', tasks }
