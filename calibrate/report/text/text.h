/* The report for people. */
#pragma once

#include "calibrate/report/describe.h"

/* The paths are those of its plots and its page. */
void text_print(const struct result *, const GPtrArray *paths, bool verbose);

/* The rest is for its sections. */

enum { SURVEY_EVENTS = 20 }; /* beyond so many, only those that need attention show evidence */

struct text_page {
	const struct result *result;
	bool verbose;
	guint measured;     /* events with readings */
	bool any_hardware;  /* one of those was counted on the processor */
	bool clock_leads;   /* the timing is its main result */
	bool one_point;     /* all points are the same, but for where they ran */
	groups_t stand_ins; /* events, by their stand-in */
};

/* The result must have a timing. */
void text_print_timing(const struct text_page *);
/* Untouched against copied memory, if the result has the points for it. */
void text_print_untouched(const struct text_page *);
void text_print_ending(const struct text_page *, const GPtrArray *paths);
