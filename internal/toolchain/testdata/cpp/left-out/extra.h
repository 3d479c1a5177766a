struct { oops
