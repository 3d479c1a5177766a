
-- A batch's lines, each stored as its number and then a build's id or a refusal's JSON.

-- One call looks at no more lines than this, so that a large batch holds up no other caller.
local most_lines = 500

-- scan_lines returns the stored lines from an offset on, as many as one call may look at.
local function scan_lines(ref, offset)
  return redis.call('LRANGE', key('lines', ref), offset, offset + most_lines - 1)
end

-- parse_line returns a line's number, its status as a caller knows it, and either its build's ref or its refusal. A
-- line whose build was deleted counts as refused.
local function parse_line(tenant, text)
  local number, rest = string.match(text, '^(%d+) (.*)$')
  if string.sub(rest, 1, 2) ~= 'b_' then
    return { number = number, status = 'refused', refusal = rest }
  end
  local build = tenant .. ':' .. rest
  local state = redis.call('HGET', key('build', build), 'state') or 'refused'
  return { number = number, status = state == 'held' and 'queued' or state, build = build }
end

-- describe_line returns {number, record or refusal}. A deleted build has neither.
local function describe_line(line)
  weigh(#(line.refusal or ''))
  return { line.number, line.refusal or describe(line.build) }
end
