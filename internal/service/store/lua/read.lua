#!lua flags=no-writes
-- Replies with one build's record, or false.
return describe(take(), take())
