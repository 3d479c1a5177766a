#!lua flags=allow-oom
-- Stops a batch from queueing more lines, and replies with some of its unfinished records, for the caller to end.
local ref, most = take(), tonumber(take())
local tenant, id = split(ref)
local records = {}

if redis.call('HGET', key('batch', ref), 'state') ~= 'open' then
  return records
end
redis.call('HSET', key('batch', ref), 'cancel', 1)
redis.call('SADD', key('cancelling'), ref)
stop_turns(ref)

local function add(line)
  local build = load_build(tenant .. ':' .. line)
  if build.batch == id and unfinished(build.state) and not page_is_full() then
    records[#records + 1] = describe(build.ref, 'progress')
  end
end

for _, track in ipairs(all_tracks()) do
  local backlog = key('backlog', ref, track)
  for _, line in ipairs(redis.call('SMEMBERS', key('window', tenant, track))) do
    add(line)
  end
  -- A line leaves the backlog only once it has ended, so none is forgotten if the caller dies.
  local first = redis.call('LINDEX', backlog, 0)
  while first and redis.call('HGET', key('build', tenant, first), 'state') ~= 'held' do
    redis.call('LPOP', backlog)
    first = redis.call('LINDEX', backlog, 0)
  end
  for _, line in ipairs(redis.call('LRANGE', backlog, 0, most - 1)) do
    add(line)
  end
end
return records
