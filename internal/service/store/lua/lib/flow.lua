-- A build's way: held, queued, running, ended. Each move changes its `token`, which fences the next move.

-- tasks collects what the caller must put on the queue. If it dies first, a worker or the sweeper finds them waiting.
local tasks = {}

local function add_task(queue, ref, ticket)
  tasks[#tasks + 1] = { queue, ref, ticket }
end

local function load_build(ref)
  local build = fields(key('build', ref),
    'state', 'token', 'track', 'queue', 'batch', 'terms', 'patience', 'keep', 'bytes', 'webhook',
    'max_bytes', 'weight', 'charged', 'group', 'release_after')
  build.ref, build.record = ref, key('build', ref)
  build.tenant, build.id = split(ref)
  build.batch = build.batch ~= '' and build.batch
  return build
end

local function move(build, state, token)
  if build.state == 'held' then
    for term in words(build.terms) do
      redis.call('ZADD', key('index', build.tenant, term), 0, build.id)
    end
  else
    redis.call('ZREM', key('index', build.tenant, 'status', build.state), build.id)
    redis.call('ZREM', key('waiting', build.queue), build.ref)
    redis.call('DEL', key('output', build.ref), key('run-output', build.ref))
    redis.call('HDEL', build.record, 'progress')
    leave_turns(build)
  end
  redis.call('ZADD', key('index', build.tenant, 'status', state), 0, build.id)
  redis.call('HSET', build.record, 'state', state, 'token', token)
  build.state = state
  announce(unfinished(state) and 'changed' or 'ended', build.ref)
end

-- A batch can be far longer than any patience, so its lines run out of that only while no worker serves their track.
-- Then they all do, one after another.
local function queue_deadline(build)
  if not build.batch then
    return now + build.patience
  end
  local opened = redis.call('HGET', key('batch', build.tenant, build.batch), 'opened')
  return math.max(opened, redis.call('HGET', key('served'), build.track) or 0) + build.patience
end

-- enqueue queues a build on its track. `class` is '', '-again' or '-batch'.
local function enqueue(build, class)
  local ticket = redis.call('HINCRBY', build.record, 'ticket', 1)
  move(build, 'queued', 'q' .. ticket)
  build.queue = build.track .. class
  redis.call('HSET', build.record, 'track', build.track, 'queue', build.queue, 'started', '')
  redis.call('ZADD', key('deadlines'), queue_deadline(build), build.ref)
  redis.call('ZADD', key('waiting', build.queue), now, build.ref)
  await_turn(build)
  add_task((string.gsub(build.track, '%+[^.]+', '')), build.ref, ticket) -- a joint track's news goes to its first toolchain's workers
end

-- top_up keeps a tenant's window of batch lines in the queue full, from each of its batches in turn. Every tenant has
-- the same window: enough to keep all workers busy, and no more, so that none waits behind another's whole batch.
local function top_up(tenant, track)
  local window, turns, slots = key('window', tenant, track), key('turns', tenant, track), 0
  for _, n in ipairs(redis.call('HVALS', key('slots'))) do
    slots = slots + n
  end
  while redis.call('SCARD', window) < 2 * math.max(slots, 1) do
    local batch = redis.call('LMOVE', turns, turns, 'LEFT', 'RIGHT')
    if not batch then
      return
    end
    local id = redis.call('LPOP', key('backlog', tenant, batch, track))
    local build = id and load_build(tenant .. ':' .. id)
    if not id then
      redis.call('RPOP', turns)
    elseif build.state == 'held' then -- else it was cancelled by itself
      redis.call('SADD', window, id)
      enqueue(build, '-batch')
    end
  end
end

local function leave_window(build)
  if redis.call('SREM', key('window', build.tenant, build.track), build.id) == 1 then
    top_up(build.tenant, build.track)
  end
end

local function stop_turns(ref)
  local tenant, id = split(ref)
  for _, track in ipairs(all_tracks()) do
    redis.call('LREM', key('turns', tenant, track), 0, id)
  end
end

local function end_batch_if_done(ref)
  local batch = fields(key('batch', ref), 'done', 'total', 'keep')
  if tonumber(batch.done) >= tonumber(batch.total) then
    stop_turns(ref)
    redis.call('HSET', key('batch', ref), 'state', 'ended', 'finished', now)
    redis.call('SREM', key('cancelling'), ref)
    redis.call('ZADD', key('expiry'), now + batch.keep, ref)
    announce('ended', ref)
  end
end

-- claimed_by returns the record that an earlier run of the same call started, if that attempt is still the current one.
local function claimed_by(token)
  local ref = redis.call('GET', key('claim', token))
  return ref and redis.call('HGET', key('build', ref), 'token') == token and describe(ref, 'job')
end

-- take_verdict reads a verdict from the arguments: the ended build, and a form of it that fits its reserve, or ''.
local function take_verdict(header)
  local verdict = header and cjson.decode(header)
  if verdict then
    verdict.whole, verdict.cut = take(), take()
  end
  return verdict
end

-- conclude writes the verdict in place of the room that was kept for it. A larger one needs room within the tenant's
-- bound, or else its cut form is stored.
local function conclude(build, verdict)
  if build.state == 'running' and verdict.imposed then
    redis.call('PUBLISH', key('stops'), 'ended ' .. build.ref)
  end
  move(build, verdict.status, '')
  local ended, kept = verdict.whole, redis.call('HSTRLEN', build.record, 'build') + verdict.reserved
  local rules = { max_bytes = tonumber(build.max_bytes) }
  if verdict.cut ~= '' and #ended > kept and free_room(build.tenant, #ended - kept, rules) then
    ended, verdict.cache = verdict.cut, nil
    redis.call('HSET', build.record, 'cut', 1)
  end
  local bytes = build.bytes - kept + #ended
  redis.call('HSET', build.record, 'build', ended, 'bytes', bytes, 'ended_by', verdict.nonce)
  redis.call('HINCRBY', key('usage', build.tenant), 'bytes', bytes - build.bytes)
  tally(build.tenant, verdict)
  redis.call('HINCRBY', key('usage', build.tenant), 'unfinished', -1)
  redis.call('HINCRBY', key('usage', build.tenant), 'builds', 1)
  redis.call('ZREM', key('deadlines'), build.ref)
  if verdict.cache then
    redis.call('SET', key('cache', build.tenant, verdict.cache), build.id)
    redis.call('HSET', build.record, 'cache', verdict.cache)
  end
  if build.webhook == '1' then
    redis.call('ZADD', key('waiting', 'webhook'), now, build.ref)
    add_task('webhook', build.ref, 0)
  end
  if build.release_after then
    redis.call('ZADD', key('released', build.tenant), now + build.release_after, build.id)
  end
  if not build.batch then
    redis.call('ZADD', key('expiry'), now + build.keep, build.ref)
    return
  end
  local batch = build.tenant .. ':' .. build.batch
  redis.call('HINCRBY', key('batch', batch), verdict.status, 1)
  if verdict.pass then
    redis.call('HINCRBY', key('batch', batch), 'passed_' .. verdict.pass, 1)
    redis.call('HSET', build.record, 'pass', verdict.pass)
  end
  if verdict.lacked then
    redis.call('HSET', build.record, 'lacked', 1)
  end
  redis.call('HINCRBY', key('batch', batch), 'done', 1)
  leave_window(build)
  end_batch_if_done(batch)
end
