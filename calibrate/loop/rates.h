/* What each event read in a unit of the user's loop, and what was to be expected. */
#pragma once

#include "calibrate/result/result.h"

enum agreement { AGREEMENT_NOT_ASKED, AGREES, DISAGREES, TOO_NOISY };

struct loop_rate {
	const struct result_event *event;
	bool read;
	double value;        /* for each unit, less the empty loop's */
	double empty_loop;   /* what was taken off */
	struct range spread; /* of the repeats, but for the highest and the lowest */
	bool has_expected, has_predicted;
	struct range expected;  /* by its claim */
	struct range predicted; /* by its measured weights, as far as the amounts are known */
	enum agreement agreement;
};

struct loop_beliefs {
	const struct claim *amounts; /* --expect, or NULL for what the simulator counted */
	bool named[QUANTITY_MAX];
	const struct result *weights; /* a judged result, or NULL */
};

/* A struct loop_rate for each of the result's events. */
GArray *loop_rates(const struct result *, const struct loop_beliefs *);
/* Why a processor may count otherwise than this event of the simulator; or NULL. */
const char *loop_doubt(const struct result_event *);
