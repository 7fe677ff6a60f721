#include "calibrate/workload/shares.h"

#include "events/base/each.h"

static void breakdown_free(void *data)
{
	struct breakdown *breakdown = data;

	g_free(breakdown->time);
	g_free(breakdown->place);
	g_array_unref(breakdown->shares);
	g_free(breakdown);
}

GPtrArray *breakdowns_new(void)
{
	return g_ptr_array_new_with_free_func(breakdown_free);
}

double breakdown_sum(const struct breakdown *breakdown, bool *complete)
{
	bool seen[SHARE_SMT_CONTENTION + 1] = {[SHARE_SMT_CONTENTION] = !breakdown->needs_smt};
	double sum = 0;

	for_each_element (const struct slot_share, share, breakdown->shares) {
		seen[share->claim] = true;
		sum += share->claim >= SHARE_RETIRING ? share->percent : 0;
	}
	*complete = true;
	for (enum share_claim claim = SHARE_RETIRING; claim <= SHARE_SMT_CONTENTION; claim++)
		*complete &= seen[claim];
	return sum;
}
