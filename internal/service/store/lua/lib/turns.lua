
-- Whose turn it is, by start-time fair queueing.
--
-- A group is the slots of all workers that serve the same tracks. In each group a tenant has a mark: the time that its
-- builds have held those slots, divided by its weight. The lowest mark goes next. The group's clock is the lowest mark
-- that waited when a build last started. No mark counts as lower than that, so idle time earns nothing.

-- A build pays this many milliseconds as it starts, so that slots which come free together go to several tenants.
local advance = 20
-- The slot for interactive builds admits a tenant whose mark leads by this much, as running builds are charged late.
local lead = 1000
-- Once no build has run in a group for this many seconds, all its tenants start level.
local marks_life = 5

local function raise_mark(build, ms)
  redis.call('HINCRBYFLOAT', key('marks', build.group), build.tenant, ms / build.weight)
  redis.call('EXPIRE', key('marks', build.group), marks_life)
end

local function start_turn(build, group, mark, clock)
  build.group = group
  redis.call('HSET', key('marks', group), build.tenant, mark, ':clock', clock)
  raise_mark(build, advance)
  redis.call('HSET', build.record, 'charged', now, 'group', group)
end

-- charge counts the time that a running build has used since it was last charged.
local function charge(build)
  local ms = math.max(now - build.charged, 0)
  redis.call('HINCRBY', key('usage', build.tenant), 'worker_ms', ms)
  raise_mark(build, ms)
end

local function await_turn(build)
  redis.call('ZADD', key('queued', build.tenant, build.queue), now, build.id)
  redis.call('SADD', key('contenders', build.track), build.tenant .. ':' .. build.queue)
end

local function forget_turn(tenant, track, queue, id)
  redis.call('ZREM', key('queued', tenant, queue), id)
  if redis.call('EXISTS', key('queued', tenant, queue)) == 0 then
    redis.call('SREM', key('contenders', track), tenant .. ':' .. queue)
  end
end

-- leave_turns is for a build that stops being queued or running.
local function leave_turns(build)
  if build.state == 'queued' then
    forget_turn(build.tenant, build.track, build.queue, build.id)
  else
    charge(build)
    raise_mark(build, -advance)
    redis.call('HDEL', build.record, 'charged', 'group')
  end
end

-- first_of returns a tenant's oldest build on a queue.
local function first_of(tenant, track, queue)
  while true do
    local id, since = unpack(redis.call('ZRANGE', key('queued', tenant, queue), 0, 0, 'WITHSCORES'))
    if not id then
      return nil
    end
    local batch = redis.call('HGET', key('build', tenant, id), 'batch')
    if batch then
      local kind = batch == '' and 'interactive' or 'batch'
      return { ref = tenant .. ':' .. id, tenant = tenant, since = tonumber(since), kind = kind, again = queue == track .. '-again' }
    end
    forget_turn(tenant, track, queue, id) -- its record was evicted, or deleted by hand
  end
end

-- contenders returns the first build of each tenant on each of an offer's queues, and the lowest of their marks.
local function contenders(offer)
  local marks, found, lowest = key('marks', offer.group), {}, math.huge
  local clock = redis.call('HGET', marks, ':clock') or 0
  for _, track in ipairs(with_joint_tracks(offer.tracks)) do
    for _, contender in ipairs(redis.call('SMEMBERS', key('contenders', track))) do
      local tenant, queue = split(contender)
      local first = first_of(tenant, track, queue)
      if first then
        first.mark = math.max(redis.call('HGET', marks, tenant) or 0, clock)
        found[#found + 1], lowest = first, math.min(lowest, first.mark)
      end
    end
  end
  return found, lowest
end

local function goes_before(a, b)
  if a.again ~= b.again then -- it has had its turn, and lost it through no fault of its own
    return a.again
  elseif a.mark ~= b.mark then
    return a.mark < b.mark
  elseif a.kind ~= b.kind then
    return a.kind == 'interactive'
  end
  return a.since < b.since
end

-- fits reports whether an offer has a slot for a build. See Offer, in claim.go.
local function fits(build, offer, lowest)
  if offer.free or offer.extra and build.kind == 'interactive' and build.mark <= lowest + lead then
    return true
  end
  local spare = offer.spare[build.kind]
  return spare and not spare[build.tenant] and build.mark == lowest and now - build.since >= offer.spare_after
end

-- next_turn returns the build whose turn it is, if one fits the offer, and the group's new clock.
local function next_turn(offer)
  local waiting, lowest = contenders(offer)
  local best
  for _, build in ipairs(waiting) do
    if fits(build, offer, lowest) and (not best or goes_before(build, best)) then
      best = build
    end
  end
  return best, lowest
end
