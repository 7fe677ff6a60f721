/* The vendor's list that is compiled into the installed perf. */
#pragma once

#include "events/lists/list.h"

/* Its events; none if there is no perf, or it does not know the processor. */
GPtrArray *list_from_perf(const struct list_owner *);
