#!lua
-- Does nothing. Redis refuses it whenever it would refuse a new build: when it is full, or is a replica.
return 1
