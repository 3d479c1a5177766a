#!lua flags=allow-oom
-- Starts to drop a batch. One that is still open is to expire as soon as it ends, so the sweeper can complete what the
-- caller does not. Replies with the state that the batch had, or false.
local ref = take()
local state = redis.call('HGET', key('batch', ref), 'state')

if state == 'open' then
  redis.call('HSET', key('batch', ref), 'keep', 0)
  redis.call('SADD', key('cancelling'), ref)
elseif state == 'ended' then
  drop_batch(ref, 0)
end
return state
