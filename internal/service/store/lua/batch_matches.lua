#!lua flags=no-writes
-- Looks for a batch's lines with one status, from an offset on. It passes over the first `skip`, and stops at `count`.
-- Replies {lines looked at, lines passed over, {{number, record or refusal}...}}; or false if there is no such batch.
local ref, offset, status, skip, count = take(), tonumber(take()), take(), tonumber(take()), tonumber(take())
local tenant, seen, skipped, lines = split(ref), 0, 0, {}

if not describe_batch(ref) then
  return false
end
for _, text in ipairs(scan_lines(ref, offset)) do
  local line = parse_line(tenant, text)
  seen = seen + 1
  if line.status == status and skipped < skip then
    skipped = skipped + 1
  elseif line.status == status then
    lines[#lines + 1] = describe_line(line)
  end
  if #lines == count or page_is_full() then
    break
  end
end
return { seen, skipped, lines }
