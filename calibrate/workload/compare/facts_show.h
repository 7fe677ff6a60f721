/* What is impossible, and what `explain` knows of each event, as text and as JSON. */
#pragma once

#include "calibrate/workload/compare/comparison.h"

/* These come before all else. */
void facts_print_findings(const struct comparison *);
void facts_print_meanings(const struct comparison *);
/* Adds `impossible`, `errata` and `meanings`. */
void facts_add_json(const struct comparison *, json_t *object);
