/*
 * A file or a child's output, a line at a time. Unlike GLib's readers, this needs constant memory
 * whatever the file holds, and tells a last line that was cut short from a whole one.
 */
#pragma once

#include "events/base/text.h"
#include "events/base/text_file.h"

struct lines {
	struct text_file file;
	char *text;    /* the current line, without its end; only the start of a very long one */
	size_t length; /* of the text */
	unsigned long number;
	bool ended;    /* it had a line end, so nothing was cut from it */
	GError *error; /* why there are no more lines, if the file did not just end */

	int fd; /* in place of the file; else -1 */
	char *buffer;
	size_t at, filled;
	bool after_return;
};

/* Close it even if this fails. */
bool lines_open(struct lines *, const char *path, GError **);
/* Takes over a descriptor that does not block. A line is held back until its end has come. */
void lines_follow(struct lines *, int fd);
/* Some kilobytes of what is next. Free with g_free(). */
char *lines_peek(struct lines *);
/* False after the last line, whose number then stays. */
bool lines_next(struct lines *);
/* Takes out of the current line what terminals and web pages add to saved output. */
void lines_tidy(struct lines *);
void lines_close(struct lines *);

/* Sets an error that names the file and the current line, and is false. */
bool lines_fail(const struct lines *, GError **, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool lines_cut_short(const struct lines *, GError **);

/* Matches bytes against a pattern that is compiled on first use. NULL if it does not match. */
#define MATCH(pattern, text)                                                                       \
	({                                                                                         \
		static GRegex *compiled_;                                                          \
		pattern_match(&compiled_, pattern, text);                                          \
	})
#define MATCHES(pattern, text)                                                                     \
	({                                                                                         \
		g_autoptr(GMatchInfo) match_ = MATCH(pattern, text);                               \
		match_ != NULL;                                                                    \
	})
GMatchInfo *pattern_match(GRegex **compiled, const char *pattern, const char *text);
/* A named group's text, or NULL if it is absent or empty. Free with g_free(). */
char *pattern_group(const GMatchInfo *, const char *name);
/* The same interned, for a name of which there are few. The match may be NULL. */
const char *pattern_name(const GMatchInfo *, const char *name);
/* The same as a whole number, or 0. */
guint64 pattern_number(const GMatchInfo *, const char *name);
