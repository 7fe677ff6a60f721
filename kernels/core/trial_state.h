/* What a kernel keeps between the windows of one point. */
#pragma once

#include "kernels/core/kernel.h"
#include "kernels/memory/memory.h"
#include "kernels/memory/partner.h"

struct trial {
	const struct point *point;
	const struct target *target;
	struct walk walk;
	struct region memory, evictor;
	struct partner partner;
	uintptr_t cursor, random; /* they carry on from window to window */
	uint32_t *order;          /* freed with the trial */
};

/* Written memory for trial->memory, with the pages that were asked for where that matters. */
static inline bool trial_map(struct trial *trial, uint64_t size, bool huge, struct why *why)
{
	const struct backing_wanted wanted = {CONTENTS_WRITTEN, size, .huge = huge,
	                                      .verified = models(trial->target, MODEL_PHYSICAL)};

	return region_obtain(&trial->memory, wanted, why);
}
