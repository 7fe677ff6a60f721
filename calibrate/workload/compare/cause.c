#include "calibrate/workload/compare/cause.h"

#include "events/base/terminal.h"

static void cause_clear(void *cause)
{
	g_free(((struct cause *)cause)->text);
}

GArray *causes_new(void)
{
	GArray *causes = g_array_new(false, false, sizeof(struct cause));

	g_array_set_clear_func(causes, cause_clear);
	return causes;
}

void causes_add(GArray *causes, const char *name, bool supported, const char *format, ...)
{
	const struct cause cause = {name, supported, FORMATTED(format)};
	guint place = supported ? 0 : causes->len;

	while (place < causes->len && g_array_index(causes, struct cause, place).supported)
		place++;
	g_array_insert_val(causes, place, cause);
}

const char *cause_of_quantity(enum quantity q)
{
	const enum side side = quantity_side(q);

	switch (quantity_kind(q)) {
	case KIND_MISS:
		return quantity_level(q) == LEVEL_WALK ? "page-walks"
		       : side == SIDE_CODE             ? "code"
		       : side == SIDE_STORE            ? "stores"
		                                       : "loads";
	case KIND_SECONDARY:
		return side == SIDE_CODE ? "fetch-blocks" : "secondary-misses";
	case KIND_STREAM:
	case KIND_NEIGHBOUR:
		return "prefetching";
	case KIND_WRONG_PATH:
		return "speculation";
	case KIND_WRITEBACK:
		return "write-backs";
	default:
		return NULL;
	}
}

void blame_linux(GArray *causes, const struct total *higher, const char *other)
{
	const double system = higher->run->system_seconds, all = system + higher->run->user_seconds;

	/* Linux divides the time by sampling at its ticks, which a short run has too few of. */
	if (system >= 0.1 * all && system >= 0.02)
		causes_add(causes, "kernel", true,
		           "%s counts in kernel mode too, where %.0f%% of the time went, and %s "
		           "sees none of that; record it with :u.",
		           higher->meaning->name, 100 * system / all, other);
	else if (!(all >= 0.5 && system < 0.002 * all))
		causes_add(causes, "kernel", false,
		           "%s counts in kernel mode too, and %s does not; record it with :u.",
		           higher->meaning->name, other);
}

void blame_multiplexing(GArray *causes, const struct total *total, double count, double other_count)
{
	const char *name = total->meaning->name;
	const bool short_by_its_share = count < other_count && total->running < 90 &&
	                                near(count * 100 / total->running, other_count);

	if (total->running < 98 && total->core_type)
		causes_add(causes, "core-type", short_by_its_share,
		           "%s counted on %s for %.3g%% of the time; the rest may have run on the "
		           "other core type. Pin the program with taskset.",
		           name, total->core_type, total->running);
	if (short_by_its_share)
		causes_add(causes, "unscaled", true,
		           "%s was on a counter for %.3g%% of the time, and is short by just that "
		           "share: it was left unscaled, as by `perf stat --no-scale`. Scaled, it "
		           "is %s.",
		           name, total->running,
		           number_format(round(count * 100 / total->running)).text);
	else if (total->running < 98)
		causes_add(causes, "scaled", false,
		           "perf counted %s for %.3g%% of the time, and guessed the rest.", name,
		           total->running);
	else if (count < other_count && total->run->user_mode)
		causes_add(causes, "unscaled",
		           total->run->part && strstr(total->run->part, "turns"),
		           "If %s took turns on a counter, its count may have been left unscaled; "
		           "record it alone.",
		           name);
}

void blame_false_sharing(GArray *causes, const struct total *higher, double gap)
{
	const struct total *shared = totals_find(higher->beside, Q_SHARED_MISS);
	const double processors = higher->run->processors;

	if (shared && shared->value >= 0.25 * gap)
		causes_add(causes, "false-sharing", true,
		           "%s shows %s loads of lines that another core had modified: threads "
		           "share lines, perhaps falsely. `perf c2c` finds them.",
		           shared->meaning->name, number_format(shared->value).text);
	else if (!shared && processors > 1.2)
		causes_add(causes, "false-sharing", false,
		           "%.1f processors were busy, and threads that write to one line take it "
		           "from each other, even if they share no variable. `perf c2c` tells.",
		           processors);
	else if (!shared && !(processors <= 1.05))
		causes_add(causes, "false-sharing", false,
		           "If it has threads, those that write to one line take it from each "
		           "other, even if they share no variable. `perf c2c` tells.");
}

void blame_level(GArray *causes, const struct meaning *higher)
{
	if (higher->may_be_l2)
		causes_add(causes, "wrong-level", false,
		           "On AMD's Zen, cache-misses counts misses of L2.");
}

bool stalls_for(const struct meaning *meaning, enum quantity miss)
{
	g_autofree char *name = g_ascii_strdown(meaning->name, -1);

	if (meaning->claim.duration == DURATION_STALL && meaning_requires(meaning, miss))
		return true;
	/* An event without a claim may still say in its name what it waits for. */
	if (!strstr(name, "stall") || strstr(name, "tag"))
		return false;
	return miss == Q_L1I_MISS ? strstr(name, "l1i") || strstr(name, "icache")
	                          : strstr(name, "l1d") != NULL;
}
