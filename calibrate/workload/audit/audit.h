/* Counts that no program could have given, and what is known against their events. */
#pragma once

#include "calibrate/workload/audit/finding.h"

/* A struct impossibility for each. What is odd but can be right is added to the warnings. */
GPtrArray *audit_counts(struct counts *, struct meanings *, GPtrArray *warnings);
