/* What `find`, `metric`, `list` and `doctor` print, as text or as JSON. */
#pragma once

#include "calibrate/analysis/metric/metric.h"
#include "calibrate/analysis/ranking.h"

/* The quantity is as it was typed. The text also names the events that are only claimed to count
 * it. */
void candidates_print(const struct result *, const struct range *wanted, const char *quantity,
                      bool json);
void metrics_print(const struct metrics *, bool json, bool verbose);
/* "events", "kernels", "points", "archs" or "quantities". Anything else, and NULL, is an error. */
bool list_print(const char *name, struct selection_request, bool json, GError **);
/* What can be measured here, and how to get the rest. */
bool doctor_print(const struct selection *, bool json, GError **);
