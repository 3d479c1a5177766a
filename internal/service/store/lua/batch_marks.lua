#!lua flags=no-writes
-- Replies with some of a batch's lines from an offset on, each {status, the value of a label, 1 if it lacked packages, and a
-- refusal's reason, target and detail}; or with false if there is no such batch.
-- The label is read from the job, which is far smaller than a verdict.
local ref, offset, label = take(), tonumber(take()), take()
local tenant, marks, bytes_left = split(ref), {}, 1024 * 1024

if not describe_batch(ref) then
  return false
end
for i, text in ipairs(scan_lines(ref, offset)) do
  local line = parse_line(tenant, text)
  local json = line.refusal or redis.call('HGET', key('build', line.build), 'job') or '{}'
  local read = cjson.decode(json)
  local labels = read.labels or {}
  local lacked = line.build and redis.call('HEXISTS', key('build', line.build), 'lacked') or 0
  marks[i] = { line.status, labels[label] or '', lacked, read.reason or '', read.target or '', read.detail or '' }
  bytes_left = bytes_left - #json
  if bytes_left <= 0 then
    break
  end
end
return marks
