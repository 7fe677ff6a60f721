/* What is wrong with the counts themselves, whatever they are compared with. */
#include "calibrate/workload/compare/comparison.h"
#include "events/base/terminal.h"

/* In percent. Below it, most of a scaled count is a guess. */
enum { SMALL_SHARE = 50 };
/* Each of so many events with a claim is held against each other. No tool records more at once. */
enum { EVENTS_CHECKED = 500, WARNINGS_OF_A_KIND = 12 };

#define warn(comparison, ...) texts_add((comparison)->warnings, __VA_ARGS__)

static void check_shares(struct comparison *comparison)
{
	g_autoptr(GString) names = g_string_new(NULL);
	bool scaled = false;

	for_each_pointer (const struct total, total, comparison->totals) {
		scaled |= total->running < 98;
		if (total->running < SMALL_SHARE)
			list_append(names, ", ", "%s (%.3g%%)", total->meaning->name,
			            total->running);
	}
	if (names->len)
		warn(comparison,
		     "Counted for a small share of the time, and scaled up by perf: %s. Record "
		     "fewer events at once.",
		     names->str);
	else if (scaled)
		counts_note(
			comparison->counts,
			"Counts that ran for less than 100%% of the time are perf's estimates.");
}

static void check_core_types(struct comparison *comparison)
{
	for_each_pointer (const struct run, run, comparison->counts->runs)
		for_each_element (const struct count, count, run->counts)
			if (run->file && !run->system_wide && count->running > 0 &&
			    count->running < SMALL_SHARE && meaning_core_type(count->event)) {
				warn(comparison,
				     "%s ran for %.3g%% of the time, and perf has scaled it to the "
				     "whole run. Core types are weighted by their time here; their "
				     "sum would be wrong.",
				     count->event, count->running);
				return;
			}
}

/* The start of a sentence on one recording's counts, if there are several. */
static char *place_of(const struct comparison *comparison, const struct total *total)
{
	const struct run *run = total->run;

	if (comparison->recordings->len == 1)
		return g_strdup("");
	return g_strdup_printf("In %s%s%s, ", run->file, run->part ? ", " : "", run->part ?: "");
}

static void check_stall(struct comparison *comparison, const struct total *stall,
                        const struct total *misses, enum quantity miss)
{
	const double cycles = stall->value / misses->value;
	g_autofree char *place = place_of(comparison, stall);

	/* An event for all stalls of the front end bounds the wait from above only. */
	if (cycles >= STALL_LEAST &&
	    (cycles <= STALL_MOST || g_str_has_prefix(stall->meaning->name, "stalled-cycles")))
		counts_note(comparison->counts, "%s%s over %s is %.1f stall cycles per miss.",
		            place, stall->meaning->name, misses->meaning->name, cycles);
	else if (cycles > STALL_MOST)
		warn(comparison,
		     "%s%s over %s is %s stall cycles per miss, which is implausible: it is longer "
		     "than memory takes. One of the two counts something else.",
		     place, stall->meaning->name, misses->meaning->name,
		     number_format(round(cycles)).text);
	else
		warn(comparison,
		     "%s%s over %s is %.1f stall cycles per miss, which is implausible for misses "
		     "that are waited for: L2 takes about 10 or more. Either the event counts more "
		     "than one per line, or %s; `calibrate --event %s` on that machine tells "
		     "which.",
		     place, stall->meaning->name, misses->meaning->name, cycles,
		     miss == Q_L1I_MISS ? "the front end fetches ahead" : "the misses overlap",
		     misses->meaning->name);
}

static void check_stalls(struct comparison *comparison, const GPtrArray *totals, enum quantity miss,
                         unsigned columns)
{
	for_each_pointer (const struct total, stall, totals)
		for (guint k = 0; stalls_for(stall->meaning, miss) && k < totals->len; k++) {
			const struct total *misses = totals->pdata[k];
			const unsigned own = misses->meaning->columns;

			if (own && !(own & ~columns) && misses->value > 0 && stall->value > 0 &&
			    misses->meaning->kernel == stall->meaning->kernel)
				check_stall(comparison, stall, misses, miss);
		}
}

static void check_coverage(struct comparison *comparison)
{
	g_autoptr(GString) unknown = g_string_new(NULL);

	if (!comparison->simulated)
		return;
	for_each_pointer (const struct total, total, comparison->totals)
		if (!total->meaning->known && !total->meaning->software && unknown->len < 300)
			list_append(unknown, ", ", "%s", total->meaning->name);
	if (unknown->len)
		counts_note(
			comparison->counts,
			"Not paired, for want of a claim: %s. --arch says whose events they are, "
			"and --result what a run found them to count.",
			unknown->str);
	if (isnan(run_columns(comparison->simulated, COLUMN_I1MR)) &&
	    isnan(run_columns(comparison->simulated, COLUMNS_D1)))
		counts_note(
			comparison->counts,
			"%s has no misses, which is not 0 misses: record it with --cache-sim=yes.",
			comparison->simulated->file);
}

