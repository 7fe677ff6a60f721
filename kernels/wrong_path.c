/*
 * A fair coin decides a branch, but only after a chain of multiplications. Either way leads to
 * an access whose address is ready long before: the first line if that way is the right one, a
 * random line of the footprint if it is not. So every retired access hits, and each
 * misprediction, one in two rounds, offers a miss that never retires.
 */
#include "kernels/core/kit.h"

enum { SIZE, OP };
enum { DELAY = 16 };

// clang-format off
#define LOOP(access)                                                                               \
	__asm__ volatile(ASM_SAVE_STACK(stack)                                                     \
	                 "1:" ASM_DRAW(if_low, places)                                             \
	                 ASM_RANDOM                                                                \
	                 ASM_MOVE(if_high, random)                                                 \
	                 ASM_SIGN(if_high)                                                         \
	                 ASM_AND(if_high, if_low)     /* the far offset if the coin is high */     \
	                 ASM_XOR(if_low, if_high)     /* and if it is low */                       \
	                 ASM_TIMES(16, ASM_MUL(random, one))                                       \
	                 ASM_JUMP_IF_BELOW(random, half, "2f")                                     \
	                 access(if_low) ASM_JUMP("3f")                                             \
	                 "2:" access(if_high) ASM_JUMP("3f") ASM_NOP                               \
	                 "3:" ASM_REPEAT(n, "1b")                                                  \
	                 ASM_RESTORE_STACK(stack)                                                  \
	                 : INOUT(random), INOUT(n), INOUT(stack), TEMP(if_low), TEMP(if_high)      \
	                 : IN(base), IN(step), IN(places), IN(multiplier), IN(one), IN(half)       \
	                 : ISA_CALL_CLOBBERS)
/* The first byte is 0, so adding it uses the load and changes nothing. */
#define LOAD(offset) ASM_LOAD_BYTE(offset, base, offset) ASM_ADD(n, offset)
#define CALL(offset) ASM_ADD(offset, base) ASM_CALL_TO(offset)
// clang-format on

static void wrong_path_run(struct trial *trial, uint64_t units)
{
	const uint8_t *base = trial->memory.base;
	const uintptr_t step = trial->walk.step, places = walk_places(&trial->walk);
	const uintptr_t multiplier = RANDOM_MULTIPLIER, one = 1, half = UINTPTR_MAX / 2 + 1;
	uintptr_t n = units, random = trial->random, stack = 0, if_low, if_high;

	if (trial->walk.access == ACCESS_FETCH)
		LOOP(CALL);
	else
		LOOP(LOAD);
	trial->random = random;
}

static bool wrong_path_expect(struct point *point, const struct target *target, struct why *why)
{
	const bool code = point->params[OP];
	const struct cache *cache = code ? &target->geometry.l1i : &target->geometry.l1d;
	struct walk *walk = &point->walk;
	struct range *expected = point->expected;
	(void)why;

	params_complete(&point->params[SIZE], &(uint64_t){0}, cache);
	*walk = (struct walk){point->params[SIZE], cache_line(cache),
	                      code ? ACCESS_FETCH : ACCESS_LOAD, .order = ORDER_RANDOM};
	expect_windows(point, 1024);
	expect_loop(point, 6 + DELAY);
	expect_draw(point);
	expect(point, Q_INT_MULTIPLIES, 1 + DELAY);
	expect_branch(point, 2, true, false);
	expect_branch(point, 1, false, true);
	if (code) {
		expect(point, Q_INSTRUCTIONS, 1);
		expect_call(point, true);
	} else {
		expect(point, Q_INSTRUCTIONS, 2 + ISA_INDEX_INSNS);
		expect(point, Q_LOADS, 1);
	}

	const struct range wrong = expect_chance(point, 0.5, 1);

	expected[Q_TAKEN_BRANCHES] = range_add(expected[Q_TAKEN_BRANCHES], wrong);
	expected[Q_MISPREDICTS] = wrong;
	expected[code ? Q_L1I_WRONG_PATH_MISS : Q_L1D_WRONG_PATH_MISS] =
		range_multiply(wrong, cache_miss_ratio(walk, cache, target));
	expected[Q_L2_WRONG_PATH_MISS] =
		range_multiply(wrong, cache_miss_ratio(walk, &target->geometry.l2, target));
	expected[Q_LLC_WRONG_PATH_MISS] = range_multiply(
		wrong, cache_miss_ratio(walk, geometry_last_level(&target->geometry), target));
	expected[quantity_of(LEVEL_TLB, KIND_WRONG_PATH, walk_side(walk))] =
		range_multiply(wrong, tlb_miss_ratio(point, walk, target));
	/* Some predictors learn the far targets from the wrong path. */
	if (code) {
		expected[Q_INDIRECT_MISPREDICTS] = range_up_to(1);
		expected[Q_MISPREDICTS].hi += 1;
	}
	return true;
}

static bool wrong_path_prepare(struct trial *trial, struct why *why)
{
	trial->memory.base[0] = 0;
	return trial->walk.access != ACCESS_FETCH ||
	       walk_write_functions(&trial->walk, &trial->memory, 0, why);
}

static const struct default_points wrong_path_points[] = {
	{.params = "size=32*L1D|4*L1D"},
	{"size=32*L1I|4*L1I op=fetch", .with = MODEL_SPECULATION},
	{"size=4*L2 op=load|fetch", .with = MODEL_SPECULATION},
	{0},
};

const struct kernel kernel_wrong_path = {
	.name = "wrong-path",
	.summary = "loads or fetches that miss only behind a mispredicted branch",
	.unit = "round",
	.params = {PARAM_SIZE, {"op", "the access", CHOICES("load", "fetch")}},
	.points = wrong_path_points,
	.expect = wrong_path_expect,
	.prepare = wrong_path_prepare,
	.run = wrong_path_run,
};
