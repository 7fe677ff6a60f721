/* One file of a vendor's list: Intel's perfmon, Linux's pmu-events or Arm's data. */
#pragma once

#include "events/lists/list.h"

/* Adds the owner's core events. A file without any, such as one of metrics, is no error. */
bool list_read_json(struct list *, const char *path, GError **);
/* The JSON files in a folder, as sorted paths. */
GPtrArray *list_json_files(const char *folder);
