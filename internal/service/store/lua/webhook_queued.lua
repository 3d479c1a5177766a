#!lua flags=allow-oom
-- Notes that the queue has a build's webhook, and will retry it from here on.
return redis.call('ZREM', key('waiting', 'webhook'), take())
