/* The whole run at a glance: events against quantities, coloured by weight. */
#include "calibrate/report/plot/plot_run.h"

/* In pixels. */
enum { CELL_WIDTH = 30, CELL_HEIGHT = 17, CHARACTER = 7, HEAD = 100 };
enum { ROWS_MAX = 500, NAME_MOST = 60 };

/* Light, so that a weight can be read on each. */
enum colour {
	NEGATIVE = 0xe3b5cf,
	PART = 0xd5ecf9,
	ONCE = 0x6fbdea,
	MORE = 0xf0c65a,
	WRONG = 0xf08a4b
};

/* Time has the column after the quantities'. */
enum { TIME = QUANTITY_MAX };

/* Of a whole weight. Rows go by that, so that like events stand together. */
static int first_quantity(const struct result_event *event)
{
	int first = TIME;

	for_each_weight (weight, &event->judgement.fit)
		if (fabs(weight->value) > 0.9)
			first = MIN(first, weight->quantity);
	return first;
}

static int by_quantity(const void *a, const void *b)
{
	return first_quantity(*(void *const *)a) - first_quantity(*(void *const *)b);
}

static GPtrArray *find_rows(const struct result *result, bool *used, guint *without)
{
	g_autoptr(GPtrArray) events = events_by_rank(result);
	GPtrArray *rows = g_ptr_array_new();

	for_each_pointer (struct result_event, event, events) {
		const struct fit *fit = &event->judgement.fit;

		if (rows->len == ROWS_MAX || (!fit->count && !event->judgement.duration)) {
			*without += event->readings.count > 0;
			continue;
		}
		used[TIME] |= !fit->count;
		for_each_weight (weight, fit)
			used[weight->quantity] = true;
		g_ptr_array_add(rows, event);
	}
	g_ptr_array_sort(rows, by_quantity);
	return rows;
}

static enum colour colour_of(const struct result_event *event, const struct weight *weight)
{
	if (event->judgement.verdict == VERDICT_DEVIATES && !claim_allows(event->claim, weight))
		return WRONG;
	return weight->value < 0      ? NEGATIVE
	       : weight->value < 0.95 ? PART
	       : weight->value > 1.05 ? MORE
	                              : ONCE;
}

static void add_cells(struct figure *figure, const GPtrArray *rows, const int *columns)
{
	figure_add(figure, "$cells << EOD\n");
	for_each_pointer (const struct result_event, event, rows) {
		const struct judgement *judgement = &event->judgement;

		for_each_weight (weight, &judgement->fit)
			figure_add(figure, "%d %u %d %.*g\n", columns[weight->quantity], event_at,
			           colour_of(event, weight), fabs(weight->value) < 100 ? 2 : 4,
			           weight->value);
		if (!judgement->fit.count)
			figure_add(figure, "%d %u %d %s\n", columns[TIME], event_at,
			           judgement->verdict == VERDICT_DEVIATES ? WRONG : ONCE,
			           duration_name(judgement->duration));
	}
	figure_add(figure, "EOD\n");
}

/* Returns the room that the names take. */
static int add_names(struct figure *figure, const GPtrArray *rows)
{
	int longest = 0;

	figure_add(figure, "set yrange [%u.5:-0.5]\nset ytics (", rows->len - 1);
	for_each_pointer (const struct result_event, event, rows) {
		const enum verdict verdict = event->judgement.verdict;
		const bool settled =
			verdict == VERDICT_AS_DOCUMENTED || verdict == VERDICT_IDENTIFIED;
		g_autofree char *label = result_event_label(event);
		g_autofree char *name =
			settled ? g_strdup(label)
				: g_strdup_printf("(%s) %s", verdict_name(verdict), label);

		longest = MAX(longest, MIN(text_width(name), NAME_MOST));
		figure_add(figure, "%s%s %u", event_at ? ", " : "",
		           figure_quote(figure, name, NAME_MOST), event_at);
	}
	figure_add(figure, ")\n");
	return 36 + CHARACTER * longest;
}

static void add_notes(struct figure *figure, const struct result *result, const GPtrArray *rows,
                      guint without)
{
	g_autofree char *machine = machine_describe(result);
	guint simulated = 0;

	for_each_pointer (const struct result_event, event, rows)
		simulated += event_is_simulated(result, event);
	figure_note(figure, "A cell is what the event reads for each occurrence of that quantity.");
	if (simulated < rows->len || machine_is_simulated(result))
		figure_note(figure, "Run %s.", machine);
	if (simulated == rows->len)
		figure_note(figure, "All are simulated, and prove nothing of the chip.");
	else if (simulated)
		figure_note(figure,
		            "%u of these %u events are simulated, and prove nothing of the chip.",
		            simulated, rows->len);
	if (without)
		figure_note(figure, "Not shown: %u more with no measured weights%s.", without,
		            rows->len == ROWS_MAX ? ", or no room" : "");
}

struct figure *plot_overview(const struct plot_run *run)
{
	bool used[TIME + 1] = {0};
	int columns[TIME + 1], count = 0;
	guint without = 0;
	g_autoptr(GPtrArray) rows = find_rows(run->result, used, &without);

	if (rows->len < 2)
		return NULL;

	struct figure *figure = figure_new("What each event counts");
	const int left = add_names(figure, rows);

	add_notes(figure, run->result, rows, without);
	figure_add(figure, "set x2tics (");
	for (int q = 0; q <= TIME; q++) {
		columns[q] = count;
		if (used[q])
			figure_add(figure, "%s%s %d", columns[q] ? ", " : "",
			           figure_quote(figure, q == TIME ? "time" : quantity_name(q), 24),
			           count++);
	}
	figure_add(figure,
	           ")\nset xrange [-0.5:%d.5]\nset x2range [-0.5:%d.5]\nLEFT = %d; GRID = %d; HEAD "
	           "= %d\n"
	           "NEGATIVE = %d; PART = %d; ONCE = %d; MORE = %d; WRONG = %d\n",
	           count - 1, count - 1, left, count * CELL_WIDTH, HEAD, NEGATIVE, PART, ONCE, MORE,
	           WRONG);
	add_cells(figure, rows, columns);
	figure_add_template(figure, "overview.gp");
	figure->width = MAX(figure->width, left + count * CELL_WIDTH + 80);
	figure->height = HEAD + (int)rows->len * CELL_HEIGHT;
	figure->below = 14;
	return figure;
}
