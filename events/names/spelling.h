/* Reading an event as people type it, on one given processor. */
#pragma once

#include "events/names/vocabulary.h"

struct parser {
	struct vocabulary *vocabulary;
	struct catalog *home;  /* the core type that generic events are counted on */
	struct catalog *owner; /* whose bare names and raw codes they are */
	bool loose;            /* likwid's spellings too */

	/* After a failure, either the text is wrong on any processor... */
	GError *error;
	/* ...or this is the term that was not found, where it was sought, and perhaps why. */
	char *missing;
	struct catalog *searched;
	const char *problem;
};

/* One event, or a weighted sum. After NULL, the parser must be cleared. */
struct event *spelling_read(struct parser *, const char *text);
void parser_clear(struct parser *);
