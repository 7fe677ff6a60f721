/* One pass over the points: each is opened once, and serves every group in turn. */
#pragma once

#include "calibrate/measure/groups.h"

/* A first reading ends after fewer repeats if those agree in every window. */
enum { REPEATS = 5, REPEATS_AGREEING = 3 };

/* Whether further repeats of a window would add little to the least and the most of these. */
bool repeats_agree(struct range counts, uint64_t units);
/* The groups are of struct job_group, and hold the jobs of the batch. */
void visit_points(struct run *, struct site *, struct batch, GArray *groups);
