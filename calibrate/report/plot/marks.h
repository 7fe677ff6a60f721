/* The points of one panel, sorted by how they are drawn. */
#pragma once

#include "calibrate/report/describe.h"
#include "calibrate/report/plot/figure.h"

/* The later are drawn over the earlier. */
enum mark {
	MARK_EXPECTED,
	MARK_CLOCK,
	MARK_OPEN,
	MARK_LEFT_OUT,
	MARK_UNJUDGED,
	MARK_HELD,
	MARK_OUTSIDE,
	MARKS
};

/* All zero is empty. */
struct marks {
	GString *points[MARKS], *bars, *line;
	GHashTable *taken; /* most points coincide, and gnuplot would draw each */
	unsigned keyed;    /* as bits: those that earlier panels had, and the key must explain */
};

enum mark mark_of(const struct observation *);
/* What the judge allowed, or for a point that it did not look at, what the claim or the fit does.
 */
struct range allowed_at(const struct result *, const struct result_event *,
                        const struct observation *);
void marks_add(struct marks *, enum mark, double x, double y);
/* A box over what is allowed there, cut to the heights that are in sight. */
void marks_add_bar(struct marks *, struct range x, struct range allowed, struct range sight);
void marks_add_segment(struct marks *, double x0, double y0, double x1, double y1);
/* Draws the panel, and empties the marks for the next. Only with an event is there a key. */
void marks_plot(struct marks *, struct figure *, const struct result_event *);
