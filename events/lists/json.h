/* One file of a vendor's list: Intel's perfmon, Linux's pmu-events or Arm's data. */
#pragma once

#include "events/lists/list.h"

/* Adds the owner's core events. A file without any, such as one of metrics, is no error. */
bool list_read_json(struct list *, const char *path, const struct list_owner *, GError **);
/* Sets the error for a list that is another processor's, and is false. */
bool list_refuse(const char *path, const char *whose, const struct list_owner *, GError **);
/* The JSON files in a folder, as sorted paths. */
GPtrArray *list_json_files(const char *folder);
