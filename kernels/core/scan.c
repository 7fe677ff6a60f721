/*
 * Each access is of one byte, so it never straddles lines. Each loaded value is used, or the
 * simulator would drop the load. Stored values are not zero, which some processors never write
 * back.
 */
#include "kernels/core/scan.h"

// clang-format off
#define LOAD ASM_LOAD_BYTE(value, base, offset) ASM_ADD(sum, value)
#define STORE ASM_STORE_BYTE(sum, base, offset)

/* The offset wraps without a branch, so every unit is the same. */
#define ASCENDING(access)                                                                          \
	__asm__ volatile("1:" access                                                               \
	                 ASM_ADD(offset, step)                                                     \
	                 ASM_WRAP(offset, span, value)                                             \
	                 ASM_REPEAT(n, "1b")                                                       \
	                 : INOUT(offset), INOUT(sum), INOUT(n), TEMP(value)                        \
	                 : IN(base), IN(step), IN(span) : ISA_CLOBBERS)

/* The generator's low bits go round every place, as their number is a power of two. */
#define SHUFFLED(access)                                                                           \
	__asm__ volatile("1:" ASM_RANDOM                                                           \
	                 ASM_MOVE(offset, random)                                                  \
	                 ASM_AND(offset, mask)                                                     \
	                 ASM_MUL(offset, step)                                                     \
	                 access                                                                    \
	                 ASM_REPEAT(n, "1b")                                                       \
	                 : INOUT(random), INOUT(sum), INOUT(n), TEMP(offset), TEMP(value)          \
	                 : IN(base), IN(step), IN(mask), IN(multiplier) : ISA_CLOBBERS)

/* Each address waits for the load before it, so that the time is a latency. */
#define RANDOM_LOADS                                                                               \
	__asm__ volatile("1:" ASM_DRAW(offset, places)                                             \
	                 ASM_AND(sum, zero)                                                        \
	                 ASM_ADD(offset, sum)                                                      \
	                 ASM_LOAD_BYTE(sum, base, offset)                                          \
	                 ASM_REPEAT(n, "1b")                                                       \
	                 : INOUT(random), INOUT(sum), INOUT(n), TEMP(offset)                       \
	                 : IN(base), IN(step), IN(places), IN(multiplier), IN(zero) : ISA_CLOBBERS)

#define RANDOM_STORES                                                                              \
	__asm__ volatile("1:" ASM_DRAW(offset, places)                                             \
	                 STORE                                                                     \
	                 ASM_REPEAT(n, "1b")                                                       \
	                 : INOUT(random), INOUT(n), TEMP(offset)                                   \
	                 : IN(base), IN(step), IN(places), IN(multiplier), IN(sum) : ISA_CLOBBERS)
// clang-format on

struct walk scan_walk(const struct point *point, enum order order)
{
	const uint64_t *params = point->params;

	return (struct walk){.size = params[SCAN_SIZE],
	                     .step = params[SCAN_STEP],
	                     .access = params[SCAN_OP] ? ACCESS_STORE : ACCESS_LOAD,
	                     .order = order,
	                     .huge = params[SCAN_PAGES],
	                     .cold = params[SCAN_START] == START_COLD,
	                     .cold_tlb = params[SCAN_START] == START_COLD_TLB};
}

void scan_expect_instructions(struct point *point, const struct walk *walk)
{
	const bool store = walk->access == ACCESS_STORE;
	const int access = store ? 1 : 2;

	expect(point, store ? Q_STORES : Q_LOADS, 1);
	expect(point, Q_INSTRUCTIONS, ISA_INDEX_INSNS);
	if (walk->order == ORDER_ASCENDING) {
		expect_loop(point, access + 1 + ISA_WRAP_INSNS);
	} else if (walk->order == ORDER_SHUFFLED) {
		expect_loop(point, 5 + access);
		expect(point, Q_INT_MULTIPLIES, 2);
	} else {
		expect_loop(point, store ? 1 : 3);
		expect_draw(point);
	}
}

void scan_run(struct trial *trial, uint64_t units)
{
	const uint8_t *base = trial->memory.base;
	const uintptr_t step = trial->walk.step, places = walk_places(&trial->walk);
	const uintptr_t span = places * step, mask = places - 1;
	const uintptr_t multiplier = RANDOM_MULTIPLIER, zero = 0;
	const bool store = trial->walk.access == ACCESS_STORE;
	uintptr_t n = units, offset = trial->cursor, random = trial->random, sum = 1, value;

	if (trial->walk.order == ORDER_RANDOM && store)
		RANDOM_STORES;
	else if (trial->walk.order == ORDER_RANDOM)
		RANDOM_LOADS;
	else if (trial->walk.order == ORDER_SHUFFLED && store)
		SHUFFLED(STORE);
	else if (trial->walk.order == ORDER_SHUFFLED)
		SHUFFLED(LOAD);
	else if (store)
		ASCENDING(STORE);
	else
		ASCENDING(LOAD);
	trial->cursor = offset;
	trial->random = random;
}

bool scan_expect(struct point *point, const struct target *target, struct why *why)
{
	const struct walk *walk = &point->walk;
	const uint64_t line = cache_line(&target->geometry.l1d);

	if (!walk_expect(point, target, why))
		return false;
	scan_expect_instructions(point, walk);
	/* The rest of a line's loads follow its first, and may find it still on its way. */
	if (walk->access == ACCESS_LOAD && walk->step < line) {
		const double further = (double)line / (double)walk->step - 1;

		point->expected[Q_L1D_SECONDARY_MISS] =
			range_up_to(further * point->expected[Q_L1D_STREAM_MISS].hi);
		point->once[Q_L1D_SECONDARY_MISS] =
			range_up_to(further * point->once[Q_L1D_STREAM_MISS].hi);
	}
	return true;
}
