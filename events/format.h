/* The terms of "cpu/event=0x80,umask=0x2/", and the bits that each one sets. */
#pragma once

#include "events/event.h"

/* Whose event-select register to assume where the kernel does not describe one. */
enum layout { LAYOUT_NONE, LAYOUT_INTEL, LAYOUT_AMD, LAYOUT_PLAIN };

struct format {
	const char *pmu; /* the kernel's PMU whose formats and events are used, or NULL */
	enum layout layout;
};

/* Applies terms that commas separate: "KEY=VALUE", a flag, or an event that the kernel lists. */
bool format_apply(const struct format *, const char *terms, struct encoding *, GError **);
/* False if Linux would drop the upper half of its unit mask, and so count another event. */
bool format_takes(const struct format *, const struct encoding *);
/* The names of the events that the kernel lists for a PMU. */
GPtrArray *format_events(const char *pmu);
