#include "calibrate/workload/compare/pairs.h"

#include "events/base/terminal.h"

enum { PAIRS_MAX = 200, RECORDINGS_MAX = 200 };

/* The first quantity that the event is for, or QUANTITY_NONE. */
static enum quantity subject_of(const struct meaning *meaning)
{
	for_each_quantity (q)
		if (meaning_sign(meaning, q) > 0)
			return q;
	return QUANTITY_NONE;
}

static enum level level_of(const struct meaning *meaning)
{
	return subject_of(meaning) == QUANTITY_NONE ? LEVEL_CORE
	                                            : quantity_level(subject_of(meaning));
}

/* Both are for one thing, though either may be for more; hits and misses are not. */
static bool are_alike(const struct meaning *a, const struct meaning *b)
{
	bool shared = false;

	if (!a->known || !b->known || a->claim.duration != b->claim.duration || a->user != b->user)
		return false;
	for_each_quantity (q) {
		const int x = meaning_sign(a, q), y = meaning_sign(b, q);

		if (x != y && (x < 0 || y < 0 || quantity_level(q) == LEVEL_CORE))
			return false;
		shared |= x > 0 && y > 0;
	}
	return shared;
}

/* Time differs between machines as a matter of course. */
static bool is_time(const struct meaning *meaning)
{
	return meaning->claim.duration == DURATION_CLOCK ||
	       (meaning->software && subject_of(meaning) == QUANTITY_NONE) ||
	       strcasestr(meaning->name, "clock");
}

/* Whether the one event is documented to count more of it than the other, or only may. */
static bool counts_more(const struct pair *pair, enum quantity q, bool surely)
{
	const struct range a = pair->a->meaning->claim.weights[q],
			   b = pair->b->meaning->claim.weights[q];

	return surely ? a.lo > b.hi + 0.05 : a.hi > fmax(b.lo, 0) + 0.05;
}

/* All the quantities of one cause make one sentence. A count of one of them settles it. */
static void blame_quantities(struct pair *pair, const char *name)
{
	const struct meaning *a = pair->a->meaning;
	const double gap = pair->a->value - pair->b->value;
	enum quantity first = QUANTITY_NONE;
	bool surely = false;

	for_each_quantity (q)
		if (g_strcmp0(cause_of_quantity(q), name) == 0 && counts_more(pair, q, surely) &&
		    !surely) {
			surely = counts_more(pair, q, true);
			first = surely || first == QUANTITY_NONE ? q : first;
		}
	if (first == QUANTITY_NONE)
		return;

	const struct total *witness = totals_find(pair->a->beside, first);
	const enum kind kind = quantity_kind(first);
	g_autofree char *what = kind == KIND_STREAM || kind == KIND_NEIGHBOUR
	                                ? g_strdup("lines that a prefetcher fetches")
	                        : kind == KIND_WRONG_PATH
	                                ? g_strdup("misses on mispredicted paths")
	                                : g_strconcat("each ", quantity_meaning(first), NULL);

	if (witness == pair->a || witness == pair->b)
		witness = NULL;
	if (witness && witness->value * fmax(a->claim.weights[first].hi, 1) < 0.05 * gap)
		return;
	if (witness)
		causes_add(pair->causes, name, surely || near(witness->value, gap),
		           "%s %s %s, and %s shows %s of those.", a->name,
		           surely ? "also counts" : "may also count", what, witness->meaning->name,
		           number_format(witness->value).text);
	else if (surely)
		causes_add(pair->causes, name, true, "By its %s, %s also counts %s.",
		           a->fitted ? "fit" : "documentation", a->name, what);
	else
		causes_add(pair->causes, name, false, "%s may also count %s%s.", a->name, what,
		           a == pair->b->meaning ? ", which differs from one processor to the next"
		                                 : "");
}

/* The stall cycles for each of these misses, in their own recording; NAN if it has none. */
static double stall_per_miss(const struct total *misses)
{
	if (level_of(misses->meaning) != LEVEL_L1 || misses->meaning->claim.duration)
		return NAN;
	for_each_pointer (const struct total, stall, misses->beside)
		if (stalls_for(stall->meaning, subject_of(misses->meaning)) && stall->value > 0)
			return stall->value / misses->value;
	return NAN;
}

static void blame_claims(struct pair *pair)
{
	static const char *const names[] = {"stores",      "code",         "loads",
	                                    "prefetching", "fetch-blocks", "secondary-misses",
	                                    "speculation", "write-backs",  "page-walks"};
	const struct meaning *a = pair->a->meaning;
	const enum quantity subject = subject_of(pair->b->meaning);
	const double stall = stall_per_miss(pair->a);

	if (stall < STALL_LEAST)
		causes_add(pair->causes, "multiple", true,
		           "%s has only %.1f stall cycles for each count, too few for a miss that "
		           "is waited for: it counts more than one a line, or misses that nothing "
		           "waits for.",
		           a->name, stall);
	if (subject != QUANTITY_NONE && !a->claim.duration && counts_more(pair, subject, true))
		causes_add(pair->causes, "multiple", true, "%s counts %.3g for each %s.", a->name,
		           a->claim.weights[subject].lo, quantity_meaning(subject));
	if (level_of(a) != LEVEL_CORE && !a->claim.duration)
		for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
			blame_quantities(pair, names[i]);
	blame_level(pair->causes, a);
}

