/* The plots of a result, and what they have in common. */
#pragma once

#include "calibrate/report/describe.h"
#include "calibrate/report/plot/figure.h"

/* Points that differ in nothing but their size. */
struct series {
	char *label; /* "chase order=random" */
	const struct result_point *first;
	GPtrArray *points; /* from the smallest */
	guint index;
	bool code; /* its footprint is one of instructions */
};

/* What is worked out once for all events. */
struct plot_run {
	const struct result *result;
	GPtrArray *series;         /* struct series */
	struct series **series_of; /* by point; NULL for one without a size */
	groups_t stood_in_for;     /* events, by their stand-in */
};

struct plot_run plot_run_of(const struct result *);
void plot_run_clear(struct plot_run *);

/* Each is NULL if there is nothing to draw. */
struct figure *plot_agreement(const struct plot_run *, const struct result_event *);
struct figure *plot_footprint(const struct plot_run *, const struct result_event *);
struct figure *plot_overview(const struct plot_run *);
struct figure *plot_timing(const struct plot_run *);
struct figure *plot_times(const struct plot_run *);
struct figure *plot_untouched(const struct plot_run *);

/* The point's label, less those parameters; the other may be NULL. Free with g_free(). */
char *label_without(const struct result_point *, const char *key, const char *other);
/* A figure that bears the event's name, its verdict, and where its counts come from. */
struct figure *event_figure_new(const struct plot_run *, const struct result_event *,
                                const char *subject);
/* Sentences on where the counts come from, and what they can prove. Free with g_free(). */
char *event_origin(const struct plot_run *, const struct result_event *);
/* Marks "L2 256K", or where a walk over one line in so many fills it, if that is on the axis. */
void mark_capacity(struct figure *, const char *name, uint64_t capacity, uint64_t sparseness,
                   struct range bytes);
/* The same for each cache. The geometry may be NULL. */
void mark_caches(struct figure *, const struct geometry *, bool code, bool simulated,
                 uint64_t sparseness, struct range bytes);
