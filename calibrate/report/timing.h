/* What the text, the plots and the page say of the clock's findings. */
#pragma once

#include "calibrate/report/describe.h"

enum { TIMING_COLUMNS = 9 };

/* Levels are chosen by a bit for each enum timed. */
enum { ALL_LEVELS = (1 << TIMED) - 1 };
#define level_bit(timing, level) (1U << ((level) - (timing)->levels))

/* A heading that names the witness: the clock, on this processor or on a simulated machine. */
const char *timing_heading(const struct result *);
/* What expected and observed mean there. */
extern const char timing_method[];
/* GStrv of TIMING_COLUMNS cells: the headings, then a row for each level that shows a step. */
GPtrArray *timing_rows(const struct timing *, unsigned levels);
/* Sentences on the levels that show no step, or not the stated capacity. */
GPtrArray *timing_findings(const struct timing *, unsigned levels);
/* Whether few events or none were counted, so that the clock is the run's main result. */
bool timing_leads(const struct result *);

/* The level's point that is nearest to so many times its capacity. */
const struct timed_size *level_point(const struct timed_level *, double capacities);
/* Whether the event is said to count that, or without a claim was found to. */
bool event_counts(const struct result_event *, enum quantity);
/* Adds remarks that set a stall event's cycles for each miss beside the cost by the clock. */
void timing_remark_on_stall(const struct result *, struct result_event *);
