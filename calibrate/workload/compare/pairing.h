/* Two measured counts that a reader would expect to agree, and why they do not. */
#pragma once

#include "calibrate/workload/compare/causes.h"

struct pair {
	const struct total *a, *b; /* a is the higher */
	double ratio;              /* a over b; NAN if b is 0 */
	GArray *causes;            /* none if they agree */
	char *command;             /* that decides, on the machine or on each of the two */
};

/* Within each recording, and between those of one command. It notes if there are too many. */
GPtrArray *pairs_new(const GPtrArray *recordings, struct counts *);
