/* Counts that are wrong in themselves: wrapped round, dead or nearly so. */
#pragma once

#include "calibrate/workload/audit/finding.h"

void check_wrapped(struct audit *);
void check_dead(struct audit *);
