/*
 * The simplex method, as a walk along the edges of the region in which the rows hold. There is an
 * edge for each variable. Each leaves one row's bound, and keeps to those of the other edges' rows.
 * Rows are made to hold one after another, by walking towards each without leaving the earlier
 * ones.
 */
#include "calibrate/judge/fit/linear_program.h"

#include <glib.h>

/* A sum that is this small beside its terms is 0.  */
#define ROUNDING 1e-10
/* The point is off by at most this share of the largest value that it has had. */
#define POINT_ROUNDING 1e-12

enum { NO_ROW = -1 };

struct term {
	int variable;
	double coefficient;
};

struct lp_row {
	guint first, count; /* of the terms */
	struct range bounds;
};

struct edge {
	double *direction; /* raises its row's sum by 1 */
	double length;     /* its largest part */
	int row;           /* or NO_ROW, if it is free to go either way */
	int side;          /* 1 if that row is at its upper bound, and -1 at its lower */
	bool decides;
};

struct lp {
	int variables;
	GArray *rows, *terms;
	int holding; /* so many of the first rows hold at the point */
	double *point, *directions;
	double reach; /* the largest value that a variable has had, which sets the rounding error */
	struct edge *edges;
};

struct sum_of {
	const struct term *terms;
	guint count;
};

struct lp *lp_new(int variables)
{
	struct lp *lp = g_new(struct lp, 1);
	const size_t count = (size_t)variables;

	*lp = (struct lp){variables,
	                  g_array_new(false, false, sizeof(struct lp_row)),
	                  g_array_new(false, false, sizeof(struct term)),
	                  .point = g_new0(double, count),
	                  .directions = g_new0(double, count *count),
	                  .edges = g_new(struct edge, count)};
	for (size_t i = 0; i < count; i++) {
		lp->edges[i] = (struct edge){&lp->directions[i * count], 1, .row = NO_ROW};
		lp->edges[i].direction[i] = 1;
	}
	return lp;
}

void lp_free(struct lp *lp)
{
	g_array_unref(lp->rows);
	g_array_unref(lp->terms);
	g_free(lp->point);
	g_free(lp->directions);
	g_free(lp->edges);
	g_free(lp);
}

static struct lp_row *row_at(const struct lp *lp, int row)
{
	return &g_array_index(lp->rows, struct lp_row, row);
}

static guint gather_terms(const struct lp *lp, const double *coefficients, struct term *terms)
{
	guint count = 0;

	for (int i = 0; i < lp->variables; i++)
		if (coefficients[i])
			terms[count++] = (struct term){i, coefficients[i]};
	return count;
}

int lp_add_row(struct lp *lp, const double *coefficients, struct range bounds)
{
	struct term terms[lp->variables + 1];
	const struct lp_row row = {lp->terms->len, gather_terms(lp, coefficients, terms), bounds};

	g_array_append_vals(lp->terms, terms, row.count);
	return (int)g_array_append_val(lp->rows, row)->len - 1;
}

int lp_bound(struct lp *lp, int variable, struct range bounds)
{
	g_autofree double *coefficients = g_new0(double, lp->variables);

	coefficients[variable] = 1;
	return lp_add_row(lp, coefficients, bounds);
}

struct range lp_change_row(struct lp *lp, int row, struct range bounds)
{
	const struct range before = row_at(lp, row)->bounds;

	row_at(lp, row)->bounds = bounds;
	if (bounds.lo > before.lo || bounds.hi < before.hi)
		lp->holding = MIN(lp->holding, row);
	for (struct edge *edge = lp->edges; edge < lp->edges + lp->variables; edge++)
		if (edge->row == row || edge->row >= lp->holding)
			edge->row = NO_ROW;
	return before;
}

static struct sum_of sum_of_row(const struct lp *lp, int row)
{
	const struct lp_row *at = row_at(lp, row);

	return (struct sum_of){at->count ? &g_array_index(lp->terms, struct term, at->first) : NULL,
	                       at->count};
}

/* The sum at those values, less an amount. */
static double excess(struct sum_of sum, const double *values, double amount)
{
	double total = -amount, size = 0;

	for (guint i = 0; i < sum.count; i++) {
		const double term = sum.terms[i].coefficient * values[sum.terms[i].variable];

		total += term;
		size += fabs(term);
	}
	return fabs(total) > ROUNDING * size ? total : 0;
}

/* Each part of a direction has the rounding error of the largest. */
static double slope_along(struct sum_of sum, const struct edge *edge)
{
	double total = 0, size = 0;

	for (guint i = 0; i < sum.count; i++) {
		total += sum.terms[i].coefficient * edge->direction[sum.terms[i].variable];
		size += fabs(sum.terms[i].coefficient);
	}
	return fabs(total) > ROUNDING * size * edge->length ? total : 0;
}

/*
 * The edge along which the sum moves fastest that way, or NULL if it moves along none. Taking the
 * first row's instead is slower, but cannot go in circles at a corner (Bland's rule).
 */
static struct edge *choose_edge(struct lp *lp, struct sum_of sum, int way, bool first)
{
	struct edge *best = NULL;
	double steepest = 0;

