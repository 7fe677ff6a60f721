/* This processor's caches and TLBs by the clock: the times that were taken, and what they show. */
#pragma once

#include "events/base/error.h"
#include "kernels/model/geometry.h"
#include "kernels/model/quantity.h"

#include <jansson.h>

/* Each draws its places uniformly at random, and each access waits for the one before. */
enum curve {
	CURVE_LOADS,      /* from adjacent lines, on huge pages if there are any */
	CURVE_LOAD_REACH, /* from a line of each small page of that very memory */
	CURVE_LOAD_PAGES, /* the same on memory that has small pages */
	CURVE_CALLS,      /* of adjacent lines of code */
	CURVE_CALL_PAGES, /* of a line of each small page */
	CURVES
};

static inline bool curve_is_of_pages(enum curve curve)
{
	return curve != CURVE_LOADS && curve != CURVE_CALLS;
}

static inline bool curve_is_of_code(enum curve curve)
{
	return curve == CURVE_CALLS || curve == CURVE_CALL_PAGES;
}

/* The time of one access at a size, which is in bytes, or in pages for a curve of pages. */
struct timed_size {
	double size, ns;
	double expected, observed; /* in a level's points: its misses for each access */
};

enum timed { TIMED_L1D, TIMED_L1I, TIMED_L2, TIMED_LLC, TIMED_DTLB, TIMED_STLB, TIMED_ITLB, TIMED };

struct timed_level {
	const char *name;  /* "l1d"; NULL if this level is not reported */
	const char *title; /* "L1D" */
	enum curve curve;
	enum quantity miss;
	double stated, measured; /* capacities; 0 if unknown, or if no step shows */
	double miss_ns;
	double error;   /* the most that observed and expected differ, from 1.5 to 4 capacities */
	GArray *points; /* struct timed_size; empty if no step shows */
	char *finding;  /* a sentence, if no step shows or the capacity is not the stated one */
};

struct timing {
	char *geometry; /* in the result, the name of the core type that was timed */
	struct geometry stated;
	char *stated_by;     /* the name of a profile or a file; NULL for this machine itself */
	uint64_t line, page; /* what the curves were laid out by */
	bool virtual;
	double cycle_ns;
	GArray *curves[CURVES];  /* struct timed_size, ascending */
	char *not_timed[CURVES]; /* why a curve is empty, or NULL */

	/* timing_fit() works these out from the rest. */
	struct timed_level levels[TIMED];
};

#define NOT_TIMED_EMULATED "this processor is emulated"

/* Then no time in the result is a chip's. The timing may be NULL. */
static inline bool timing_is_emulated(const struct timing *timing)
{
	return timing && g_strcmp0(timing->not_timed[CURVE_LOADS], NOT_TIMED_EMULATED) == 0;
}

#define for_each_level(level, timing)                                                              \
	for (const struct timed_level *level = (timing)->levels; level < (timing)->levels + TIMED; \
	     level++)                                                                              \
		if (level->name)

struct timing *timing_new(void);
void timing_free(struct timing *);
void timed_level_clear(struct timed_level *);

json_t *timing_to_json(const struct timing *);
/* Its levels are left to be fitted anew. An error starts with the place in the object. */
struct timing *timing_from_json(const json_t *, GError **);
