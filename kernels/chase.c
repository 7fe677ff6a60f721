/*
 * Each load's address is the value of the one before, so no two misses overlap and there is no
 * stride to follow: one load, one line, one miss. Further loads to the same line wait for the same
 * address and are issued with it. A store after the load hits, and leaves the line modified.
 */
#include "kernels/core/kit.h"

enum { SIZE, STEP, LOADS, OP, START, PAGES };
enum { WARM, COLD, SHARED };

/* The pointer is first in its line; whatever else is read or written lies behind it. */
enum { BEHIND = 8 };

// clang-format off
#define CHASE(loads, then)                                                                         \
	__asm__ volatile("1:" ASM_TIMES(loads - 1, ASM_LOAD(value, at, "8") ASM_ADD(sum, value))   \
	                 then                                                                      \
	                 ASM_REPEAT(n, "1b")                                                       \
	                 : INOUT(at), INOUT(sum), INOUT(n), TEMP(value) : IN(behind) : ISA_CLOBBERS)
#define READ(loads) CHASE(loads, ASM_LOAD(at, at, "0"))
#define MODIFY(loads)                                                                              \
	CHASE(loads, ASM_MOVE(value, at) ASM_LOAD(at, at, "0") ASM_STORE_BYTE(behind, value, behind))
// clang-format on

static void chase_run(struct trial *trial, uint64_t units)
{
	const uint64_t *params = trial->point->params;
	const uintptr_t behind = BEHIND;
	uintptr_t n = units, at = trial->cursor, sum = 0, value;

	if (params[OP])
		WITH_COUNT(params[LOADS], MODIFY)
	else
		WITH_COUNT(params[LOADS], READ)
	trial->cursor = at;
}

/* Another core's writes empty our caches as a flush does, but where its lines are is open. */
static void expect_shared(struct point *point, const struct target *target)
{
	const enum quantity open[] = {Q_L2_LOAD_MISS, Q_L2_UNUSED_NEIGHBOUR, Q_LLC_LOAD_MISS,
	                              Q_LLC_UNUSED_NEIGHBOUR};

	point->expected[Q_SHARED_MISS] = point->expected[Q_L2_LOAD_MISS];
	point->once[Q_SHARED_MISS] = point->once[Q_L2_LOAD_MISS];
	for (size_t i = 0; i < sizeof open / sizeof *open; i++)
		point->expected[open[i]].lo = point->once[open[i]].lo = 0;
	point->expected[Q_L1D_WRITEBACK] = point->expected[Q_L2_WRITEBACK] = range_up_to(1);
	if (expect_modelled(point, target, MODEL_PROCESSES, "has only one core") &&
	    target->other_cpu < 0)
		because(&point->left_out, "there is no second core to use");
}

static bool chase_expect(struct point *point, const struct target *target, struct why *why)
{
	uint64_t *params = point->params;
	const int further = (int)params[LOADS] - 1;

	params_complete(&params[SIZE], &params[STEP], &target->geometry.l1d);
	point->walk = (struct walk){params[SIZE],
	                            params[STEP],
	                            params[OP] ? ACCESS_MODIFY : ACCESS_LOAD,
	                            ORDER_SHUFFLED,
	                            .huge = params[PAGES],
	                            .cold = params[START] != WARM,
	                            .shared = params[START] == SHARED};
	if (!walk_expect(point, target, why))
		return false;

	expect_loop(point, 2 * further + (params[OP] ? 3 + ISA_INDEX_INSNS : 1));
	expect(point, Q_LOADS, 1 + further);
	expect(point, Q_STORES, (double)params[OP]);
	point->expected[Q_L1D_SECONDARY_MISS] =
		range_scale(point->expected[Q_L1D_LOAD_MISS], further);
	point->once[Q_L1D_SECONDARY_MISS] = range_scale(point->once[Q_L1D_LOAD_MISS], further);
	point->expected[Q_DTLB_SECONDARY_MISS] =
		range_up_to(point->expected[Q_DTLB_LOAD_MISS].hi * (further + (double)params[OP]));
	point->dependent = !further && !params[OP];
	if (params[START] == SHARED)
		expect_shared(point, target);
	return true;
}

static bool chase_prepare(struct trial *trial, struct why *why)
{
	uint8_t *const base = trial->memory.base;
	const uintptr_t step = trial->walk.step;
	const struct ring ring = ring_of(walk_places(&trial->walk));
	(void)why;

	for (uintptr_t place = 0; place < ring.count; place++)
		*(uint8_t **)(base + place * step) = base + ring_next(ring, place) * step;
	trial->cursor = (uintptr_t)base;
	return true;
}

static bool chase_arm(struct trial *trial, uint64_t units, struct why *why)
{
	if (trial->point->params[START] != SHARED)
		return walk_arm(trial, units, why);
	trial->partner.first = trial->memory.base + BEHIND;
	trial->partner.size = trial->walk.size;
	trial->partner.step = trial->walk.step;
	return partner_start(&trial->partner, trial->target->other_cpu, why);
}

static const struct default_points chase_points[] = {
	{.params = "size=L1D/4|L1D|4*L1D|L2/4|L2|PAST_L2|L3/4|L3|PAST_L3|L1D/2|2*L1D pages=best"},
	/* The least that surely reaches L3, for where others crowd it. */
	{"size=2*L2 pages=best", .with = MODEL_MIDDLE_CACHE},
	/* Conservation: it fits, so no line is filled twice. */
	{.params = "size=L1D/2 start=cold"},
	{.params = "size=L1D/4|4*L1D loads=8 pages=best"},
	{.params = "size=4*L1D*FAR step=LINE*FAR loads=1|2|8 pages=best"},
	{.params = "size=4*L1D*FAR step=LINE*FAR op=modify pages=best"},
	{.params = "size=8*L2 op=modify pages=best"},
	/* A few lines of one set: far less than the cache holds, and yet each misses. */
	{.params = "size=4*L1D step=WAY"},
	/* Flushed lines, too far apart to be prefetched, come from memory whatever the caches do.
         */
	{.params = "step=4K_AND_LINE|2K_AND_LINE places=1024 start=cold pages=best"},
	{.params = "step=4K_AND_LINE places=512|1024 start=shared pages=best"},
	{0},
};

const struct kernel kernel_chase = {
	.name = "chase",
	.summary = "dependent loads around a shuffled ring of lines",
	.unit = "line",
	.params = {PARAM_SIZE,
                   PARAM_STEP,
                   PARAM_UNROLLED("loads", "loads from each line"),
                   {"op", "modify also stores to each line", CHOICES("load", "modify")},
                   {"start", "cold flushes the lines; shared has another core write them",
                    CHOICES("warm", "cold", "shared")},
                   PARAM_PAGES},
	.points = chase_points,
	.curve = "pages=best",
	.curve_side = SIDE_DATA,
	.chain = true,
	.expect = chase_expect,
	.prepare = chase_prepare,
	.arm = chase_arm,
	.run = chase_run,
};
