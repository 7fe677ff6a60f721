/* From a walk to a point's windows and misses. */
#pragma once

#include "kernels/model/point.h"

/* Sets its windows and its cache and TLB quantities by its walk; false if that makes no sense. */
bool walk_expect(struct point *, const struct target *, struct why *);
