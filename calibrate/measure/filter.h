/* A guest's host may let only some events count, and drop the others without any error. */
#pragma once

#include "calibrate/host/host.h"

/* Of the events that were tried on a loop where they must count, those that read nothing. */
struct filter {
	guint tried, dead;
};

/* Tries those of the struct event that have a claim. The thread must be pinned to the core. */
struct filter filter_find(const GPtrArray *events, const struct core_type *);
