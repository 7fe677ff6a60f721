/* The top-down metrics of `perf stat`: beside or below its counts, or in a table of their own. */
#pragma once

#include "calibrate/workload/counts.h"
#include "calibrate/workload/import/perf_line.h"
#include "events/base/lines.h"

struct perf_metrics;

struct perf_metrics *perf_metrics_new(struct lines *);
/* Reads the metric of the current line, which has those fields. */
bool perf_metrics_row(struct perf_metrics *, const struct perf_line *, GError **);
/* Whether the last such line was of the default metrics, whose counts perf does not print. */
bool perf_metrics_stand_alone(const struct perf_metrics *);
/* Takes the current line if it is of the table of --topdown or --metric-only. */
bool perf_metrics_table(struct perf_metrics *, bool *taken, GError **);
/*
 * Ends a block, and gives its breakdowns. Rows of a table that could not be read get a note, or an
 * error if the block has nothing else.
 */
GPtrArray *perf_metrics_take(struct perf_metrics *, struct counts *, bool has_counts, GError **);
void perf_metrics_free(struct perf_metrics *);
