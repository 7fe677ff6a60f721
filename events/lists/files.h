/* --events-file: finding a processor's list in a file, a folder or a vendor's whole repository. */
#pragma once

#include "events/lists/list.h"

/* Its events, or NULL. Sets *anonymous as in struct list. */
GPtrArray *list_from_files(const char *path, const struct list_owner *, bool *anonymous, GError **);
