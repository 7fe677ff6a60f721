#include "calibrate/timing/timing.h"

bool timing_must_decide(const struct core_type *core)
{
	return core->target.virtual &&
	       (core->arch ? !host_same_core_caches(&core->reported, &core->target.geometry)
	                   : core->reported.l1d.size);
}

/* In doublings; 0 if either is not known. */
static double misfit(uint64_t stated, const struct timed_level *level)
{
	return stated && level->measured ? fabs(log2((double)stated / level->measured)) : 0;
}

static double total_misfit(const struct geometry *stated, const struct timed_level *levels)
{
	return misfit(stated->l1d.size, &levels[TIMED_L1D]) +
	       misfit(stated->l1i.size, &levels[TIMED_L1I]) +
	       misfit(stated->l2.size, &levels[TIMED_L2]);
}

/* With no profile to back the clock, a stated size stands unless it is out by that factor. */
static bool correct(struct cache *cache, const struct timed_level *level, double factor)
{
	if (misfit(cache->size, level) < log2(factor))
		return false;

	/* Caches come in 4, 5, 6 or 7 times a power of two. */
	const double unit = exp2(floor(log2(level->measured)) - 2);

	*cache = (struct cache){.size = (uint64_t)(round(level->measured / unit) * unit),
	                        .line = cache->line};
	return true;
}

static bool correct_geometry(struct geometry *geometry, const struct timed_level *levels)
{
	const bool l1d = correct(&geometry->l1d, &levels[TIMED_L1D], 1.6),
		   l1i = correct(&geometry->l1i, &levels[TIMED_L1I], 1.6),
		   l2 = correct(&geometry->l2, &levels[TIMED_L2], 1.8);

	/* It was made up together with L1D. */
	if (l1d && !levels[TIMED_L1I].measured)
		geometry->l1i = (struct cache){0};
	return l1d || l1i || l2;
}

char *timing_decide(const struct timing *timing, struct core_type *core)
{
	const struct geometry *reported = &core->reported;
	struct geometry *used = &core->target.geometry;

	/* Some processors are built with other sizes than their profile's. */
	if (core->arch &&
	    total_misfit(reported, timing->levels) < total_misfit(used, timing->levels)) {
		*used = *reported;
		return NULL;
	}
	if (!core->arch && !correct_geometry(used, timing->levels))
		return NULL;
	return g_strdup_printf(
		"The hypervisor reports L1D %s and L2 %s, which %s; %s and %s are used.",
		bytes_format(reported->l1d.size).text, bytes_format(reported->l2.size).text,
		core->arch ? "neither the profile nor the clock bears out"
			   : "the clock does not bear out",
		bytes_format(used->l1d.size).text, bytes_format(used->l2.size).text);
}
