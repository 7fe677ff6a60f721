/*
 * A loop around copies of one kind of branch. A random outcome is a fair coin from a generator in a
 * register, so any predictor is wrong half of the time; a table would be learned. Both ways past a
 * random branch have the same instructions. A rigged branch is the same code with a coin that
 * always falls one way.
 */
#include "kernels/core/kit.h"

enum { KIND, COUNT };
enum {
	TAKEN,
	NOT_TAKEN,
	JUMP,
	RANDOM,
	RIGGED,
	CALL,
	CALL_ONLY,
	INDIRECT,
	INDIRECT_RANDOM,
	INDIRECT_CALL,
};

/* An indirect branch leads to one of these lines, each of which holds a return. */
enum { TARGETS = 16, TARGET_STEP = 64 };

// clang-format off
#define LOOP(count, body)                                                                          \
	__asm__ volatile(ASM_SAVE_STACK(stack)                                                     \
	                 ASM_JUMP("1f")                                                            \
	                 "7:" ASM_RETURN ".balign 16\n"                                            \
	                 "8:" ASM_JUMP_TO(line) ".balign 16\n"                                     \
	                 "1:" ASM_TIMES(count, body)                                               \
	                 ASM_REPEAT(n, "1b")                                                       \
	                 ASM_RESTORE_STACK(stack)                                                  \
	                 : INOUT(random), INOUT(n), TEMP(line), TEMP(stack)                        \
	                 : IN(half), IN(multiplier), IN(base), IN(step), IN(targets) : ISA_CALL_CLOBBERS)
#define AIM ASM_DRAW(line, targets) ASM_ADD(line, base)

/* A skipped no-op keeps a branch from leading to the next instruction, which some treat apart. */
#define LOOP_TAKEN(count) LOOP(count, ASM_JUMP_IF_BELOW(step, half, "2f") ASM_NOP "2:")
#define LOOP_NOT_TAKEN(count) LOOP(count, ASM_JUMP_IF_BELOW(half, step, "1b"))
#define LOOP_JUMP(count) LOOP(count, ASM_JUMP("2f") ASM_NOP "2:")
#define LOOP_RANDOM(count) LOOP(count, ASM_RANDOM ASM_JUMP_IF_BELOW(random, half, "2f")            \
	ASM_JUMP("3f") "2:" ASM_JUMP("3f") ASM_NOP "3:")
#define LOOP_CALL(count) LOOP(count, ASM_CALL("7b"))
#define LOOP_CALL_ONLY(count) LOOP(count, ASM_CALL("2f") ASM_NOP "2:" ASM_FORGET_CALL)
#define LOOP_INDIRECT(count) LOOP(count, AIM ASM_CALL("8b"))
#define LOOP_INDIRECT_CALL(count) LOOP(count, AIM ASM_CALL_TO(line))
// clang-format on

static void branch_run(struct trial *trial, uint64_t units)
{
	const uint64_t kind = trial->point->params[KIND], count = trial->point->params[COUNT];
	const uint8_t *base = trial->memory.base;
	const uintptr_t half = kind == RIGGED ? 0 : UINTPTR_MAX / 2 + 1,
			multiplier = RANDOM_MULTIPLIER;
	const uintptr_t step = TARGET_STEP, targets = kind == INDIRECT_RANDOM ? TARGETS : 1;
	uintptr_t n = units, random = trial->random, line, stack;

	// clang-format off
	switch (kind) {
	case TAKEN: WITH_COUNT(count, LOOP_TAKEN) break;
	case NOT_TAKEN: WITH_COUNT(count, LOOP_NOT_TAKEN) break;
	case JUMP: WITH_COUNT(count, LOOP_JUMP) break;
	case RANDOM:
	case RIGGED: WITH_COUNT(count, LOOP_RANDOM) break;
	case CALL: WITH_COUNT(count, LOOP_CALL) break;
	case CALL_ONLY: WITH_COUNT(count, LOOP_CALL_ONLY) break;
	case INDIRECT_CALL: WITH_COUNT(count, LOOP_INDIRECT_CALL) break;
	default: WITH_COUNT(count, LOOP_INDIRECT)
	}
	// clang-format on
	trial->random = random;
}

static void expect_copy(struct point *point, uint64_t kind)
{
	switch (kind) {
	case TAKEN:
	case NOT_TAKEN:
		expect_branch(point, 2, true, kind == TAKEN);
		break;
	case JUMP:
		expect_branch(point, 1, false, true);
		break;
	case RANDOM:
	case RIGGED:
		expect_branch(point, 2 + 2, true, false);
		expect_branch(point, 1, false, true);
		expect(point, Q_INT_MULTIPLIES, 1);
		break;
	case CALL:
		expect_call(point, false);
		break;
	case CALL_ONLY:
		expect_branch(point, 1 + ISA_CALL_ACCESSES, false, true);
		expect(point, Q_CALLS, 1);
		expect(point, Q_STORES, ISA_CALL_ACCESSES);
		break;
	default:
		expect_draw(point);
		expect(point, Q_INSTRUCTIONS, 1);
		expect_call(point, kind == INDIRECT_CALL);
		if (kind != INDIRECT_CALL) {
			expect_branch(point, ISA_INDIRECT_INSNS, false, true);
			expect(point, Q_INDIRECT_BRANCHES, 1);
		}
	}
}

static bool branch_expect(struct point *point, const struct target *target, struct why *why)
{
	const uint64_t kind = point->params[KIND];
	const int count = (int)point->params[COUNT];
	struct range *expected = point->expected;
	(void)why;

	point->walk =
		(struct walk){(uint64_t)TARGETS * TARGET_STEP, TARGET_STEP, .access = ACCESS_FETCH};
	expect_windows(point, kind == RANDOM            ? 8192 / count
	                      : kind == INDIRECT_RANDOM ? 2048 / count
	                                                : 2048);
	expect_loop(point, 0);
	for (int copy = 0; copy < count; copy++)
		expect_copy(point, kind);
	if (kind == RANDOM) {
		expected[Q_MISPREDICTS] = expect_chance(point, 0.5, count);
		expected[Q_TAKEN_BRANCHES] =
			range_add(expected[Q_TAKEN_BRANCHES], expected[Q_MISPREDICTS]);
	} else if (kind == INDIRECT_RANDOM) {
		expected[Q_MISPREDICTS] = expect_chance(point, 1 - 1.0 / TARGETS, count);
		expected[Q_INDIRECT_MISPREDICTS] = expected[Q_MISPREDICTS];
	} else if (kind == CALL_ONLY) {
		expect_modelled(point, target, MODEL_WHOLE_ISA, "expects each call to return");
	}
	return true;
}

static bool branch_prepare(struct trial *trial, struct why *why)
{
	return walk_write_functions(&trial->walk, &trial->memory, 0, why);
}

static const struct default_points branch_points[] = {
	{.params = "kind=taken|not-taken|jump|random|rigged|call|call-only count=1|4"},
	{.params = "kind=indirect|indirect-random|indirect-call count=1|4"},
	{0},
};

const struct kernel kernel_branch = {
	.name = "branch",
	.summary = "branches of one kind, predictable or not",
	.unit = "round",
	.params = {{"kind", "the kind of branch",
                    CHOICES("taken", "not-taken", "jump", "random", "rigged", "call", "call-only",
                            "indirect", "indirect-random", "indirect-call")},
                   PARAM_UNROLLED("count", "branches of that kind in a round")},
	.points = branch_points,
	.expect = branch_expect,
	.prepare = branch_prepare,
	.run = branch_run,
};
