/*
 * One load a round, of any width, from within a line or across two. The lines are in L1, so an
 * event that moves with the width or the alignment counts pieces of loads.
 */
#include "kernels/core/kit.h"

enum { BYTES, ALIGN };

// clang-format off
#define LOOP(bytes, load, after)                                                                   \
	case bytes:                                                                                \
		__asm__ volatile("1:" load ASM_REPEAT(n, "1b") after                               \
		                 : INOUT(n), TEMP(value) : IN(base), IN(offset) : ISA_VECTOR_CLOBBERS); \
		break;
// clang-format on

static void width_run(struct trial *trial, uint64_t units)
{
	const uint64_t *params = trial->point->params;
	const uint8_t *base = trial->memory.base;
	const uintptr_t offset = params[ALIGN] ? trial->walk.step - params[BYTES] / 2 : 0;
	uintptr_t n = units, value;

	switch (params[BYTES]) {
		ISA_LOAD_FORMS(LOOP)
	}
}

static bool width_expect(struct point *point, const struct target *target, struct why *why)
{
	const uint64_t bytes = point->params[BYTES], line = cache_line(&target->geometry.l1d);

	point->inapplicable = bytes > line ||
	                      (point->params[ALIGN] && (bytes == 1 || bytes > ISA_SPLIT_BYTES_MAX));
	if (point->inapplicable)
		return because(why, "bytes=%d: no such load can be %s here", (int)bytes,
		               point->params[ALIGN] ? "split" : "made within a line");
	point->walk = (struct walk){2 * line, line, .access = ACCESS_LOAD};
	expect_windows(point, 1024);
	expect_loop(point, 0);
	expect_loads(point, target, bytes, 1);
	expect(point, Q_SPLIT_LOADS, (double)point->params[ALIGN]);
	return true;
}

static const struct default_points width_points[] = {
	{.params = "align=aligned|split bytes=1|2|4|8|16|32|64"},
	{0},
};

const struct kernel kernel_width = {
	.name = "width",
	.summary = "loads of each width, aligned or split across two lines",
	.unit = "load",
	.params = {PARAM_LOAD_BYTES,
                   {"align", "split crosses a line", CHOICES("aligned", "split")}},
	.points = width_points,
	.expect = width_expect,
	.run = width_run,
};
