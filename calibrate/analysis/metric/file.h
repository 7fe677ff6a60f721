/* Metrics as likwid's group files and the JSON of perf and Intel define them. */
#pragma once

#include "calibrate/analysis/formula.h"

/* In a formula, the seconds that the measurement took. */
#define METRIC_TIME "time"

/* Its strings are interned, as the names in a formula are. */
struct definition {
	const char *path, *name;
	const char *unit;      /* as stated, or NULL */
	const char *text;      /* the formula as written */
	double scale;          /* by which the tool multiplies it */
	const char *core_type; /* on a hybrid processor, the PMU that it is for; or NULL */
	GHashTable *aliases; /* from a name in the text to an event's; shared with its neighbours */
	GHashTable *metrics; /* those that the text may name; NULL in a group of likwid's */
};

GPtrArray *definitions_new(void);
/* Adds those of the file, which is of either kind. */
bool definitions_read(GPtrArray *, const char *path, GError **);
/* Its formula over events' names and METRIC_TIME, with other metrics put in. */
bool definition_formula(const struct definition *, struct formula *, GError **);
/* Those names, whatever the formula's shape; none if it cannot be read. */
GPtrArray *definition_names(const struct definition *);

/* The file of likwid's group of that name for a profile. Free with g_free(). */
char *likwid_group_path(const char *group, const char *arch, GError **);
/* The profile that a file is for, going by likwid's name for its folder; or NULL. */
const char *likwid_arch_of(const char *path);
