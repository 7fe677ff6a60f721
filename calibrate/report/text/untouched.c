/* Untouched against copied memory, at one size. */
#include "calibrate/report/untouched.h"
#include "calibrate/report/text/evidence.h"
#include "calibrate/report/text/text.h"

/* A time of at least this many times the other's is no accident. */
static const double CLEARLY = 1.5;

/* One view's values; each is unknown where the result has no such point. */
struct contrast {
	struct range untouched, copied;
};

/* The largest, and in random order if there is one: there no prefetcher hides the misses. */
static const struct result_point *choose_model(const struct result *result)
{
	const struct result_point *best = NULL;

	for_each_pointer (const struct result_point, point, result->points)
		if (point_backing(point) == BACKING_COPIED &&
		    (!best || (ORDER(point_is_random(point), point_is_random(best))
		                       ?: by_size(&point, &best)) > 0))
			best = point;
	return best;
}

/* The simulator's points come first, since expectations go with the simulation. */
static struct contrast contrast_of(const struct result *result, enum view view,
                                   const struct result_point *model)
{
	struct contrast contrast = {RANGE_UNKNOWN, RANGE_UNKNOWN};

	for_each_pointer (const struct result_point, point, result->points) {
		struct range *value = point_backing(point) == BACKING_COPIED ? &contrast.copied
		                                                             : &contrast.untouched;

		if (point_backing(point) && point_size(point) == point_size(model) &&
		    point_is_random(point) == point_is_random(model) &&
		    !range_is_unknown(view_value(result, view, point)) &&
		    (range_is_unknown(*value) || g_strcmp0(point->geometry, "sim") == 0))
			*value = view_value(result, view, point);
	}
	return contrast;
}

static bool is_known(struct contrast view)
{
	return !range_is_unknown(view.untouched) && !range_is_unknown(view.copied);
}

static void add_view(struct table *table, const char *title, struct contrast view)
{
	if (is_known(view))
		table_add(table, title, range_format(view.untouched).text,
		          range_format(view.copied).text);
}

static void print_conclusion(struct contrast expected, struct contrast simulated,
                             struct contrast ns)
{
	bool blind = is_known(simulated) && is_known(expected) &&
	             simulated.copied.lo < CLEARLY * simulated.untouched.lo &&
	             expected.copied.lo > CLEARLY * expected.untouched.hi;
	g_autoptr(GString) text = g_string_new("Unwritten pages all share one page of zeros.");

	if (blind)
		g_string_append(text, " The simulator goes by virtual address and cannot tell the "
		                      "two apart.");
	if (is_known(ns) && ns.copied.lo >= CLEARLY * ns.untouched.lo)
		g_string_append_printf(text, " %s copied memory takes %.1f times as long.",
		                       blind ? "Time can:" : "Here",
		                       ns.copied.lo / ns.untouched.lo);
	print("%*s", DETAIL_INDENT, "");
	print_wrapped(DETAIL_INDENT, DETAIL_INDENT, "%s", text->str);
}

void text_print_untouched(const struct text_page *page)
{
	const struct result *result = page->result;
	const bool asked = page->verbose || has_only_backing_kernels(result);
	const struct result_point *model = choose_model(result);

	if (!model)
		return;

	const struct contrast expected = contrast_of(result, VIEW_EXPECTED, model);
	const struct contrast simulated = contrast_of(result, VIEW_SIMULATED, model);
	const struct contrast ns = contrast_of(result, VIEW_TIMED, model);

	if (!asked && page->measured > FEW_EVENTS && is_known(simulated) && is_known(ns) &&
	    !machine_is_simulated(result)) {
		print("\n");
		print_wrapped(0, 0,
		              "A load from %s bytes takes %s ns while they are untouched, and %s "
		              "ns once they "
		              "are copied on write. In simulation it has %s and %s L1D misses.",
		              number_format(point_size(model)).text,
		              number_format(ns.untouched.lo).text, number_format(ns.copied.lo).text,
		              number_format(simulated.untouched.lo).text,
		              number_format(simulated.copied.lo).text);
	}
	if (!asked || (!is_known(simulated) && !is_known(ns)))
		return;

	g_autofree char *title = g_strdup_printf("%s loads from %s bytes of memory:",
	                                         point_is_random(model) ? "Random" : "Ascending",
	                                         number_format(point_size(model)).text);
	const struct table_column amount = {.least = 13, .right = true};
	struct table *table = table_of(0, {.least = DETAIL_INDENT + 50}, amount, amount);

	print("\n");
	table_add(table, title, "untouched", "copied");
	add_view(table, "    L1D misses a load, expected by physical address", expected);
	add_view(table, "    L1D misses a load, simulated (sim::D1mr)", simulated);
	add_view(table,
	         machine_is_simulated(result) ? "    nanoseconds a load, on the simulated machine"
	                                      : "    nanoseconds a load, timed on the processor",
	         ns);
	table_finish(table);
	print_conclusion(expected, simulated, ns);
}
