/* Reasons why two counts differ, and the evidence that both kinds of comparison go by. */
#pragma once

#include "calibrate/workload/compare/totals.h"

/*
 * A cause is supported only if something that was counted or fitted points to it. What a document
 * merely allows is possible, and what the evidence rules out is not named.
 */
struct cause {
	const char *name;
	bool supported;
	char *text;
};

GArray *causes_new(void);
/* The supported stand first, and otherwise they keep their order. */
void causes_add(GArray *, const char *name, bool supported, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* The name of the cause that lies in counting this quantity too; NULL if it is of no account. */
const char *cause_of_quantity(enum quantity);

/* Each adds what it finds for a count that is higher, or lower, than the other. */
void blame_linux(GArray *, const struct total *higher, const char *other);
void blame_multiplexing(GArray *, const struct total *, double count, double other_count);
void blame_false_sharing(GArray *, const struct total *higher, double gap);
void blame_level(GArray *, const struct meaning *higher);

/* Whether the event counts the cycles of waiting for such misses. */
bool stalls_for(const struct meaning *, enum quantity miss);

/* In cycles: no L2 answers faster than the one, and no memory more slowly than the other. */
enum { STALL_LEAST = 6, STALL_MOST = 2000 };

static inline bool near(double a, double b)
{
	return a <= 1.15 * b && b <= 1.15 * a;
}