/* The first recording's count of a quantity over the second's; NAN unless both have one. */
static double ratio_of(const struct pair *pair, enum quantity q)
{
	const struct total *a = totals_find(pair->a->beside, q),
			   *b = totals_find(pair->b->beside, q);

	return a && b && a != pair->a && b->value > 0 ? a->value / b->value : NAN;
}

static const struct cache *cache_of(const struct meaning *meaning)
{
	const struct geometry *geometry = meaning->arch ? &meaning->arch->geometry : NULL;
	const enum level level = level_of(meaning);

	if (!geometry)
		return NULL;
	if (level == LEVEL_L2 || level == LEVEL_LLC)
		return level == LEVEL_L2 ? &geometry->l2 : geometry_last_level(geometry);
	return quantity_side(subject_of(meaning)) == SIDE_CODE ? &geometry->l1i : &geometry->l1d;
}

static void blame_caches(struct pair *pair)
{
	const struct cache *a = cache_of(pair->a->meaning), *b = cache_of(pair->b->meaning);

	if (!a || !b)
		causes_add(pair->causes, "geometry", false,
		           "The machines' caches may differ; `calibrate compare --source sim "
		           "--arch A -- PROGRAM` for each tells how much that matters.");
	else if (a->size < b->size || a->ways < b->ways)
		causes_add(pair->causes, "geometry", a->size < b->size,
		           "That cache has %s in %u ways on %s, and %s in %u on %s; `calibrate "
		           "compare --source sim --arch A -- PROGRAM` for each tells how much that "
		           "matters.",
		           bytes_format(a->size).text, a->ways, pair->a->meaning->arch->name,
		           bytes_format(b->size).text, b->ways, pair->b->meaning->arch->name);
}

/* What can differ only from one run or machine to the next. */
static void blame_runs(struct pair *pair)
{
	const enum level level = level_of(pair->a->meaning);
	const enum quantity subject = subject_of(pair->a->meaning);
	const double work = ratio_of(pair, Q_INSTRUCTIONS), faults = ratio_of(pair, Q_PAGE_FAULTS);
	const bool of_cache = level == LEVEL_L1 || level == LEVEL_L2 || level == LEVEL_LLC;
	const bool of_code = subject != QUANTITY_NONE && quantity_side(subject) == SIDE_CODE;

	if (pair->a->run->system_wide && !pair->b->run->system_wide)
		causes_add(pair->causes, "whole-machine", true,
		           "%s covers whole processors, with all else that ran on them; record "
		           "without -a and -C.",
		           pair->a->run->file);
	if (pair->a->core_type && pair->b->core_type &&
	    !g_str_equal(pair->a->core_type, pair->b->core_type))
		causes_add(pair->causes, "core-type", true,
		           "One ran on %s and the other on %s, whose caches and events differ. Pin "
		           "the program with taskset.",
		           pair->a->core_type, pair->b->core_type);
	if (work > 1.1)
		causes_add(pair->causes, "other-work", true,
		           "That run had %.3g times the instructions.", work);
	if ((level > LEVEL_L1 || subject == Q_PAGE_FAULTS) && !(faults < 2))
		causes_add(pair->causes, "huge-pages", faults >= 4,
		           "%s may have had huge pages%s, which save faults, page walks and "
		           "conflicts; compare /sys/kernel/mm/transparent_hugepage/enabled.",
		           pair->b->run->file,
		           faults >= 4 ? ", as it took far fewer page faults" : "");
	if (of_cache)
		blame_caches(pair);
	else if (level != LEVEL_CORE)
		causes_add(pair->causes, "geometry", false,
		           "The machines' TLBs may differ in size.");
	if (of_cache && !of_code)
		blame_false_sharing(pair->causes, pair->a, pair->a->value - pair->b->value);
	if (subject != QUANTITY_NONE && quantity_kind(subject) == KIND_MISPREDICT)
		causes_add(pair->causes, "predictor", false,
		           "The machines' branch predictors may differ.");
	if (isnan(work))
		causes_add(pair->causes, "other-work", false,
		           "The runs may have done different work, with other input, libraries or "
		           "compilers%s.",
		           subject == Q_INSTRUCTIONS ? "" : "; record instructions too");
}

