#!lua flags=allow-oom
-- Ends builds, each only if it is unfinished and its token, if one is given, still holds. Replies {'ok', tasks, ended},
-- where `ended` has 1 for each build that this call, or a repeat of it, ended.
local ended = {}

for header in take do
  local verdict = take_verdict(header)
  local build = load_build(verdict.ref)
  if unfinished(build.state) and (not verdict.token or verdict.token == build.token) then
    conclude(build, verdict)
  end
  ended[#ended + 1] = redis.call('HGET', build.record, 'ended_by') == verdict.nonce and 1 or 0
end
return { 'ok', tasks, ended }
