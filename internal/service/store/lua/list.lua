#!lua flags=no-writes
-- Replies {cursor, records, 1 if the page is full of bytes} with the newest builds below a cursor that have all the terms.
-- It walks the smallest index, and only so far, so a page can be short and still have a cursor.
local tenant, cursor, limit = take(), take(), tonumber(take())
local indexes = {}
for term in take do
  indexes[#indexes + 1] = { name = key('index', tenant, term), size = redis.call('ZCARD', key('index', tenant, term)) }
end
table.sort(indexes, function(a, b) return a.size < b.size end)

local function has_all_terms(id)
  for i = 2, #indexes do
    if not redis.call('ZSCORE', indexes[i].name, id) then
      return false
    end
  end
  return true
end

local reach, records, last = #indexes == 1 and limit + 1 or 5000, {}, ''
local ids = redis.call('ZREVRANGEBYLEX', indexes[1].name, cursor == '' and '+' or '(' .. cursor, '-', 'LIMIT', 0, reach)
for _, id in ipairs(ids) do
  if has_all_terms(id) then
    if #records == limit then
      return { last, records }
    elseif page_is_full() then
      return { last, records, 1 }
    end
    records[#records + 1] = describe(tenant .. ':' .. id)
  end
  last = id
end
return { #ids == reach and last or '', records }
