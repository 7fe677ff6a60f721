/* The modifiers u, k and p: where an event is counted, and what that does to its claim. */
#pragma once

#include "events/event.h"

struct modes {
	bool user, kernel; /* with neither, the event's default holds */
	uint8_t precise;
	bool most_precise; /* perf's P */
};

#define NOT_SAMPLES "calibrate checks what an event counts, not where its samples land"

/* Adds letters such as "uk" or "upp"; false, and no change, if they are something else. */
bool modes_parse(const char *letters, struct modes *);
/* The name without the parts between colons that are modes, or likwid's choice of a counter. */
char *modes_take(const char *name, struct modes *);
/* Whether it is of AMD's IBS, Arm's SPE, or one of the events of `perf mem`. */
bool name_is_for_sampling(const char *name);
/* Sets them in the encoding, the name and the claim. */
bool modes_apply(const struct modes *, struct event *, GError **);
