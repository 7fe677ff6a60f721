/* Untouched against copied memory: a panel for each view. */
#include "calibrate/report/untouched.h"
#include "calibrate/report/plot/plot_run.h"

/* A series, with the values of its points. */
struct panel {
	const struct series *series[BACKING_COPIED + 1]; /* NULL where there is none */
	struct range *values;
};

static int by_size(const void *a, const void *b, void *points)
{
	return ORDER(point_size(g_ptr_array_index((GPtrArray *)points, *(const guint *)a)),
	             point_size(g_ptr_array_index((GPtrArray *)points, *(const guint *)b)));
}

/* In random order no prefetcher hides the misses. Expectations go with the simulation. */
static int preference(const struct result_point *point)
{
	return 1000 * point_is_random(point) + 100 * (g_strcmp0(point->geometry, "sim") == 0);
}

static struct panel panel_of(const struct plot_run *run, enum view view)
{
	struct panel panel = {.values = view_values(run->result, view)};
	g_autofree int *counts = g_new0(int, run->series->len);
	int best[BACKING_COPIED + 1] = {0};

	for (guint i = 0; i < run->result->points->len; i++) {
		const struct series *series = run->series_of[i];
		const enum backing backing = point_backing(run->result->points->pdata[i]);

		if (!series || !backing || !is_drawable(panel.values[i].hi))
			continue;

		const int score = preference(series->first) + ++counts[series->index];

		if (score > best[backing]) {
			best[backing] = score;
			panel.series[backing] = series;
		}
	}
	return panel;
}

static bool is_complete(const struct panel *panel)
{
	return panel->series[BACKING_UNTOUCHED] && panel->series[BACKING_COPIED];
}

static bool is_shown(const struct plot_run *run, const struct panel *panel, enum backing backing,
                     guint point)
{
	return run->series_of[point] == panel->series[backing] &&
	       is_drawable(panel->values[point].hi);
}

static void add_panel(struct figure *figure, const struct plot_run *run, const struct panel *panel,
                      enum view view, struct range sizes)
{
	const char *geometry = panel->series[BACKING_COPIED]->first->geometry;
	GPtrArray *points = run->result->points;
	struct range values = {0};

	for (enum backing backing = BACKING_UNTOUCHED; backing <= BACKING_COPIED; backing++) {
		g_autoptr(GArray) shown = g_array_new(false, false, sizeof(guint));

		for (guint i = 0; i < points->len; i++)
			if (is_shown(run, panel, backing, i))
				g_array_append_val(shown, i);
		g_array_sort_with_data(shown, by_size, points);
		figure_add(figure, "$backing%d << EOD\n", backing == BACKING_COPIED);
		for (guint k = 0; k < shown->len; k++) {
			const guint i = g_array_index(shown, guint, k);

			figure_add(figure, "%.0f %g %g\n", point_size(points->pdata[i]),
			           panel->values[i].lo, panel->values[i].hi);
			values = range_including(values, panel->values[i].hi);
		}
		figure_add(figure, "EOD\n");
	}
	mark_caches(figure, result_find_geometry(run->result, geometry), false,
	            g_strcmp0(geometry, "sim") == 0, 1, sizes);
	figure_count_axis(figure, values);
	figure_add(figure, "TIMED = %d\n", view == VIEW_TIMED);
	figure_add_template(figure, "untouched.gp");
}

/* The largest size at which untouched memory clearly took longer; 0 if there is none. */
static double slower_up_to(const struct plot_run *run, const struct panel *timed)
{
	const GPtrArray *points = run->result->points;
	double size = 0;

	for (guint i = 0; i < points->len; i++)
		for (guint k = 0; is_shown(run, timed, BACKING_UNTOUCHED, i) && k < points->len;
		     k++)
			if (is_shown(run, timed, BACKING_COPIED, k) &&
			    point_size(points->pdata[i]) == point_size(points->pdata[k]) &&
			    timed->values[i].lo > 1.3 * timed->values[k].lo)
				size = fmax(size, point_size(points->pdata[i]));
	return size;
}

static void add_notes(struct figure *figure, const struct plot_run *run,
                      const struct panel panels[VIEWS])
{
	const struct result *result = run->result;
	const struct panel *any =
		&panels[is_complete(&panels[VIEW_TIMED]) ? VIEW_TIMED : VIEW_SIMULATED];

	figure_note(
		figure,
		"The same loads%s, before and after the pages were written. Unwritten pages all "
		"map one page of zeros, which a cache that goes by physical address holds once.",
		point_is_random(any->series[BACKING_COPIED]->first) ? " in random order" : "");
	if (is_complete(&panels[VIEW_SIMULATED])) {
		g_autofree char *simulation = simulation_describe(
			result, &source_valgrind,
			panels[VIEW_SIMULATED].series[BACKING_COPIED]->first->geometry);

		figure_note(figure, "The simulation proves nothing of the chip: %s.", simulation);
	}
	if (is_complete(&panels[VIEW_TIMED])) {
		g_autofree char *machine = machine_describe(result);
		const double slower = slower_up_to(run, &panels[VIEW_TIMED]);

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

static struct figure *draw(const struct plot_run *run, const struct panel panels[VIEWS])
{
	const char *const headings[VIEWS] = {
		[VIEW_EXPECTED] = "Expected of an L1D that goes by physical address",
		[VIEW_SIMULATED] = "Simulated: sim::D1mr goes by virtual address",
		[VIEW_TIMED] = machine_is_simulated(run->result) ? "Time on the simulated machine"
	                                                         : "Timed on the processor",
	};
	struct range sizes = {INFINITY, 0};
	int count = 0;

	for (int view = 0; view < VIEWS; view++) {
		count += is_complete(&panels[view]);
		for (guint i = 0; is_complete(&panels[view]) && i < run->result->points->len; i++)
			if (is_shown(run, &panels[view], BACKING_UNTOUCHED, i) ||
			    is_shown(run, &panels[view], BACKING_COPIED, i))
				sizes = range_including(sizes,
				                        point_size(run->result->points->pdata[i]));
	}
	/* An expectation alone shows nothing that a run found. */
	if (!is_complete(&panels[VIEW_SIMULATED]) && !is_complete(&panels[VIEW_TIMED]))
		return NULL;

	struct figure *figure = figure_new("Untouched against copied memory");

	add_notes(figure, run, panels);
	figure_size_axis(figure, sizes);

	for (int view = 0, index = 0; view < VIEWS; view++)
		if (is_complete(&panels[view])) {
			figure_panel(figure, index++, count, headings[view]);
			add_panel(figure, run, &panels[view], view, sizes);
		}
	return figure;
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
	struct panel panels[VIEWS];

	if (!is_wanted(run->result))
		return NULL;
	for (int view = 0; view < VIEWS; view++)
		panels[view] = panel_of(run, view);

	struct figure *figure = draw(run, panels);

	for (int view = 0; view < VIEWS; view++)
		g_free(panels[view].values);
	return figure;
}
