/*
 * A linear program with few variables and many rows. Each row holds a weighted sum of the variables
 * within a range, either end of which may be infinite. A variable is free until a row bounds it.
 * Differences below a millionth of a millionth of the largest value are taken for rounding.
 */
#pragma once

#include "kernels/model/range.h"

struct lp;

struct lp *lp_new(int variables);
void lp_free(struct lp *);

/* There is a finite coefficient for each variable. Rows are numbered from 0 as they are added. */
int lp_add_row(struct lp *, const double *coefficients, struct range bounds);
/* A row of that variable alone. */
int lp_bound(struct lp *, int variable, struct range bounds);
/* Gives a row other bounds, and returns those that it had. */
struct range lp_change_row(struct lp *, int row, struct range bounds);

/* Whether some values of the variables hold every row, but for rounding. */
bool lp_feasible(struct lp *);
/* Of the weighted sum: infinite if nothing limits it, and NAN if the rows cannot all hold. */
double lp_maximum(struct lp *, const double *objective);
double lp_minimum(struct lp *, const double *objective);

/* After one of those three: a variable's value there. */
double lp_value(const struct lp *, int variable);
/* The same: whether the row is one of those that set the limit, or that contradict each other. */
bool lp_row_decides(const struct lp *, int row);
