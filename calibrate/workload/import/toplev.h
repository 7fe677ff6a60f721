/* The shares that pmu-tools' toplev prints, as text or with -x. */
#pragma once

#include "calibrate/workload/counts.h"
#include "calibrate/workload/import/share_list.h"

/* Set the lines of the shares, and the counts. */
struct toplev {
	struct share_list shares;
	struct counts *counts;
	bool seen; /* the file has shown itself to be toplev's */
};

/* Takes the current line if it is toplev's. */
bool toplev_line(struct toplev *, bool *taken, GError **);
/* Adds one run with all the shares, if there were any. */
void toplev_finish(struct toplev *);
