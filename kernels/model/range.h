/* Closed intervals: what is expected of a kernel, and what a claim allows. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct range {
	double lo, hi; /* hi may be INFINITY */
};

#define RANGE_UNKNOWN ((struct range){0, INFINITY})

static inline struct range range_exact(double value)
{
	return (struct range){value, value};
}

static inline struct range range_up_to(double hi)
{
	return (struct range){0, hi};
}

static inline bool range_is_exact(struct range r)
{
	return r.lo == r.hi;
}

static inline bool range_is_zero(struct range r)
{
	return r.lo == 0 && r.hi == 0;
}

static inline bool range_is_unknown(struct range r)
{
	return r.lo == 0 && isinf(r.hi);
}

static inline double range_middle(struct range r)
{
	return (r.lo + r.hi) / 2;
}

static inline struct range range_add(struct range a, struct range b)
{
	return (struct range){a.lo + b.lo, a.hi + b.hi};
}

/* Zero times infinity is zero here: a weight of 0 does not care what is unknown. */
static inline struct range range_scale(struct range r, double factor)
{
	if (factor == 0)
		return range_exact(0);
	double a = r.lo == 0 ? 0 : r.lo * factor, b = r.hi == 0 ? 0 : r.hi * factor;
	return a < b ? (struct range){a, b} : (struct range){b, a};
}

static inline struct range range_less(struct range a, struct range b)
{
	return range_add(a, range_scale(b, -1));
}

static inline struct range range_multiply(struct range a, struct range b)
{
	struct range low = range_scale(a, b.lo), high = range_scale(a, b.hi);
	return (struct range){low.lo < high.lo ? low.lo : high.lo,
	                      low.hi > high.hi ? low.hi : high.hi};
}

/* The value in the range that is nearest to the given one. */
static inline double range_clamp(struct range r, double value)
{
	return value < r.lo ? r.lo : value > r.hi ? r.hi : value;
}

static inline struct range range_hull(struct range a, struct range b)
{
	return (struct range){fmin(a.lo, b.lo), fmax(a.hi, b.hi)};
}

/* How far apart they are; 0 if they overlap. */
static inline double range_gap(struct range a, struct range b)
{
	return a.lo > b.hi ? a.lo - b.hi : b.lo > a.hi ? b.lo - a.hi : 0;
}

static inline double range_distance(struct range r, double value)
{
	return fabs(value - range_clamp(r, value));
}
