#!lua flags=allow-oom
-- Starts an attempt on an interactive build that has waited, and whose tenant is not among those named. Its task is
-- left to be dropped by whoever takes it. Replies with the record and its job, or with false.
local token, lease, started, waited = take(), take(), take(), take()
local tracks, barred = {}, {}
for track in words(take()) do
  tracks[#tracks + 1] = track
end
for tenant in take do
  barred[tenant] = true
end

local earlier = claimed_by(token)
if earlier then
  return earlier
end
local turn = next_turn(tracks, barred, now - waited)
return turn and start(load_build(turn), token, lease, started) or false
