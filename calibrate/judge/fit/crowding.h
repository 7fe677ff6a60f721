/* Others share the last level, so the kernels allow for misses there. Time shows how few there
 * were. */
#pragma once

#include "calibrate/judge/fit/matrix.h"

/* For each row, the greatest share of its L2 misses that went on to memory. Free with g_free(). */
double *crowding_bounds(const struct matrix *);
