/* Why a counter and Cachegrind's model of it differ. */
#include "calibrate/workload/compare/comparison.h"
#include "calibrate/workload/show.h"
#include "events/base/terminal.h"

enum { SMALLEST_PAGE = 4096 };

/* The quantity of that kind in the cache that the row is about; for data, the loads'. */
static enum quantity quantity_for(const struct row *row, enum kind kind)
{
	return quantity_of(row->columns & COLUMNS_LL ? LEVEL_LLC : LEVEL_L1, kind,
	                   row->columns == COLUMN_I1MR ? SIDE_CODE : SIDE_LOAD);
}

static double faults(const struct comparison *comparison)
{
	const struct total *total = totals_find(comparison->totals, Q_PAGE_FAULTS);

	return total ? total->value : NAN;
}

static void blame_kernel(struct row *row)
{
	const struct total *total = row->totals[0];
	const double system = total->run->system_seconds,
		     share = 100 * system / (system + total->run->user_seconds);

	if (total->meaning->kernel)
		blame_linux(row->causes, total, "Cachegrind");
	else if (share >= 10 && system >= 0.02 && row->columns & COLUMNS_MISSES)
		causes_add(row->causes, "kernel", false,
		           "The kernel took %.0f%% of the time, and its work evicts the program's "
		           "lines.",
		           share);
}

static void blame_extras(struct row *row, const struct meaning *meaning)
{
	const double each = meaning->claim.weights[quantity_for(row, KIND_MISS)].lo;

	for_each_quantity (q) {
		const struct range weight = meaning->claim.weights[q];

		if (cause_of_quantity(q) && quantity_kind(q) != KIND_MISS &&
		    quantity_kind(q) != KIND_STREAM && q == quantity_for(row, quantity_kind(q)) &&
		    weight.hi >= 0.05)
			causes_add(row->causes, cause_of_quantity(q), weight.lo > 0, "%s each %s.",
			           meaning->fitted ? "Its fit shows that the event also counts"
			           : weight.lo > 0 ? "The event is documented to count"
			                           : "The event may also count",
			           quantity_meaning(q));
	}
	if (each > 1.15)
		causes_add(row->causes, "multiple", true,
		           "By its %s, the event counts %.3g a miss.",
		           meaning->fitted ? "fit" : "documentation", each);
}

/* Page walks read the caches too, and Cachegrind has no TLB. A count of walks settles it. */
static void blame_small_pages(const struct comparison *comparison, struct row *row)
{
	const struct total *walks = totals_find(comparison->totals, Q_STLB_LOAD_MISS);
	const double gap = row->measured - row->simulated;

	if (walks ? walks->value >= 0.05 * gap : row->columns & COLUMNS_LL)
		causes_add(row->causes, "huge-pages", walks && walks->value >= 0.25 * gap,
		           "Without huge pages, page walks miss too%s, and lines fall into sets by "
		           "physical address; Cachegrind has no pages. Try the program with huge "
		           "pages.",
		           walks ? ", and the walks here are many" : "");
}

static void explain_more_misses(const struct comparison *comparison, struct row *row)
{
	const struct meaning *meaning = row->totals[0]->meaning;
	const double with_stores = run_columns(comparison->simulated, COLUMNS_D1);
	const bool fits_stores = near(row->measured, with_stores);

	blame_extras(row, meaning);
	if (row->columns == COLUMN_D1MR && !meaning->fitted &&
	    with_stores > 1.15 * row->simulated && (fits_stores || !strchr(meaning->name, '.')))
		causes_add(
			row->causes, "stores", fits_stores,
			"An event that counts line fills, as L1-dcache-load-misses does on Intel, "
			"has the stores' misses too; with them Cachegrind has %s.",
			number_format(with_stores).text);
	if (row->columns != COLUMN_I1MR) {
		blame_false_sharing(row->causes, row->totals[0], row->measured - row->simulated);
		blame_small_pages(comparison, row);
	}
	if (!(row->columns & COLUMNS_LL)) {
		causes_add(row->causes, "replacement", false,
		           "A real cache is not exactly LRU, and a sibling thread may share it.");
		return;
	}
	blame_level(row->causes, meaning);
	causes_add(
		row->causes, "shared-cache", false,
		"Other cores share the real last level, and it places lines by physical address.");
}

/*
 * Memory that is read but never written is one page of zeros: it takes faults, but adds nothing to
 * the resident size. A fault that a write took comes with a write miss.
 */
static bool faults_on_zero_page(const struct comparison *comparison)
{
	const double pages = faults(comparison) - run_columns(comparison->simulated, COLUMN_D1MW);

	return pages * SMALLEST_PAGE > comparison->measured->resident_bytes + (2 << 20) &&
	       run_columns(comparison->simulated, COLUMN_DLMR) >= pages &&
	       !comparison->simulated->processes;
}

