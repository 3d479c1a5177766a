-- Helpers that every script starts with. A `ref` is "tenant:id", of a build or a batch.

local taken = 0

-- take returns the next argument, and nil after the last.
local function take()
  taken = taken + 1
  return ARGV[taken]
end

local function key(...)
  return 'gate:v2:' .. table.concat({ ... }, ':')
end

if redis.call('EXISTS', key('format')) == 0 then -- see migrate.go
  return redis.error_reply('UNMIGRATED the data may be in an older format')
end

local function split(ref)
  return string.match(ref, '^(.-):(.*)$')
end

-- fields returns those fields of a hash by name. A missing one is false.
local function fields(hash, ...)
  local names, found = { ... }, {}
  for i, value in ipairs(redis.call('HMGET', hash, ...)) do
    found[names[i]] = value
  end
  return found
end

local function words(text)
  return string.gmatch(text or '', '%S+')
end

-- Redis's clock, in milliseconds, is the only one that decides anything.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- all_tracks returns every track that a build was ever stored in.
local function all_tracks()
  local tracks = {}
  for _, toolchain in ipairs(redis.call('SMEMBERS', key('toolchains'))) do
    tracks[#tracks + 1] = toolchain .. '.fast'
    tracks[#tracks + 1] = toolchain .. '.full'
  end
  return tracks
end

-- with_joint_tracks returns a worker's tracks, and each joint one whose toolchains are all among them in its lane.
local function with_joint_tracks(tracks)
  local all, served = { unpack(tracks) }, {}
  for _, track in ipairs(tracks) do
    served[track] = true
  end
  for _, track in ipairs(all_tracks()) do
    local toolchains, lane = string.match(track, '^(.+%+.+)(%..+)$')
    local fits = toolchains ~= nil
    for toolchain in string.gmatch(toolchains or '', '[^+]+') do
      fits = fits and served[toolchain .. lane]
    end
    all[#all + 1] = fits and track or nil
  end
  return all
end

local function build_queues()
  local queues = {}
  for _, track in ipairs(all_tracks()) do
    for _, class in ipairs({ '-again', '', '-batch' }) do
      queues[#queues + 1] = track .. class
    end
  end
  return queues
end

local function unfinished(state)
  return state == 'held' or state == 'queued' or state == 'running'
end

local function announce(event, ref)
  redis.call('PUBLISH', key('events'), event .. ' ' .. ref)
end

-- Every script's first argument is how many bytes of records its caller has memory for, or 0 for any number.
local allowance, weight = tonumber(take()), 0

-- weigh counts bytes of the reply. Past the allowance it ends the script, and says how many are needed.
local function weigh(bytes)
  weight = weight + bytes
  if allowance > 0 and weight > allowance then
    error({ err = 'HEAVY ' .. weight })
  end
end

-- page_is_full tells a script that replies with many records to stop, since one record can be megabytes.
local function page_is_full()
  return weight >= 512 * 1024
end

-- describe returns a build's record, or false. `part` adds its 'job', its live 'output', or its 'progress', which is both.
local function describe(ref, part)
  local record, with_job = key('build', ref), part == 'job' or part == 'progress'
  weigh(redis.call('HSTRLEN', record, 'build') + (with_job and redis.call('HSTRLEN', record, 'job') or 0))
  local reply = redis.call('HMGET', record, 'build', 'state', 'track', 'attempts', 'max_attempts', 'started', 'ticket', 'token')
  if not reply[1] then
    return false
  end
  reply[9] = ref
  reply[10] = (part == 'output' or part == 'progress') and redis.call('MGET', key('output', ref), key('run-output', ref))
  reply[11] = with_job and redis.call('HGET', record, 'job')
  reply[12] = reply[2] == 'running' and redis.call('HGET', record, 'progress')
  for _, printed in ipairs(reply[10] or {}) do
    weigh(#(printed or ''))
  end
  return reply
end

-- describe_batch returns a batch's fields and values, or false while it is uploaded or dropped.
local function describe_batch(ref)
  local state = redis.call('HGET', key('batch', ref), 'state')
  return (state == 'open' or state == 'ended') and redis.call('HGETALL', key('batch', ref))
end
