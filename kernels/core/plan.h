/* The default points. */
#pragma once

#include "kernels/core/kernel.h"

/* A kernel's default points, left-out ones too, in an array that lasts until the next call. */
const struct point *points_default(const struct kernel *, const struct target *, size_t *count);

/*
 * The same, and then some that are only plotted: its ladder, and its curve of one size to an octave
 * from 1K to past the last level, and four within an octave of each cache's size. Unless in full,
 * only a simulator's ladder is added, which costs next to nothing.
 */
const struct point *points_for_plots(const struct kernel *, const struct target *, bool in_full,
                                     size_t *count);
