/* Top-down shares as they are printed, one after another, sorted into breakdowns. */
#pragma once

#include "calibrate/workload/shares.h"
#include "events/base/lines.h"

/* Any metric, of which only some are shares. The name and the value are never NULL. */
struct printed_metric {
	const char *time, *place, *core_type;
	const char *name, *unit; /* the unit is "%", "%slots" or the like, or NULL */
	const char *value;
	double running;
};

/* Set lines, and leave the rest zero. */
struct share_list {
	struct lines *lines;
	GPtrArray *breakdowns;
	GHashTable *open; /* the last breakdown of each time, place and core type */
	struct breakdown *latest;
	guint count;
};

/* A quick test that spares most lines the patterns. */
bool line_may_have_share(const char *text);
bool metric_is_share(const char *name);
/* Whether its time, place and core type have had that share, so that it starts a new breakdown. */
bool share_list_has(const struct share_list *, const struct printed_metric *);
/* Passes over a metric that is no share, or has no value. */
bool share_list_add(struct share_list *, const struct printed_metric *, GError **);
/* The breakdowns so far, to unref. The list is then empty, and holds no memory. */
GPtrArray *share_list_take(struct share_list *);
