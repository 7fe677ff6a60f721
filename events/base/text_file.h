/* A user's text file, as UTF-8 whether it was saved with a byte-order mark or as UTF-16. */
#pragma once

#include "events/base/error.h"

#include <gio/gio.h>

/*
 * All of it, with a NUL after it; free with g_free(). Line ends and invalid UTF-8 are left as
 * they are. The limit is in bytes, and length may be NULL. Errors name the file.
 */
char *text_file_read(const char *path, size_t limit, size_t *length, GError **);

/* The same in pieces, for a file that is too large to hold. The path must outlive it. */
struct text_file {
	const char *path;
	size_t limit, taken;
	GInputStream *stream;
};

bool text_file_open(struct text_file *, const char *path, size_t limit, GError **);
/* Fills the buffer; fewer bytes than its size mean the end of the file, and -1 an error. */
gssize text_file_next(struct text_file *, char *buffer, size_t size, GError **);
void text_file_close(struct text_file *);

/* The names in a folder, sorted; none if there is no such folder. */
GPtrArray *folder_names(const char *path);
