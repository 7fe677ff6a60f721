/* One line of what `perf stat` prints, in its text, -x and -j forms. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum perf_form { FORM_TEXT, FORM_SEPARATED, FORM_JSON };

/* Fields are as printed, and NULL where absent. */
struct perf_line {
	enum perf_form form;
	char *time;  /* the end of an interval, with -I */
	char *place; /* a processor, core, socket or thread, with -A and --per-core and the like */
	bool of_thread; /* the place is one; any other is some whole processors */
	char *value, *unit;
	char *event;          /* NULL in a line of text that only carries on the one before */
	char *runtime;        /* nanoseconds on a counter */
	char *running;        /* the same as a percentage */
	unsigned long number; /* of the line; for the caller to set */
};

/* False if it has the shape of no count. */
bool perf_line_parse(const char *text, struct perf_line *);
void perf_line_clear(struct perf_line *);
/* Of a line that did not parse: whether it was a count's, which must not be passed over. */
bool perf_line_is_damaged(const char *text, bool under_heading, bool beside_count);

/* Whether the name is shaped like an event's, and not like a word of a program's own output. */
bool perf_line_names_event(const struct perf_line *);
