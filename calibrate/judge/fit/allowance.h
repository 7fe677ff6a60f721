/* How much of each reading may be due to the side effects that a claim allows. */
#pragma once

#include "calibrate/judge/fit/terms.h"

/*
 * For each row, the range of its reading that is left for the weights to explain. The problem and
 * the terms are the claim. Narrowed, a side effect gets only what the rows show it to have.
 * Free with g_free().
 */
struct range *allowance_take_off(const struct problem *, const struct terms *required,
                                 const struct range *allowed, bool narrowed);
