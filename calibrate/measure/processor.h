/* Reading points on the processor, pass after pass, until each event has had its counters. */
#pragma once

#include "calibrate/measure/run.h"

/* Reads every point that the batch wants. */
bool processor_read(struct run *, struct site *, struct batch, GError **);
