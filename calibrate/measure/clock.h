/* What a run learns from the clock, beside what it counts. */
#pragma once

#include "calibrate/measure/run.h"

/* Before a core's points are laid out: times it if the report or a guest's geometry needs that. */
bool clock_time_core(struct run *, struct core_type *, GError **);
/* Once the run is planned: what is still to be timed, where nothing counts on the processor. */
bool clock_add_timing(struct run *, GError **);
