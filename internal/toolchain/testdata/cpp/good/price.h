enum { UNIT = 7 };
