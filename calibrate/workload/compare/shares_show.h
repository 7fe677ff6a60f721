/* The top-down shares of saved output, as text and as JSON. */
#pragma once

#include "calibrate/workload/counts.h"

#include <jansson.h>

void shares_print(const struct run *);
json_t *shares_to_json(const struct counts *);
