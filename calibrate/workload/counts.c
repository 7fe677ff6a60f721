#include "calibrate/workload/counts.h"

static void run_free(void *data)
{
	struct run *run = data;

	g_free(run->part);
	g_clear_pointer(&run->functions, functions_free);
	g_clear_pointer(&run->dumps.seen, g_array_unref);
	g_array_unref(run->counts);
	g_ptr_array_unref(run->breakdowns);
	g_free(run);
}

struct counts *counts_new(void)
{
	return new_of(struct counts, .runs = g_ptr_array_new_with_free_func(run_free),
	              .notes = texts_new());
}

void counts_free(struct counts *counts)
{
	g_ptr_array_unref(counts->runs);
	g_ptr_array_unref(counts->notes);
	g_free(counts);
}

void counts_note(struct counts *counts, const char *format, ...)
{
	g_autofree char *note = FORMATTED(format);

	/* What holds for each of many runs is said once. */
	if (!counts->notes->len || !g_str_equal(counts->notes->pdata[counts->notes->len - 1], note))
		g_ptr_array_add(counts->notes, g_steal_pointer(&note));
}

struct run *counts_add_run(struct counts *counts, bool simulated, const char *file,
                           const char *command)
{
	struct run *run = g_new(struct run, 1);

	*run = (struct run){
		.simulated = simulated,
		.file = g_intern_string(file),
		.command = g_intern_string(command),
		.counts = g_array_new(false, false, sizeof(struct count)),
		.breakdowns = breakdowns_new(),
		.processors = NAN,
		.user_seconds = NAN,
		.system_seconds = NAN,
		.resident_bytes = NAN,
	};
	g_ptr_array_add(counts->runs, run);
	return run;
}

struct count *run_add(struct run *run, const char *event, double value)
{
	const struct count count = {
		.event = g_intern_string(event), .value = value, .running = 100};

	g_array_append_val(run->counts, count);
	return run_count(run, run->counts->len - 1);
}

struct count *run_find(const struct run *run, const char *event)
{
	for_each_element (struct count, count, run->counts)
		if (g_str_equal(count->event, event))
			return count;
	return NULL;
}

void run_sum(struct run *run, const char *event, double value)
{
	struct count *count = run_find(run, event) ?: run_add(run, event, NAN);

	if (!isnan(value))
		count->value = isnan(count->value) ? value : count->value + value;
	count->missing = isnan(count->value) ? "not counted" : NULL;
}

void run_add_dump(struct run *run, const struct dump *dump)
{
	for (char **name = dump->columns; *name; name++)
		run_sum(run, *name, (double)dump->counts[name - dump->columns]);
}

double run_columns(const struct run *run, unsigned columns)
{
	double sum = 0;

	if (!run)
		return NAN;
	for_each_element (const struct count, count, run->counts) {
		unsigned column = column_find(count->event);

		if (columns & column)
			sum += count->value;
		columns &= ~column;
	}
	return columns ? NAN : sum;
}
