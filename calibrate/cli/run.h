/* What the commands that measure have in common. */
#pragma once

#include "calibrate/cli/options.h"
#include "calibrate/measure/measure.h"

struct measure_request options_measuring(const struct options *);
/* Shows the result, also of a run that failed half way, and gives the exit status. */
enum status measure_and_show(const struct selection *, struct measure_request,
                             const struct options *, GError **);
