/*
 * Untouched against copied memory. Unwritten pages all map the one zero page, so a cache that goes
 * by physical address hits. The simulator goes by virtual address and misses. The clock tells.
 */
#pragma once

#include "calibrate/host/host.h"
#include "calibrate/result/result.h"

/* Of L1D misses a load, expected by physical address or simulated; or of its nanoseconds. */
enum view { VIEW_EXPECTED, VIEW_SIMULATED, VIEW_TIMED, VIEWS };

/* The same random loads at one size, before and after the pages were written. */
struct contrast {
	double size;
	struct range untouched, copied;
};

/* Adds that kernel's points of this kind to the result, timed on the core. */
void untouched_time(struct result *, const struct kernel *, const struct core_type *);
/* struct contrast, ascending. Sets the name of the geometry that they are of, if there are any. */
GArray *untouched_contrasts(const struct result *, enum view, const char **geometry);
/* Whether the run was of those two kernels alone. */
bool untouched_is_all(const struct result *);