/* The huge zero page takes few faults. But what is resident and fits the cache misses only once. */
static bool misses_beyond_resident(const struct comparison *comparison)
{
	const double resident = comparison->measured->resident_bytes;
	const struct cache *last = &comparison->simulated->geometry.l3;

	return resident < 0.75 * (double)last->size && !comparison->simulated->processes &&
	       run_columns(comparison->simulated, COLUMN_DLMR) * last->line > 1.5 * resident;
}

static void blame_zero_page(const struct comparison *comparison, struct row *row)
{
	const double reads = run_columns(comparison->simulated, COLUMN_DLMR);
	const double writes = run_columns(comparison->simulated, COLUMN_DLMW);
	/* What is resident is the program's own. */
	const bool all_resident = comparison->measured->resident_bytes >=
	                          reads * comparison->simulated->geometry.l3.line;

	if (row->columns & (COLUMN_D1MR | COLUMN_DLMR) && !(writes > reads) && !all_resident)
		causes_add(
			row->causes, "zero-page", faults_on_zero_page(comparison),
			"Memory that is read but never written is all one physical page, the zero "
			"page, which stays in the cache; Cachegrind goes by virtual address.");
}

/* Worth saying without a counter too: it is what a processor would not show. */
static void note_zero_page(struct comparison *comparison)
{
	const struct bytes_text resident = bytes_about(comparison->measured->resident_bytes);

	if (faults_on_zero_page(comparison))
		counts_note(comparison->counts,
		            "The program took %s page faults, but never had more than %s resident. "
		            "That points to untouched memory on the zero page, where a processor "
		            "misses far less than the simulator does.",
		            number_format(faults(comparison)).text, resident.text);
	else if (misses_beyond_resident(comparison))
		counts_note(comparison->counts,
		            "The %s that the program had resident cannot explain its simulated "
		            "misses. It reads untouched memory on the zero page, or virtual "
		            "addresses that share a set (`calibrate sweep` tells which); a "
		            "processor may miss far less.",
		            resident.text);
}

/* A last level that has missed fewer lines than it holds has had little reason to evict one. */
static bool misses_are_compulsory(const struct run *simulated)
{
	const struct cache *last = &simulated->geometry.l3;

	return last->size &&
	       run_columns(simulated, COLUMNS_LL) * last->line <= 0.75 * (double)last->size;
}

/* The commonest surprise in a profile: misses that no larger cache removes. */
static void note_compulsory(struct comparison *comparison)
{
	const struct run *simulated = comparison->simulated;
	const double misses = run_columns(simulated, COLUMNS_LL);

	if (simulated->file && !simulated->part && misses >= 100 &&
	    misses_are_compulsory(simulated))
		counts_note(comparison->counts,
		            "The %s last-level misses in %s are %s of lines, which its %s cache "
		            "holds. Unless they crowd into a few sets, they are compulsory: first "
		            "touches, which no size of cache avoids. `calibrate sweep` tells.",
		            number_format(misses).text, simulated->file,
		            bytes_about(misses * simulated->geometry.l3.line).text,
		            bytes_format(simulated->geometry.l3.size).text);
}

static void explain_fewer_misses(const struct comparison *comparison, struct row *row)
{
	const struct meaning *meaning = row->totals[0]->meaning;
	const struct meanings *meanings = comparison->meanings;
	const bool compulsory = misses_are_compulsory(comparison->simulated);

	blame_zero_page(comparison, row);
	if (!meaning->fitted || meaning->claim.weights[quantity_for(row, KIND_STREAM)].lo < 0.85)
		causes_add(row->causes, "prefetching", meaning->fitted,
		           "%s lines that a prefetcher brought in time, and Cachegrind has no "
		           "prefetcher.",
		           meaning->fitted ? "Its fit shows that the event leaves out"
		                           : "The event may leave out");
	if (row->columns & COLUMNS_LL &&
	    (!meanings->arch_known || meanings->selection->geometry.l3.size))
		causes_add(row->causes, "middle-level", false,
		           "Cachegrind has no middle level: a real L2 keeps lines that L3 has "
		           "lost, or never held.");
	if (row->columns & COLUMNS_LL)
		causes_add(row->causes, "first-touch", compulsory,
		           "%sCachegrind starts cold, but the kernel has just written new pages "
		           "and input, and libraries may be cached already.",
		           compulsory ? "The simulated misses are compulsory, as their lines all "
		                        "fit the cache. "
		                      : "");
	else
		causes_add(
			row->causes, "replacement", false,
			"A real cache is not exactly LRU, and keeps a part of what overflows it.");
}

