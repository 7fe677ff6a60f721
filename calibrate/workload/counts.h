/* What the counters and the simulator counted for whole programs, live or in saved output. */
#pragma once

#include "calibrate/workload/functions.h"
#include "calibrate/workload/shares.h"
#include "events/base/error.h"
#include "events/base/text.h"
#include "events/sim/dump.h"

#include <math.h>

/* Each is looked up in the profiles. A whole PMU has about a thousand. */
enum { EVENTS_MAX = 5000 };

/* Names that many counts or runs share are interned, and so never freed. */
struct count {
	const char *event;   /* as the file spells it */
	const char *unit;    /* such as "msec"; NULL for a plain count */
	double value;        /* NAN where nothing was counted */
	double running;      /* the percentage of the time that it was on a counter */
	const char *missing; /* why there is no value, or NULL */
	/*
	 * On a hybrid processor: what this core type's share weighs, and the
	 * count before scaling.
	 */
	double weight, unscaled;
	double enabled; /* nanoseconds, if the file shows them well enough; else 0 */
	int gaps;       /* intervals or places in which it was off the counters throughout */
};

/* One run of a program, under the counters or under the simulator. */
struct run {
	bool simulated;
	bool on_model;         /* under the counters of a machine that is itself simulated */
	const char *file;      /* NULL for a live run */
	const char *command;   /* NULL if not known */
	GArray *counts;        /* may be empty, if it has breakdowns */
	GPtrArray *breakdowns; /* struct breakdown, in the order of the file */
	struct functions
		*functions; /* of a live simulation, if they add up to its counts; or NULL */
	bool system_wide;
	bool pieced;    /* its events were counted in several runs of the program */
	bool user_mode; /* its tool counts there unless asked, as likwid and PAPI do */
	char *part; /* "region solve" or the like, if it is not of the whole program; else NULL */
	double processors; /* how many were busy on average; NAN if not known */
	struct dumps {
		unsigned pid, last; /* the part that ended the process, or 0 */
		GArray *seen;       /* guint pairs of part and thread, or NULL */
	} dumps;                    /* Callgrind's, which may be in a file each */
	int processes;              /* of a live simulation that forked or exec'ed; else 0 */
	double user_seconds, system_seconds; /* NAN if not known */
	double resident_bytes;               /* the peak of the largest process; NAN if not known */
	double huge_bytes; /* of a live run: the most that a process had in huge pages at its end */
	struct geometry
		geometry; /* what was simulated, with the last level as l3; 0 if not known */
};

struct counts {
	GPtrArray *runs;
	GPtrArray *notes; /* sentences */
};

struct counts *counts_new(void);
void counts_free(struct counts *);
void counts_note(struct counts *, const char *format, ...) G_GNUC_PRINTF(2, 3);
struct run *counts_add_run(struct counts *, bool simulated, const char *file, const char *command);

/* The new count ran all the time. It moves when another is added. */
struct count *run_add(struct run *, const char *event, double value);
/* Adds to the count of that name, which is new if need be. NAN adds nothing. */
void run_sum(struct run *, const char *event, double value);
struct count *run_find(const struct run *, const char *event);

/* Adds the counts that a dump has just given. */
void run_add_dump(struct run *, const struct dump *);

static inline struct count *run_count(const struct run *run, guint index)
{
	return &g_array_index(run->counts, struct count, index);
}

/* The sum of those columns in a simulated run; NAN if there is no run, or one of them was not
 * simulated. */
double run_columns(const struct run *, unsigned columns);
