/* The tables of events that likwid-perfctr and likwid-mpirun print, drawn or as CSV. */
#pragma once

#include "calibrate/workload/counts.h"
#include "events/base/lines.h"

/* Set the first two; the rest starts as zeros. */
struct likwid {
	const struct lines *lines;
	struct counts *counts;
	struct likwid_table {
		struct run *run; /* NULL outside a table that is read */
		const char *separator;
		guint cells, first, last; /* in all, and those that hold counts */
		guint rules;              /* the lines of dashes since the heading */
	} table;
	const char *region;
	guint group;
	bool summed;        /* a table of threads was read, which the one of sums only repeats */
	struct run *before; /* the last table's */
};

/* Whether the current line is for likwid_line(). A title is, and a table of events. */
bool likwid_wants(const struct likwid *);
/* Each table of events becomes a run. */
bool likwid_line(struct likwid *, GError **);
