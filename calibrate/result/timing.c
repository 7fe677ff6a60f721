#include "calibrate/result/timing.h"

#include "events/base/json_value.h"
#include "events/profile/geometry_json.h"

/* Far above what a run writes, and what keeps the fit of a stranger's file quick. */
enum { SIZES_MAX = 200 };

static const char *const curve_names[CURVES] = {
	[CURVE_LOADS] = "loads",           [CURVE_LOAD_REACH] = "load_reach",
	[CURVE_LOAD_PAGES] = "load_pages", [CURVE_CALLS] = "calls",
	[CURVE_CALL_PAGES] = "call_pages",
};

struct timing *timing_new(void)
{
	struct timing *timing = g_new0(struct timing, 1);

	for (enum curve curve = 0; curve < CURVES; curve++)
		timing->curves[curve] = g_array_new(false, false, sizeof(struct timed_size));
	return timing;
}

void timed_level_clear(struct timed_level *level)
{
	g_clear_pointer(&level->points, g_array_unref);
	g_free(level->finding);
	*level = (struct timed_level){0};
}

void timing_free(struct timing *timing)
{
	if (!timing)
		return;
	for (enum timed level = 0; level < TIMED; level++)
		timed_level_clear(&timing->levels[level]);
	for (enum curve curve = 0; curve < CURVES; curve++) {
		g_array_unref(timing->curves[curve]);
		g_free(timing->not_timed[curve]);
	}
	g_free(timing->geometry);
	g_free(timing->stated_by);
	g_free(timing);
}

static json_t *known_to_json(double value, json_t *to_json(double))
{
	return value > 0 ? to_json(value) : json_null();
}

static json_t *level_to_json(const struct timed_level *level, double cycle_ns)
{
	json_t *points = json_array();

	for_each_element (const struct timed_size, point, level->points)
		json_array_append_new(
			points, json_pack("{so so so so}", "size", number_to_json(point->size),
		                          "ns", estimate_to_json(point->ns), "expected",
		                          estimate_to_json(point->expected), "observed",
		                          estimate_to_json(point->observed)));
	return json_pack("{ss so so so so ss? so}", "name", level->name, "stated",
	                 known_to_json(level->stated, number_to_json), "measured",
	                 known_to_json(level->measured, number_to_json), "miss_ns",
	                 known_to_json(level->miss_ns, estimate_to_json), "miss_cycles",
	                 known_to_json(cycle_ns ? level->miss_ns / cycle_ns : 0, estimate_to_json),
	                 "finding", level->finding, "points", points);
}

/* Its sizes and times, or why it has none. */
static json_t *curve_to_json(const struct timing *timing, enum curve curve)
{
	if (timing->not_timed[curve])
		return text_to_json(timing->not_timed[curve]);

	json_t *array = json_array();

	for_each_element (const struct timed_size, point, timing->curves[curve])
		json_array_append_new(array, json_pack("[oo]", number_to_json(point->size),
		                                       number_to_json(point->ns)));
	return array;
}

json_t *timing_to_json(const struct timing *timing)
{
	json_t *levels = json_array(), *curves = json_object();

	for_each_level(level, timing)
		json_array_append_new(levels, level_to_json(level, timing->cycle_ns));
	for (enum curve curve = 0; curve < CURVES; curve++)
		json_object_set_new(curves, curve_names[curve], curve_to_json(timing, curve));
	return json_pack("{so ss? so* so sb sI sI so so}", "levels", levels, "geometry",
	                 timing->geometry, "stated_by", text_to_json(timing->stated_by), "stated",
	                 geometry_to_json(&timing->stated), "virtual", timing->virtual, "line",
	                 (json_int_t)timing->line, "page", (json_int_t)timing->page, "cycle_ns",
	                 known_to_json(timing->cycle_ns, number_to_json), "curves", curves);
}

static bool is_time(double ns)
{
	return ns >= 1e-3 && ns <= 1e9;
}

static bool curve_from_json(const json_t *json, struct timing *timing, enum curve curve,
                            GError **error)
{
	double last = 0;

	timing->not_timed[curve] = g_strdup(json_string_value(json));
	if (json && !json_is_null(json) && !json_is_string(json) && !json_is_array(json))
		return failure(error, "must be an array of sizes and times");
	if (json_array_size(json) > SIZES_MAX)
		return failure(error, "more than the limit of %d sizes", SIZES_MAX);
	for_each_item (item, json) {
		const struct timed_size point = {.size = json_number_value(json_array_get(item, 0)),
		                                 .ns = json_number_value(json_array_get(item, 1))};

		if (point.size < last + 1 || point.size > 0x1p53 || !is_time(point.ns))
			return failure(
				error,
				"item %u must be [size, ns], with a larger size than the last",
				item_at);
		last = point.size;
		g_array_append_val(timing->curves[curve], point);
	}
	return true;
}

static bool members_from_json(const json_t *object, struct timing *timing, GError **error)
{
	timing->geometry = g_strdup(member_text(object, "geometry"));
	timing->stated_by = g_strdup(member_text(object, "stated_by"));
	timing->cycle_ns = json_number_value(json_object_get(object, "cycle_ns"));
	timing->virtual = json_is_true(json_object_get(object, "virtual"));
	timing->line = json_integer_value(json_object_get(object, "line"));
	timing->page = json_integer_value(json_object_get(object, "page"));
	if (!timing->line || timing->line > timing->page || timing->page > 1 << 30)
		return failure(error, "line and page: must be sizes in bytes");
	if (timing->cycle_ns && !is_time(timing->cycle_ns))
		return failure(error, "cycle_ns: not a possible time");
	if (!geometry_from_json(json_object_get(object, "stated"), &timing->stated, false, error))
		return failure_at(error, "stated: ");
	for (enum curve curve = 0; curve < CURVES; curve++)
		if (!curve_from_json(
			    json_object_get(json_object_get(object, "curves"), curve_names[curve]),
			    timing, curve, error))
			return failure_at(error, "curves.%s: ", curve_names[curve]);
	return true;
}

struct timing *timing_from_json(const json_t *object, GError **error)
{
	struct timing *timing = timing_new();

	if (!members_from_json(object, timing, error))
		g_clear_pointer(&timing, timing_free);
	return timing;
}
