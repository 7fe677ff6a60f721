/* Fits time = hit + the sum over steps of max(0, 1 - capacity/size) * cost. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { STEPS_MAX = 6 };

struct step {
	double capacity, cost;
};

struct steps {
	double hit;
	struct step at[STEPS_MAX]; /* by capacity */
	int count;
	double apart; /* the least factor between two capacities */
	bool sharp;
};

/* What is fitted is the net of a time that was measured. One far outside its error counts little.
 */
struct net_time {
	double size, net, error, gross;
};

/*
 * Of struct net_time, ascending. Steps that are less than a factor apart are taken for one. A sharp
 * one's capacity is where the time starts to rise, even if the cost of a miss grows further on.
 */
struct steps steps_fit(const GArray *times, double apart, bool sharp);
double steps_time(const struct steps *, double size);

static inline double step_misses(double capacity, double size)
{
	return size > capacity ? 1 - capacity / size : 0;
}
