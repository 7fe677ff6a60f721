/* The loops that work out their addresses in registers, shared by several kernels. */
#pragma once

#include "kernels/core/kit.h"

/* The parameters that stride and scatter both take, and the walk that they describe. */
enum { SCAN_SIZE, SCAN_STEP, SCAN_OP, SCAN_START, SCAN_PAGES };
#define SCAN_PARAMS(start)                                                                         \
	PARAM_SIZE, PARAM_STEP, {"op", "the access", CHOICES("load", "store")}, start, PARAM_PAGES
struct walk scan_walk(const struct point *, enum order);

/* The instructions, loads and stores of a unit. */
void scan_expect_instructions(struct point *, const struct walk *);
/* Those, the windows and the misses, by the point's walk. */
bool scan_expect(struct point *, const struct target *, struct why *);
void scan_run(struct trial *, uint64_t units);
