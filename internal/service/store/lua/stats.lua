#!lua flags=no-writes
-- Replies {unfinished, stored bytes, the first point's time in seconds, points}.
local tenant, step, wanted = take(), tonumber(take()), tonumber(take())
local usage, first, found = fields(key('usage', tenant), 'unfinished', 'bytes'), math.floor(now / 1000 / step) - wanted + 1, {}
for i = 1, wanted do
  found[i] = redis.call('HGETALL', key('stats', tenant, step, first + i - 1))
end
return { usage.unfinished, usage.bytes, first * step, found }
