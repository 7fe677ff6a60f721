#include "calibrate/report/untouched.h"

enum backing point_backing(const struct result_point *point)
{
	const struct kernel *kernel = kernel_find(point->kernel);
	const json_t *copied = json_object_get(point->params, "copied");

	if (!kernel || point->left_out || point_has_param(point, "pages", "huge") ||
	    point_has_param(point, "start", "cold") || (copied && json_number_value(copied) != 100))
		return BACKING_ANY;
	return kernel->backing;
}

bool has_only_backing_kernels(const struct result *result)
{
	for_each_pointer (const struct result_point, point, result->points)
		if (!kernel_find(point->kernel) || !kernel_find(point->kernel)->backing)
			return false;
	return true;
}

struct range view_value(const struct result *result, enum view view,
                        const struct result_point *point)
{
	const struct result_event *misses =
		view == VIEW_SIMULATED ? result_find_event(result, "sim::D1mr") : NULL;

	if (view == VIEW_EXPECTED)
		return range_add(point->expected[Q_L1D_LOAD_MISS],
		                 point->expected[Q_L1D_STREAM_MISS]);
	if (view == VIEW_TIMED && point->ns > 0)
		return range_exact(point->ns);
	if (misses)
		for_each_observation (seen, misses)
			if (point_of(result, seen) == point)
				return range_exact(seen->observed);
	return RANGE_UNKNOWN;
}
