#!lua flags=no-writes
-- Replies with a page of a batch's lines, each {number, record or refusal}; or with false if there is no such batch.
local ref, offset, count = take(), take(), take()
local tenant, lines = split(ref), {}

if not describe_batch(ref) then
  return false
end
for i, text in ipairs(redis.call('LRANGE', key('lines', ref), offset, offset + count - 1)) do
  lines[i] = describe_line(parse_line(tenant, text))
  if page_is_full() then
    break
  end
end
return lines