	for (struct edge *edge = lp->edges; edge < lp->edges + lp->variables; edge++) {
		const double slope = way * slope_along(sum, edge) / edge->length;

		edge->decides = slope;
		if (!slope ||
		    (edge->row != NO_ROW &&
		     (slope * edge->side > 0 || range_is_exact(row_at(lp, edge->row)->bounds))))
			continue;
		if (!best || (first ? edge->row < best->row : fabs(slope) > steepest)) {
			best = edge;
			steepest = fabs(slope);
		}
	}
	return best;
}

/* Where a walk along an edge ends. */
struct stop {
	double distance;
	int row, side;
};

static void stop_at_row(const struct lp *lp, int row, const struct edge *edge, int way,
                        struct stop *stop)
{
	const struct sum_of sum = sum_of_row(lp, row);
	const double slope = way * slope_along(sum, edge);
	const double bound = slope > 0 ? row_at(lp, row)->bounds.hi : row_at(lp, row)->bounds.lo;

	if (!slope || isinf(bound))
		return;

	const double distance = -excess(sum, lp->point, bound) / slope;

	if (distance < stop->distance && stop->distance > 0)
		*stop = (struct stop){MAX(distance, 0), row, slope > 0 ? 1 : -1};
}

/* Adds the edge's direction, times a factor, and returns the largest size in the result. */
static double add_direction(const struct lp *lp, double *to, const struct edge *edge, double factor)
{
	double largest = 0;

	for (int i = 0; i < lp->variables; i++) {
		to[i] += factor * edge->direction[i];
		largest = MAX(largest, fabs(to[i]));
	}
	return largest;
}

/* The edge becomes that row's, and the others turn so as to keep to it. */
static void pivot(struct lp *lp, struct edge *edge, struct stop stop)
{
	const struct sum_of sum = sum_of_row(lp, stop.row);
	const double slope = slope_along(sum, edge);

	for (int i = 0; i < lp->variables; i++)
		edge->direction[i] /= slope;
	edge->length /= fabs(slope);
	for (struct edge *other = lp->edges; other < lp->edges + lp->variables; other++) {
		const double off = other == edge ? 0 : excess(sum, other->direction, 0);

		if (off)
			other->length = add_direction(lp, other->direction, edge, -off);
	}
	edge->row = stop.row;
	edge->side = stop.side;
}

static double rounding_error(const struct lp *lp, struct sum_of sum)
{
	double size = 0;

	for (guint i = 0; i < sum.count; i++)
		size += fabs(sum.terms[i].coefficient);
	return POINT_ROUNDING * size * lp->reach;
}

/* Moves the sum that way, up to the goal; false if the rows that hold stop it short of that. */
static bool walk(struct lp *lp, struct sum_of sum, int way, double goal)
{
	/* Rounding might defeat even Bland's rule. Giving up rules nothing out. */
	const int steps_most = 100 * (lp->variables + lp->holding + 1);

	for (int steps = 0, stalled = 0; steps < steps_most; steps++) {
		const double left = -way * excess(sum, lp->point, goal);

		if (left <= 0)
			break;

		struct edge *edge = choose_edge(lp, sum, way, stalled > lp->variables);

		if (!edge)
			return left <= rounding_error(lp, sum);

		const double slope = way * slope_along(sum, edge);
		const int along = slope > 0 ? 1 : -1;
		struct stop stop = {left / fabs(slope), NO_ROW, 0};

		for (int row = 0; row < lp->holding; row++)
			stop_at_row(lp, row, edge, along, &stop);
		if (isinf(stop.distance))
			break;

		const double size = add_direction(lp, lp->point, edge, along * stop.distance);

		lp->reach = MAX(lp->reach, size);
		edge->row = NO_ROW;
		if (stop.row == NO_ROW)
			break;
		pivot(lp, edge, stop);
		stalled = stop.distance ? 0 : stalled + 1;
	}
	return true;
}

bool lp_feasible(struct lp *lp)
{
	for (; lp->holding < (int)lp->rows->len; lp->holding++) {
		const struct sum_of sum = sum_of_row(lp, lp->holding);
		const struct range bounds = row_at(lp, lp->holding)->bounds;

		if (bounds.lo > bounds.hi || !walk(lp, sum, 1, bounds.lo) ||
		    !walk(lp, sum, -1, bounds.hi))
			return false;
	}
	return true;
}

static double optimum(struct lp *lp, const double *objective, int way)
{
	struct term terms[lp->variables + 1];
	const struct sum_of sum = {terms, gather_terms(lp, objective, terms)};

	if (!lp_feasible(lp))
		return NAN;
	return walk(lp, sum, way, way * INFINITY) ? way * INFINITY : excess(sum, lp->point, 0);
}

double lp_maximum(struct lp *lp, const double *objective)
{
	return optimum(lp, objective, 1);
}

double lp_minimum(struct lp *lp, const double *objective)
{
	return optimum(lp, objective, -1);
}

double lp_value(const struct lp *lp, int variable)
{
	return lp->point[variable];
}

bool lp_row_decides(const struct lp *lp, int row)
{
	bool decides = row == lp->holding;

	for (const struct edge *edge = lp->edges; edge < lp->edges + lp->variables; edge++)
		decides |= edge->row == row && edge->decides;
	return decides;
}
