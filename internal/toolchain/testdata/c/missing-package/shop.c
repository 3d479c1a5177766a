#include <absent/till.h>
