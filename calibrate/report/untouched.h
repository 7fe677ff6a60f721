/*
 * Untouched against copied memory. Unwritten pages all map the one zero page, so a cache that goes
 * by physical address hits. The simulator goes by virtual address and misses. The clock tells.
 */
#pragma once

#include "calibrate/report/describe.h"
#include "kernels/list.h"

/* Of L1D misses a load, expected by physical address or simulated; or of its nanoseconds. */
enum view { VIEW_EXPECTED, VIEW_SIMULATED, VIEW_TIMED, VIEWS };

/* BACKING_ANY unless it is warm, on small pages, and has every page copied or none. */
enum backing point_backing(const struct result_point *);
/* Whether the run was of those two kernels alone. */
bool has_only_backing_kernels(const struct result *);
/* RANGE_UNKNOWN if the point has none. */
struct range view_value(const struct result *, enum view, const struct result_point *);

static inline bool point_is_random(const struct result_point *point)
{
	return point_has_param(point, "order", "random");
}
