/* The clock's part of the text report. */
#include "calibrate/report/timing.h"

#include "calibrate/report/text/evidence.h"
#include "calibrate/report/text/text.h"
#include "calibrate/timing/timing.h"
#include "calibrate/timing/untouched.h"

static void print_summary(const struct timing *timing, unsigned levels)
{
	const struct table_column number = {.right = true};
	struct table *table =
		table_of(2, {0}, number, number, number, number, number, number, number, number);
	g_autoptr(GPtrArray) rows = timing_rows(timing, levels);
	g_autoptr(GPtrArray) findings = timing_findings(timing, levels);

	for_each_pointer (char *, row, rows)
		table_add(table, row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7],
		          row[8]);
	table_finish(table);
	for_each_pointer (const char, finding, findings)
		print_indented(2, "%s", finding);
	if (rows->len)
		print_wrapped(0, 2, "  %s", timing_method);
}

static void print_sizes(const struct timed_level *level)
{
	static const double capacities[] = {0.25, 0.5, 1, 1.5, 2, 3, 4};
	const bool pages = curve_is_of_pages(level->curve);
	g_autofree char *title =
		g_strdup_printf("%s, %s", level->title, pages ? "pages" : "footprint");
	const char *const headings[] = {title, "  ns an access", "  expected misses",
	                                "  observed misses"};

	for (size_t row = 0; row < G_N_ELEMENTS(headings); row++) {
		const struct timed_size *last = NULL;

		print("%s  %-18s", row ? "" : "\n", headings[row]);
		for (size_t i = 0; i < G_N_ELEMENTS(capacities); i++) {
			const struct timed_size *point = level_point(level, capacities[i]);
			const double values[] = {0, point->ns, point->expected, point->observed};
			g_autofree char *cell =
				row     ? g_strdup_printf("%.*f", row == 1 ? 2 : 3, values[row])
				: pages ? g_strdup(number_format(point->size).text)
					: timing_size(level, point->size);

			if (point != last)
				print(" %8s", cell);
			last = point;
		}
		print("\n");
	}
}

/* Those that a few events are about. */
static unsigned levels_asked(const struct result *result)
{
	unsigned levels = 0;

	for_each_pointer (const struct result_event, event, result->events)
		for_each_level(level, result->timing) if (result->events->len <= FEW_EVENTS &&
		                                          event_counts(event, level->miss))
			levels |= level_bit(result->timing, level);
	return levels;
}

void text_print_timing(const struct text_page *page)
{
	const struct result *result = page->result;
	const unsigned in_full =
		page->verbose || !result->events->len ? ALL_LEVELS : levels_asked(result);

	print("\n%s:\n", timing_heading(result));
	print_summary(result->timing, in_full ?: ALL_LEVELS);
	for_each_level(level, result->timing) if (level->measured &&
	                                          in_full & level_bit(result->timing, level))
		print_sizes(level);
}

/* At the largest size; all is unknown if the result lacks that view. */
static struct contrast largest_contrast(const struct result *result, enum view view)
{
	const char *geometry;
	g_autoptr(GArray) contrasts = untouched_contrasts(result, view, &geometry);

	return contrasts->len ? g_array_index(contrasts, struct contrast, contrasts->len - 1)
	                      : (struct contrast){0, RANGE_UNKNOWN, RANGE_UNKNOWN};
}

void text_print_untouched(const struct text_page *page)
{
	const struct result *result = page->result;

	if (!page->verbose && result->events->len && !untouched_is_all(result))
		return;

	const struct contrast ns = largest_contrast(result, VIEW_TIMED),
			      expected = largest_contrast(result, VIEW_EXPECTED),
			      simulated = largest_contrast(result, VIEW_SIMULATED);

	if (ns.size || simulated.size)
		print("\nUnwritten pages all share one page of zeros.\n");
	if (ns.size)
		print_indented(2,
		               "%s, a random load from %s bytes takes %s ns while they are "
		               "unwritten, and %s ns once they are written.",
		               machine_is_simulated(result) ? "On the simulated machine"
		                                            : "On this processor",
		               number_format(ns.size).text, number_format(ns.untouched.lo).text,
		               number_format(ns.copied.lo).text);
	if (simulated.size)
		print_indented(2,
		               "The simulator goes by virtual address, and counts %s and %s L1D "
		               "misses a load. By physical address they are %s and %s.",
		               number_format(simulated.untouched.lo).text,
		               number_format(simulated.copied.lo).text,
		               range_format(expected.untouched).text,
		               range_format(expected.copied).text);
}
