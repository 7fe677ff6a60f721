/* Printing. Names come from files and command lines, so control characters never pass. */
#pragma once

#include "events/base/error.h"
#include "events/base/text.h"

#include <jansson.h>

enum { PAGE_WIDTH = 100 };

/* To standard output. Only the format's own and its arguments' newlines are kept. */
void print(const char *format, ...) G_GNUC_PRINTF(1, 2);
/*
 * A paragraph and a newline, broken at spaces to fit the page. The cursor is at the given column,
 * and further lines start at the indent.
 */
void print_wrapped(int column, int indent, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The same from the start of a line, with further lines two columns deeper than the first. */
void print_indented(int indent, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The lines that the function prints by these. Nothing is printed. */
int print_count_lines(void (*printer)(const void *), const void *data);
/* The columns that it takes on a terminal. */
int text_width(const char *);
/* One line to standard error, after "calibrate: ". */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints the value as --json does, and releases it. */
void print_json(json_t *);
/* Flushes standard output; false if anything that was printed could not be written. */
bool print_finish(GError **);

/* The text as valid UTF-8 on one line, without control characters. Free with g_free(). */
char *text_printable(const char *);
/* The word as a shell reads it back, in quotes only if it needs them. Free with g_free(). */
char *shell_word(const char *);

struct number_text {
	char text[32];
};
/* A count for people: "8,190", or "0.75" if it is small and not whole. */
struct number_text number_format(double);
