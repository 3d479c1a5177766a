#include "price.h"

int total = 3 * UNIT;
