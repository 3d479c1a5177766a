#!lua flags=allow-oom
-- Keeps a worker's report for `life` milliseconds, and notes the tracks that it serves until its next one.
local id, life, slots, report, next_report = take(), take(), take(), take(), take()

local tracks = {}
for track in take do
  tracks[#tracks + 1] = track
end
for _, track in ipairs(with_joint_tracks(tracks)) do
  redis.call('HSET', key('served'), track, now + next_report)
end
redis.call('ZADD', key('alive'), now + life, id)
redis.call('HSET', key('slots'), id, slots)
return redis.call('HSET', key('workers'), id, report)
