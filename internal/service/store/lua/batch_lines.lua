#!lua flags=no-writes
-- Replies with a page of a batch's lines, each {number, record or refusal}; or with false if there is no such batch.
local ref, offset, count = take(), take(), take()
local tenant, lines = split(ref), {}

if not describe_batch(ref) then
  return false
end
for i, line in ipairs(redis.call('LRANGE', key('lines', ref), offset, offset + count - 1)) do
  local number, rest = string.match(line, '^(%d+) (.*)$')
  lines[i] = { number, string.sub(rest, 1, 2) == 'b_' and describe(tenant .. ':' .. rest) or rest }
end
return lines
