/* A profile's events: gathered from its includes, completed by the shared claims, and checked. */
#pragma once

#include "events/profile/claim.h"

#include <stdint.h>

enum { PLAIN_NAME_MAX = 200 };

/* It lives as long as the program, and so do its texts. */
struct arch_event {
	const char *name; /* as libpfm4 spells it, without the PMU: "L1I:MISSES" */
	bool has_code;    /* the profile carries the encoding, for a libpfm4 that lacks it */
	uint64_t config, config1;
	bool precise; /* it counts only with precise_ip set */
	bool alone;   /* no other general counter may count beside it */
	struct claim claim;
	const char *meaning;          /* what the document says, in our words */
	const char *document, *entry; /* where it says so */
	char **errata;                /* "ID: one sentence" each; ends in NULL. May be NULL. */
};

/* The struct arch_event of a file and its includes, or NULL. The file's own keys are checked. */
GPtrArray *arch_file_events(const json_t *file, GError **);
/* Adds the errata of a checked file and its includes that name the code, as in struct arch_event.
 */
void arch_file_errata(const json_t *file, uint64_t config, GPtrArray *lines);
/* It must survive --event, which splits at commas, and take the PMU as a prefix. */
bool event_name_is_plain(const char *name);
/* False unless it is a text such as "0x280". */
bool code_from_json(const json_t *, uint64_t *code);
