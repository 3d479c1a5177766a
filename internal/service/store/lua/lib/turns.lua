
-- Fair turns for interactive builds, by start-time fair queueing.
--
-- In each lane a tenant has a mark: the time that its builds have held slots there, divided by its weight. The lowest
-- mark goes next. The lane's clock is the mark that went last, and no mark counts as lower, so idle time earns nothing.
--
-- The queue is first in, first out. So its task only says that some build waits: a worker that takes one starts the
-- build whose turn it is, and that build's task then stands in for the one that was passed over.

-- A build pays this many milliseconds as it starts, so that slots which come free together go to several tenants.
local advance = 20

local function mark_of(tenant, lane)
  local clock = tonumber(redis.call('HGET', key('worked'), 'clock:' .. lane) or 0)
  return math.max(tonumber(redis.call('HGET', key('usage', tenant), 'mark:' .. lane) or 0), clock)
end

local function raise_mark(build, ms)
  if not build.batch then -- a batch only gets what interactive builds leave
    redis.call('HINCRBYFLOAT', key('usage', build.tenant), 'mark:' .. lane_of(build.lane), ms / (build.weight or 1))
  end
end

local function start_turn(build)
  local lane = lane_of(build.lane)
  local mark = mark_of(build.tenant, lane)
  redis.call('HSET', key('usage', build.tenant), 'mark:' .. lane, mark)
  if build.queue == build.lane then -- any other build went without a turn
    redis.call('HSET', key('worked'), 'clock:' .. lane, mark)
  end
  raise_mark(build, advance)
  redis.call('HSET', build.record, 'charged', now)
end

-- charge counts the time that a running build has used since it was last charged.
local function charge(build)
  local ms = math.max(now - (build.charged or now), 0)
  redis.call('HINCRBY', key('usage', build.tenant), 'worker_ms', ms)
  raise_mark(build, ms)
end

local function await_turn(build)
  redis.call('ZADD', key('queued', build.tenant, build.lane), now, build.id)
  redis.call('SADD', key('contenders', build.lane), build.tenant)
end

local function forget_turn(tenant, track, id)
  redis.call('ZREM', key('queued', tenant, track), id)
  if redis.call('EXISTS', key('queued', tenant, track)) == 0 then
    redis.call('SREM', key('contenders', track), tenant)
  end
end

-- leave_turns is for a build that stops being queued or running.
local function leave_turns(build)
  if build.state == 'running' and build.charged then
    charge(build)
    raise_mark(build, -advance)
  elseif build.state == 'queued' then
    forget_turn(build.tenant, build.queue, build.id)
  end
  if build.task then
    redis.call('HDEL', key('stand-ins', build.queue), string.match(build.task, '^%S+'))
  end
  redis.call('HDEL', build.record, 'charged', 'task')
end

-- first_of returns the ref of a tenant's oldest build that waits for its turn, and since when it has.
local function first_of(tenant, track)
  while true do
    local id, since = unpack(redis.call('ZRANGE', key('queued', tenant, track), 0, 0, 'WITHSCORES'))
    if not id then
      return nil
    end
    local build = fields(key('build', tenant, id), 'state', 'queue')
    if build.state == 'queued' and build.queue == track then
      return tenant .. ':' .. id, tonumber(since)
    end
    forget_turn(tenant, track, id) -- an older release has moved it on
  end
end

-- next_turn returns the ref of the build whose turn it is on some tracks, if any waits. It passes over the tenants in
-- `barred`, and the builds that were queued after `latest`.
local function next_turn(tracks, barred, latest)
  local best
  for _, track in ipairs(tracks) do
    for _, tenant in ipairs(redis.call('SMEMBERS', key('contenders', track))) do
      local ref, since = first_of(tenant, track)
      local mark = ref and not barred[tenant] and since <= latest and mark_of(tenant, lane_of(track))
      if mark and (not best or mark < best.mark or mark == best.mark and since < best.since) then
        best = { ref = ref, mark = mark, since = since }
      end
    end
  end
  return best and best.ref
end

-- pass_over leaves a build waiting whose task was taken, and gives it the task of the one that goes in its place.
local function pass_over(waiting, going)
  local task = going.task or going.ref .. ' ' .. redis.call('HGET', going.record, 'ticket')
  redis.call('HSET', waiting.record, 'task', task)
  redis.call('HSET', key('stand-ins', waiting.queue), string.match(task, '^%S+'), waiting.ref)
  going.task = false
end