static void explain(struct pair *pair)
{
	const struct total *a = pair->a, *b = pair->b;
	const enum quantity subject = subject_of(a->meaning);
	const bool exact = subject != QUANTITY_NONE && quantity_family(subject) == FAMILY_RETIRED;

	/* A few counts come from starting and stopping the counters. */
	if (a->value <= (exact ? 1.02 : 1.25) * b->value + 10)
		return;
	if (b->value == 0 && a->value >= 100) {
		causes_add(pair->causes, "dead", true, "%s did not move at all.", b->meaning->name);
		return;
	}
	if (a->meaning->kernel && !b->meaning->kernel)
		blame_linux(pair->causes, a, b->meaning->name);
	blame_claims(pair);
	blame_multiplexing(pair->causes, b, b->value, a->value);
	blame_multiplexing(pair->causes, a, a->value, b->value);
	if (a->beside != b->beside)
		blame_runs(pair);
	if (!(a->meaning->fitted && b->meaning->fitted) && !a->meaning->software)
		causes_add(pair->causes, "miscount", false,
		           "One of the two may not count what its documentation says.");
}

/* As --event takes it. */
static char *event_word(const char *first, const char *second)
{
	g_autoptr(GString) list = g_string_new(first);

	if (second && !g_str_equal(first, second))
		list_append(list, ",", "%s", second);
	g_string_replace(list, "raw 0x", "r", 0);
	return shell_word(list->str);
}

static char *deciding_command(const struct pair *pair)
{
	const char *a = pair->a->meaning->name, *b = pair->b->meaning->name;
	const bool one_file = g_strcmp0(pair->a->run->file, pair->b->run->file) == 0;
	g_autofree char *first = event_word(a, one_file ? b : NULL), *second = event_word(b, NULL);

	if (one_file)
		return g_strdup_printf("calibrate --event %s", first);
	if (g_str_equal(a, b))
		return g_strdup_printf(
			"calibrate --event %s   # on each machine; then calibrate diff the results",
			first);
	return g_strdup_printf("calibrate --event %s   # and %s on the other machine; then "
	                       "calibrate diff the results",
	                       first, second);
}

static void pair_free(void *data)
{
	struct pair *pair = data;

	g_array_unref(pair->causes);
	g_free(pair->command);
	g_free(pair);
}

static void add_pair(GPtrArray *pairs, const struct total *one, const struct total *other)
{
	const bool swap = one->value < other->value;
	struct pair *pair = new_of(struct pair, .a = swap ? other : one, .b = swap ? one : other);

	pair->ratio = pair->b->value > 0 ? pair->a->value / pair->b->value : NAN;
	pair->causes = causes_new();
	pair->command = deciding_command(pair);
	explain(pair);
	g_ptr_array_add(pairs, pair);
}

/* Between two recordings, an event that both have is set against itself and no other. */
static void pair_up(GPtrArray *pairs, const GPtrArray *one, const GPtrArray *other)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

	for_each_pointer (struct total, b, other)
		g_hash_table_insert(by_name, (char *)b->meaning->name, b);
	for (guint i = 0; i < one->len && pairs->len <= PAIRS_MAX; i++) {
		const struct total *a = one->pdata[i];
		const struct total *same =
			one == other ? NULL : g_hash_table_lookup(by_name, a->meaning->name);

		if (is_time(a->meaning))
			continue;
		if (same)
			add_pair(pairs, a, same);
		for (guint k = one == other ? i + 1 : 0;
		     !same && a->meaning->known && k < other->len && pairs->len <= PAIRS_MAX; k++)
			if (are_alike(a->meaning, ((struct total *)other->pdata[k])->meaning))
				add_pair(pairs, a, other->pdata[k]);
	}
}

/* perf calls a run of whole processors by that, and not by its command. */
static bool are_of_one_work(const struct run *a, const struct run *b)
{
	return g_strcmp0(a->file, b->file) != 0 && g_strcmp0(a->part, b->part) == 0 &&
	       (a->system_wide || b->system_wide || same_command(a->command, b->command));
}

GPtrArray *pairs_new(const GPtrArray *recordings, struct counts *counts)
{
	GPtrArray *pairs = g_ptr_array_new_with_free_func(pair_free);
	const guint count = MIN(recordings->len, RECORDINGS_MAX);

	for (guint i = 0; i < count && pairs->len <= PAIRS_MAX; i++)
		for (guint k = i; k < count && pairs->len <= PAIRS_MAX; k++) {
			const struct recording *one = recordings->pdata[i],
					       *other = recordings->pdata[k];

			if (one == other || are_of_one_work(one->run, other->run))
				pair_up(pairs, one->totals, other->totals);
		}
	if (pairs->len > PAIRS_MAX || recordings->len > count)
		counts_note(counts,
		            "Measured counts are set against each other only up to the limit of %d "
		            "pairs and recordings; give fewer files or events.",
		            PAIRS_MAX);
	g_ptr_array_set_size(pairs, MIN(pairs->len, PAIRS_MAX));
	return pairs;
}
