#!lua flags=no-writes
-- Replies with one batch, or false.
return describe_batch(take())
