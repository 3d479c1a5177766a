#!lua flags=allow-oom
-- Drops part of an upload that was never opened, or of a batch that is being deleted. Replies 1 when nothing is left to drop.
local ref = take()
local state = redis.call('HGET', key('batch', ref), 'state')
return ((state ~= 'uploading' and state ~= 'dropping') or drop_batch(ref, 200)) and 1 or 0
