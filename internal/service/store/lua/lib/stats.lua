-- A tenant's figures: one small hash for each step of time, which expires by itself.

local steps, points = { 10, 60, 900 }, 96 -- seconds; stats.go has the same

-- tally notes how many builds are unfinished and, if one has ended, counts its verdict.
local function tally(tenant, verdict)
  local depth = tonumber(redis.call('HGET', key('usage', tenant), 'unfinished') or 0)
  for _, step in ipairs(steps) do
    local point = key('stats', tenant, step, math.floor(now / 1000 / step))
    local deepest = redis.call('HGET', point, 'depth')
    if not deepest or depth > tonumber(deepest) then
      redis.call('HSET', point, 'depth', depth)
      redis.call('EXPIRE', point, step * (points + 1), 'NX')
    end
    if verdict then
      redis.call('HINCRBY', point, verdict.status, 1)
      if verdict.status ~= 'cancelled' then -- its time says only when someone gave up
        redis.call('HINCRBY', point, 'ms:' .. verdict.bucket, 1)
      end
      for code in words(verdict.codes) do
        -- A build's own targets can invent codes without end.
        if redis.call('HLEN', point) < 256 or redis.call('HEXISTS', point, 'code:' .. code) == 1 then
          redis.call('HINCRBY', point, 'code:' .. code, 1)
        end
      end
    end
  end
end
