/* Untouched against copied memory: a panel for each view. */
#include "calibrate/report/untouched.h"
#include "calibrate/report/plot/plot_run.h"

/* The two series that a view sets against each other; each is NULL where there is none. */
struct panel {
	const struct series *untouched, *copied;
};

/* In random order no prefetcher hides the misses. Expectations go with the simulation. */
static int preference(const struct result_point *point)
{
	return 1000 * point_is_random(point) + 100 * (g_strcmp0(point->geometry, "sim") == 0);
}

static const struct series *best_series(const struct plot_run *run, enum view view,
                                        enum backing backing)
{
	const struct series *best = NULL;
	int best_score = 0;

	for_each_pointer (const struct series, series, run->series) {
		int score = preference(series->first);

		for_each_pointer (const struct result_point, point, series->points)
			if (point_backing(point) == backing &&
			    is_drawable(view_value(run->result, view, point).hi) &&
			    ++score > best_score) {
				best_score = score;
				best = series;
			}
	}
	return best;
}

static bool is_complete(const struct panel *panel)
{
	return panel->untouched && panel->copied;
}

/* Adds a data block, and widens the values to hold it. */
static void add_series(struct figure *figure, const struct result *result,
                       const struct series *series, bool copied, enum view view,
                       struct range *values)
{
	figure_add(figure, "$backing%d << EOD\n", copied);
	for_each_pointer (const struct result_point, point, series->points) {
		const struct range value = view_value(result, view, point);

		if (is_drawable(value.hi)) {
			figure_add(figure, "%.0f %g %g\n", point_size(point), value.lo, value.hi);
			*values = range_including(*values, value.hi);
		}
	}
	figure_add(figure, "EOD\n");
}

static void add_panel(struct figure *figure, const struct result *result, const struct panel *panel,
                      enum view view, struct range sizes)
{
	const char *geometry = panel->copied->first->geometry;
	struct range values = {0};

	add_series(figure, result, panel->untouched, false, view, &values);
	add_series(figure, result, panel->copied, true, view, &values);
	mark_caches(figure, result_find_geometry(result, geometry), false,
	            g_strcmp0(geometry, "sim") == 0, 1, sizes);
	figure_count_axis(figure, values);
	figure_add(figure, "TIMED = %d\n", view == VIEW_TIMED);
	figure_add_template(figure, "untouched.gp");
}

/* The largest size at which untouched memory clearly took longer; 0 if there is none. */
static double slower_up_to(const struct panel *timed)
{
	double size = 0;

	for_each_pointer (const struct result_point, untouched, timed->untouched->points)
		for_each_pointer (const struct result_point, copied, timed->copied->points)
			if (!by_size(&untouched, &copied) && copied->ns > 0 &&
			    untouched->ns > 1.3 * copied->ns)
				size = point_size(copied);
	return size;
}

static void add_notes(struct figure *figure, const struct result *result,
                      const struct panel panels[VIEWS])
{
	const struct panel *any =
		&panels[is_complete(&panels[VIEW_TIMED]) ? VIEW_TIMED : VIEW_SIMULATED];

	figure_note(
		figure,
		"The same loads%s, before and after the pages were written. Unwritten pages all "
		"map one page of zeros, which a cache that goes by physical address holds once.",
		point_is_random(any->copied->first) ? " in random order" : "");
	if (is_complete(&panels[VIEW_SIMULATED])) {
		g_autofree char *simulation = simulation_describe(
			result, &source_valgrind, panels[VIEW_SIMULATED].copied->first->geometry);

		figure_note(figure, "The simulation proves nothing of the chip: %s.", simulation);
	}
	if (is_complete(&panels[VIEW_TIMED])) {
		g_autofree char *machine = machine_describe(result);
		const double slower = slower_up_to(&panels[VIEW_TIMED]);

		figure_note(figure, "Timed %s.", machine);
		if (slower)
			figure_note(figure,
			            "Up to %s untouched memory is the slower. The likely cause: "
			            "its loads reach one line by many addresses, and "
			            "miss an L1D that predicts the way from the virtual address, "
			            "as AMD's do.",
			            bytes_format((uint64_t)slower).text);
	}
}

/* It bears on a whole profile, on events for the misses of loads, and on a run of its own kernels.
 */
static bool is_wanted(const struct result *result)
{
	bool wanted = result->events->len > 2 * FEW_EVENTS || has_only_backing_kernels(result);

	for_each_pointer (const struct result_event, event, result->events) {
		for (enum level level = LEVEL_L1; level <= LEVEL_LLC; level++) {
			const enum quantity q = quantity_of(level, KIND_MISS, SIDE_LOAD);

			wanted |= fit_weight(&event->judgement.fit, q).value ||
			          (event->claim && weight_is_required(event->claim->weights[q]));
		}
	}
	return wanted;
}

struct figure *plot_untouched(const struct plot_run *run)
{
	const struct result *result = run->result;
	const char *const headings[VIEWS] = {
		[VIEW_EXPECTED] = "Expected of an L1D that goes by physical address",
		[VIEW_SIMULATED] = "Simulated: sim::D1mr goes by virtual address",
		[VIEW_TIMED] = machine_is_simulated(result) ? "Time on the simulated machine"
	                                                    : "Timed on the processor",
	};
	struct panel panels[VIEWS];
	struct range sizes = {INFINITY, 0};
	int count = 0;

	for (int view = 0; view < VIEWS; view++) {
		panels[view] = (struct panel){best_series(run, view, BACKING_UNTOUCHED),
		                              best_series(run, view, BACKING_COPIED)};
		if (!is_complete(&panels[view]))
			continue;
		count++;
		for_each_pointer (const struct result_point, point, result->points)
			if ((run->series_of[point_at] == panels[view].untouched ||
			     run->series_of[point_at] == panels[view].copied) &&
			    is_drawable(view_value(result, view, point).hi))
				sizes = range_including(sizes, point_size(point));
	}
	/* An expectation alone shows nothing that a run found. */
	if (!is_wanted(result) ||
	    (!is_complete(&panels[VIEW_SIMULATED]) && !is_complete(&panels[VIEW_TIMED])))
		return NULL;

	struct figure *figure = figure_new("Untouched against copied memory");

	add_notes(figure, result, panels);
	figure_size_axis(figure, sizes);
	for (int view = 0, index = 0; view < VIEWS; view++)
		if (is_complete(&panels[view])) {
			figure_panel(figure, index++, count, headings[view]);
			add_panel(figure, result, &panels[view], view, sizes);
		}
	return figure;
}
