#!lua flags=no-writes
-- Replies with the id and the request's digest that an idempotency key stands for, or false.
return redis.call('GET', key('idempotency', take(), take()))
