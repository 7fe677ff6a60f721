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

struct range *view_values(const struct result *result, enum view view)
{
	const struct result_event *misses = result_find_event(result, "sim::D1mr");
	struct range *values = g_new(struct range, result->points->len);

	for (guint i = 0; i < result->points->len; i++) {
		const struct result_point *point = result->points->pdata[i];

		values[i] = RANGE_UNKNOWN;
		if (view == VIEW_EXPECTED)
			values[i] = range_add(point->expected[Q_L1D_LOAD_MISS],
			                      point->expected[Q_L1D_STREAM_MISS]);
		if (view == VIEW_TIMED && point->ns > 0)
			values[i] = range_exact(point->ns);
	}
	if (view == VIEW_SIMULATED && misses)
		for_each_observation (seen, misses)
			values[seen->point] = range_exact(seen->observed);
	return values;
}
