/* Counts that cannot all be right, or that only look so. */
#pragma once

#include "calibrate/workload/audit/finding.h"

/* The struct count are of the present run, and of one core type. */
void check_laws(struct audit *, const GPtrArray *counts);