static void check_scope(struct comparison *comparison)
{
	const struct run *measured = comparison->measured, *simulated = comparison->simulated;

	if (simulated && measured && measured->system_wide)
		warn(comparison,
		     "perf counted whole processors, with all else that ran on them, so there is "
		     "no ratio to the one process that Valgrind ran; record without -a and -C.");
	else if (measured && measured->system_wide)
		counts_note(comparison->counts,
		            "%s covers whole processors, with all that ran on them.",
		            measured->file);
	if (simulated && simulated->part)
		warn(comparison,
		     "%s is only %s, and not the whole program; give all the files of that "
		     "process.",
		     simulated->file, simulated->part);
	if (simulated && measured && measured->part)
		warn(comparison, "%s covers only %s, and Valgrind the whole program.",
		     measured->file, measured->part);
}

static void check_gaps(struct comparison *comparison)
{
	guint told = 0;

	/* While a program is on one core type, the other's events have nothing to count. */
	for_each_pointer (const struct run, run, comparison->counts->runs)
		for_each_element (const struct count, count, run->counts)
			if (count->gaps && !isnan(count->value) &&
			    (run->system_wide || !meaning_core_type(count->event)) &&
			    told++ < WARNINGS_OF_A_KIND)
				warn(comparison,
				     "%s was not counted in %d of its rows in %s. Such an interval "
				     "is filled in at the rate of the others; a processor or "
				     "thread without any count is missing. Record fewer events at "
				     "once.",
				     count->event, count->gaps, run->file);
}

/* The one that each of these is among: a miss of one level has missed the level above. */
static enum quantity whole_of(enum quantity q)
{
	static const enum level above[] = {
		[LEVEL_L2] = LEVEL_L1, [LEVEL_LLC] = LEVEL_L2, [LEVEL_WALK] = LEVEL_TLB};
	const enum kind kind = quantity_kind(q);

	if (kind == KIND_MISS && above[quantity_level(q)])
		return quantity_at(q, above[quantity_level(q)]);
	if (kind == KIND_MISS && quantity_side(q) != SIDE_CODE)
		return quantity_of(LEVEL_CORE, KIND_ACCESS, quantity_side(q));
	if (q == Q_BRANCHES || kind == KIND_FP)
		return Q_INSTRUCTIONS;
	return kind == KIND_BRANCH || kind == KIND_MISPREDICT ? Q_BRANCHES : QUANTITY_NONE;
}

static bool is_among(enum quantity q, const struct meaning *whole)
{
	while ((q = whole_of(q)) != QUANTITY_NONE)
		if (meaning_sign(whole, q) > 0)
			return true;
	return false;
}

/* Whether the one counts a part of what the other does. If it may count more besides, says what. */
static bool is_part(const struct meaning *part, const struct meaning *whole, GString *besides)
{
	bool shared = false;

	if (part->claim.duration || whole->claim.duration || (part->kernel && !whole->kernel) ||
	    (part->user && !whole->user))
		return false;
	for_each_quantity (q) {
		if (meaning_sign(whole, q) < 0 ||
		    (meaning_sign(part, q) > 0 &&
		     (meaning_sign(whole, q) > 0 || part->claim.weights[q].lo > 1.15)))
			return false;
		shared |= meaning_sign(part, q) > 0 && is_among(q, whole);
	}
	for_each_quantity (q) {
		const char *name = cause_of_quantity(q);

		if (shared && name && part->claim.weights[q].hi > 0 && !is_among(q, whole) &&
		    !strstr(besides->str, name))
			list_append(besides, ", ", "%s", name);
	}
	return shared;
}

static void check_parts(struct comparison *comparison, const GPtrArray *totals, guint *told)
{
	g_autoptr(GPtrArray) claimed = g_ptr_array_new();

	for_each_pointer (struct total, total, totals)
		if (total->meaning->known && claimed->len < EVENTS_CHECKED)
			g_ptr_array_add(claimed, total);
	for (guint i = 0; i < claimed->len * claimed->len && *told < WARNINGS_OF_A_KIND; i++) {
		const struct total *part = claimed->pdata[i / claimed->len],
				   *whole = claimed->pdata[i % claimed->len];
		g_autoptr(GString) besides = g_string_new(NULL);

		/* Counters start a moment apart, and scaled counts are rougher. */
		if (part->value <=
		            (MIN(part->running, whole->running) < 98 ? 1.25 : 1.02) * whole->value +
		                    100 ||
		    !is_part(part->meaning, whole->meaning, besides))
			continue;

		g_autofree char *place = place_of(comparison, part);

		warn(comparison,
		     "%s%s (%s) exceeds %s (%s), of which it should be a part. %s%s%s; `calibrate "
		     "--event %s,%s` on that machine tells which.",
		     place, part->meaning->name, number_format(part->value).text,
		     whole->meaning->name, number_format(whole->value).text,
		     besides->len ? "Either the excess is what else its claim allows ("
		                  : "That is impossible: ",
		     besides->str,
		     besides->len ? "), or one of the two miscounts" : "one of the two miscounts",
		     part->meaning->name, whole->meaning->name);
		++*told;
	}
}

void comparison_check(struct comparison *comparison)
{
	guint told = 0;

	check_shares(comparison);
	check_core_types(comparison);
	check_gaps(comparison);
	check_scope(comparison);
	for_each_pointer (const struct recording, recording, comparison->recordings) {

		check_stalls(comparison, recording->totals, Q_L1I_MISS, COLUMN_I1MR);
		check_stalls(comparison, recording->totals, Q_L1D_LOAD_MISS, COLUMNS_D1);
		check_parts(comparison, recording->totals, &told);
	}
	check_coverage(comparison);
}
