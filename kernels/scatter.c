/*
 * The addresses come from a generator in a register, so there is no stride to follow and nothing
 * but the walk touches memory. A step of a page and a line makes each access a TLB's business.
 * A shuffled order repeats. A random one cannot be learned, and finds just as many of its lines or
 * pages as the cache or the TLB holds, whatever the policy.
 */
#include "kernels/core/scan.h"

enum { ORDER = SCAN_PAGES + 1 };

static bool scatter_expect(struct point *point, const struct target *target, struct why *why)
{
	uint64_t *size = &point->params[SCAN_SIZE], *step = &point->params[SCAN_STEP];
	const bool given = *size;

	params_complete(size, step, &target->geometry.l1d);

	/* Only the shuffle needs a power of two. */
	const bool random = point->params[ORDER];
	const uint64_t places = divide_up(*size, *step);
	const uint64_t fitting = (random && given ? places : power_of_two_up(places)) * *step;

	if (given && *size != fitting)
		return because(why, "size=%s: it must be the step times a %s, such as %s",
		               bytes_format(*size).text, random ? "whole number" : "power of two",
		               bytes_format(fitting).text);
	*size = fitting;
	point->walk = scan_walk(point, random ? ORDER_RANDOM : ORDER_SHUFFLED);
	point->dependent = point->walk.order == ORDER_RANDOM && point->walk.access == ACCESS_LOAD;
	return scan_expect(point, target, why);
}

static const struct default_points scatter_points[] = {
	{.params = "step=LINE places=L1D/LINE/7 op=store pages=best"},
	{.params = "step=LINE|LINE*FAR places=4*L1D/LINE op=store pages=best"},
	{.params = "step=LINE*FAR places=4*L1D/LINE pages=best"},
	{.params = "step=LINE|3*LINE places=4*L2/LINE op=store pages=best"},
	{.params = "step=4K_AND_LINE places=1024 op=store start=cold pages=best"},
	{.params = "step=LINE*FAR places=2048 op=store start=cold pages=best"},
	/* Conservation: it fits, so no line is filled twice. */
	{"step=LINE places=L1D/LINE/3 op=store start=cold", .with = MODEL_PREFETCH},
	/* A known share misses one level and hits the next. */
	{"size=L1D/4 order=random pages=best", .with = MODEL_PREFETCH},
	{"size=2*L1D|4*L1D|3*L2|6*L2|PAST_L3 op=load|store order=random pages=best",
         .with = MODEL_PREFETCH},
	{"size=2*L3 order=random pages=best", .with = MODEL_PREFETCH},
	/* A miss of every TLB, once for each page. */
	{.params = "step=PAGES_APART places=1024|512 start=cold-tlb op=load|store"},
	/* The largest first: the others reuse its memory. */
	{"step=PAGE_AND_LINE places=4*STLB|2*STLB|4*DTLB|2*DTLB op=load|store", .with = MODEL_TLBS},
	/* A miss of the first TLB that hits the second, and the cache. */
	{"step=PAGE_AND_LINE places=2*DTLB|4*DTLB op=load|store order=random", .with = MODEL_TLBS},
	{0},
};

const struct kernel kernel_scatter = {
	.name = "scatter",
	.summary = "independent loads or stores in a shuffled order, over lines or pages",
	.unit = "access",
	.params = {SCAN_PARAMS(PARAM_START_TLB),
                   {"order", "random draws each place anew, and its loads wait for each other",
                    CHOICES("shuffled", "random")}},
	.points = scatter_points,
	.expect = scatter_expect,
	.arm = walk_arm,
	.run = scan_run,
};
