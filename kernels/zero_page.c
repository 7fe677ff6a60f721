/*
 * Memory that was read but never written is all one page of zeros, so a real cache holds any
 * amount of it in one page's lines. A write gives a page a copy of its own. `zero-page` and `cow`
 * run the same loads, before and after that.
 */
#include "kernels/core/scan.h"

enum { SIZE, STEP, START, ORDER, PAGES, COPIED };

static bool reads_expect(struct point *point, const struct target *target, struct why *why)
{
	uint64_t *params = point->params;

	params_complete(&params[SIZE], &params[STEP], &target->geometry.l1d);

	const uint64_t copied =
		round_up(params[SIZE] * params[COPIED] / 100, memory_page_size(params[PAGES]));

	point->walk =
		(struct walk){params[SIZE],          params[STEP],
	                      ACCESS_LOAD,           params[ORDER] ? ORDER_RANDOM : ORDER_ASCENDING,
	                      .huge = params[PAGES], .cold = params[START],
	                      .on_zero_page = true,  .copied = least(copied, params[SIZE])};
	return scan_expect(point, target, why);
}

/* The largest is past most caches, and a size that people have puzzled over. */
#define SIZES "size=L1D/4|4*L1D|1M|8096000 order=ascending|random"
#define KNEE "size=NEARLY_L1D order=random"

static const struct default_points zero_page_points[] = {
	{.params = SIZES},
	{.params = KNEE},
	{.params = "size=4*L1D start=cold"},
	{.params = "size=8096000 pages=huge"},
	/* Lines of one set overflow the last level by address, and are one line by contents. */
	{"size=4*LLC step=4096", .without = MODEL_PHYSICAL},
	/* The huge zero page gives any number of huge pages for no memory. */
	{"size=4*DTLB*HUGE_PAGE|8*DTLB*HUGE_PAGE step=HUGE_PAGE order=random pages=huge",
         .with = MODEL_TLBS},
	{"size=4*LLC|8*LLC pages=huge", .with = MODEL_PHYSICAL},
	{0},
};

static const struct default_points cow_points[] = {
	{.params = SIZES},
	{.params = KNEE},
	{.params = "size=16*L1D copied=50"},
	{0},
};

#define PARAM_ORDER                                                                                \
	{                                                                                          \
		"order", "random loads wait for each other, and so show the latency",              \
			CHOICES("ascending", "random")                                             \
	}

const struct kernel kernel_zero_page = {
	.name = "zero-page",
	.summary = "loads from memory that was never written",
	.unit = "load",
	.params = {PARAM_SIZE, PARAM_STEP, PARAM_START, PARAM_ORDER, PARAM_PAGES},
	.points = zero_page_points,
	.backing = BACKING_UNTOUCHED,
	.expect = reads_expect,
	.arm = walk_arm,
	.run = scan_run,
};

const struct kernel kernel_cow = {
	.name = "cow",
	.summary = "the same loads, after the pages were copied on write",
	.unit = "load",
	.params = {PARAM_SIZE,
                   PARAM_STEP,
                   PARAM_START,
                   PARAM_ORDER,
                   PARAM_PAGES,
                   {"copied", "the percentage of pages that were written", PARAM_COUNT, .max = 100,
                    .preset = 100}},
	.points = cow_points,
	.backing = BACKING_COPIED,
	.expect = reads_expect,
	.arm = walk_arm,
	.run = scan_run,
};