static void blame_geometry(const struct comparison *comparison, struct row *row)
{
	const uint64_t size =
		columns_cache(row->columns, &comparison->meanings->selection->geometry)->size;
	const uint64_t simulated =
		columns_cache(row->columns, &comparison->simulated->geometry)->size;

	if (comparison->meanings->arch_known && size && simulated &&
	    !near((double)size, (double)simulated) &&
	    (simulated > size) == (row->measured > row->simulated))
		causes_add(row->causes, "geometry", true,
		           "The simulated cache has %s, but that of %s has %s.",
		           bytes_format(simulated).text, comparison->meanings->selection->arch_name,
		           bytes_format(size).text);
}

static void explain_retired(const struct run *simulated, struct row *row, bool more)
{
	/* Each round of a string instruction touches memory, and so does any library's code. */
	const bool few_accesses = run_columns(simulated, COLUMN_DR | COLUMN_DW) <
	                          0.05 * fabs(row->measured - row->simulated);
	/* We turn it off in our own runs. */
	const bool chased = simulated->file &&
	                    (row->columns == COLUMN_IR ? !more : more && row->columns & COLUMN_BC);

	if (row->columns & COLUMN_BCM)
		causes_add(row->causes, "predictor", !more,
		           "Cachegrind's predictor is a simple one, not this processor's.");
	else if (more && row->columns == (COLUMN_BC | COLUMN_BI))
		causes_add(row->causes, "uncounted-branches", true,
		           "Cachegrind counts neither direct jumps and calls nor returns.");
	else if (row->columns & (COLUMN_DR | COLUMN_DW))
		causes_add(row->causes, "accesses", false,
		           "Valgrind drops a load whose value is unused, and counts an instruction "
		           "that reads and writes one place as only one of the two.");
	if (chased)
		causes_add(row->causes, "branch-chasing", few_accesses && !more,
		           "Valgrind chases branches: it joins two of them into one, and counts "
		           "the instructions between them even when they are skipped. Record again "
		           "with --vex-guest-chase=no.");
	if (!more && !(row->columns & COLUMN_BCM) && !few_accesses)
		causes_add(row->causes, "rep-strings", false,
		           "Valgrind counts each round of a repeated string instruction.");
	if (row->columns & COLUMN_IR && (more || !few_accesses))
		causes_add(row->causes, "other-code", false,
		           "Under Valgrind the loader has more to do, and libraries may choose "
		           "other routines for its processor.");
}

static void explain(const struct comparison *comparison, struct row *row)
{
	const double ratio = row->measured / row->simulated;
	const double close = row->columns & (COLUMNS_MISSES | COLUMN_BCM) ? 1.25 : 1.02;

	if (row->unlike || !(ratio > close || ratio < 1 / close))
		return;
	if (row->measured == 0 && row->simulated >= 100) {
		causes_add(row->causes, "dead", true,
		           "The event did not move at all; `calibrate --event %s` on that machine "
		           "tells whether it is dead.",
		           row->totals[0]->meaning->name);
		return;
	}
	if (ratio < 1 && comparison->measured->part)
		causes_add(row->causes, "part", true, "The counter covers only %s.",
		           comparison->measured->part);
	blame_multiplexing(row->causes, row->totals[0], row->measured, row->simulated);
	if (row->columns & COLUMNS_MISSES && row->totals[0]->core_type &&
	    row->totals[0]->running >= 98)
		causes_add(row->causes, "core-type",
		           g_str_equal(row->totals[0]->core_type, "cpu_atom"),
		           "It ran mostly on %s, and Cachegrind may have had the other core type's "
		           "caches. Pin both runs with taskset.",
		           row->totals[0]->core_type);
	if (ratio > 1)
		blame_kernel(row);
	if (ratio > 1 && comparison->simulated->file && row->columns & COLUMN_IR)
		causes_add(row->causes, "children", false,
		           "perf counts the program's children, and a profile is of one process.");
	if (!(row->columns & COLUMNS_MISSES)) {
		explain_retired(comparison->simulated, row, ratio > 1);
		return;
	}
	blame_geometry(comparison, row);
	if (ratio > 1)
		explain_more_misses(comparison, row);
	else
		explain_fewer_misses(comparison, row);
}

void comparison_explain(struct comparison *comparison)
{
	if (comparison->simulated)
		note_compulsory(comparison);
	if (!comparison->measured || !comparison->simulated)
		return;
	for_each_element (struct row, row, comparison->rows)
		explain(comparison, row);
	note_zero_page(comparison);
}
