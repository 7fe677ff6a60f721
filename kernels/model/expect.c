#include "kernels/model/expect.h"

void expect(struct point *point, enum quantity q, double count)
{
	point->expected[q] = range_add(point->expected[q], range_exact(count));
}

void expect_branch(struct point *point, int instructions, bool conditional, bool taken)
{
	expect(point, Q_INSTRUCTIONS, instructions);
	expect(point, Q_BRANCHES, 1);
	expect(point, Q_COND_BRANCHES, conditional);
	expect(point, Q_TAKEN_BRANCHES, taken);
}

void expect_loop(struct point *point, int further_instructions)
{
	expect_branch(point, 2 + further_instructions, true, true);
}

void expect_draw(struct point *point)
{
	expect(point, Q_INSTRUCTIONS, 3 + ISA_PICK_INSNS);
	expect(point, Q_INT_MULTIPLIES, 3);
}

void expect_loads(struct point *point, const struct target *target, uint64_t bytes, int count)
{
	expect(point, Q_INSTRUCTIONS, count * (1 + ISA_INDEX_INSNS));
	expect(point, Q_LOADS, count);
	if (bytes < 16)
		return;
	expect(point, bytes == 16 ? Q_LOADS_128 : bytes == 32 ? Q_LOADS_256 : Q_LOADS_512, count);
	expect_feature(point,
	               bytes == 16   ? ISA_FP_128
	               : bytes == 32 ? ISA_FP_256
	                             : ISA_FP_512,
	               "vectors of that width");
	if (bytes == 64)
		expect_modelled(point, target, MODEL_WHOLE_ISA, "has no vectors of that width");
}

void expect_call(struct point *point, bool indirect)
{
	expect_branch(point, indirect ? ISA_INDIRECT_INSNS : 1, false, true);
	expect_branch(point, 1, false, true);
	expect(point, Q_CALLS, 1);
	expect(point, Q_RETURNS, 1);
	expect(point, Q_INDIRECT_BRANCHES, indirect);
	expect(point, Q_INDIRECT_CALLS, indirect);
	expect(point, Q_STORES, ISA_CALL_ACCESSES);
	expect(point, Q_LOADS, ISA_CALL_ACCESSES);
}

void expect_unknown_misses(struct point *point)
{
	for (enum quantity q = 0; q < QUANTITY_BUILT_IN; q++)
		if (quantity_family(q) != FAMILY_RETIRED && quantity_family(q) != FAMILY_SYSTEM &&
		    quantity_kind(q) != KIND_SHARED && quantity_kind(q) != KIND_SIBLING)
			point->expected[q] = RANGE_UNKNOWN;
}

struct range expect_chance(const struct point *point, double chance, int draws_a_unit)
{
	/* Four standard deviations of the slope between n and 4n. */
	const double n = (double)point->windows[point->window_count - 1] / 4;
	const double spread = 4 * sqrt(chance * (1 - chance) * draws_a_unit * 5 * n) / (3 * n);
	const double mean = chance * draws_a_unit;

	return (struct range){fmax(0, mean - spread), fmin(draws_a_unit, mean + spread)};
}

void expect_windows(struct point *point, uint64_t units)
{
	if (point->windows[0])
		units = point->windows[0];
	point->windows[0] = units;
	point->windows[1] = 4 * units;
	point->window_count = 2;
}

bool expect_only_if(struct point *point, bool holds, const char *reason)
{
	point->inapplicable |= !holds;
	return holds || because(&point->left_out, "%s", reason);
}

bool expect_feature(struct point *point, enum isa_feature feature, const char *what)
{
	return processor_has(feature) ||
	       because(&point->left_out, "this processor has no %s", what);
}

bool expect_flush(struct point *point)
{
	return point->walk.access == ACCESS_FETCH
	               ? expect_feature(point, ISA_FLUSH_CODE,
	                                "instruction to flush a line of code")
	               : expect_feature(point, ISA_FLUSH, "cache flush that programs may use");
}

bool expect_modelled(struct point *point, const struct target *target, enum modelled model,
                     const char *reason)
{
	point->inapplicable |= !models(target, model);
	return models(target, model) || because(&point->left_out, "the simulator %s", reason);
}
