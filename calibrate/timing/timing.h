/*
 * Misses by the clock. Draw uniformly at random from F lines through a cache that holds C, and a
 * share 1 - C/F misses, whatever the policy and the prefetchers. If each access waits for the last,
 *
 *     time = hit + the sum over the levels of (1 - C/F) * cost
 *
 * so times at a range of sizes give each level's capacity and cost, and then its misses.
 */
#pragma once

#include "calibrate/host/host.h"
#include "calibrate/result/result.h"

/* The largest footprint. Time and memory go mostly to the last level. */
enum {
	REACH_CORE = 16 << 20, /* shows L1, L2 and the first TLBs */
	REACH_RUN = 192 << 20,
	REACH_ALL = 1 << 30,
};

/* No L3 takes this much longer than L2. */
#define MEMORY_MISS_NS 55

/* curves.c: times the core, to which the thread must be pinned, and fits its levels. */
struct timing *timing_take(const struct core_type *, uint64_t reach);

/* levels.c: finds the levels in its curves, and holds them against what is stated. */
void timing_fit(struct timing *);
/* "11M" or "96 entries". Free with g_free(). */
char *timing_size(const struct timed_level *, double size);
/* Its capacity in the same way, to the two digits that the clock is good for. */
char *timing_measured(const struct timed_level *);

/*
 * guest.c: a hypervisor may make up the cache sizes that it reports. Where they differ from the
 * profile's, or there is none, the clock decides. It also gives the sizes that Linux does not
 * describe.
 */
bool timing_must_decide(const struct core_type *);
/* Sets the core's geometry. Gives a sentence, to be freed, if the reported sizes are not used. */
char *timing_decide(const struct timing *, struct core_type *);
