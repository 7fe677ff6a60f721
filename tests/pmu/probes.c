/* The curves of `calibrate timing`, made up from the caches that the machine really has. */
#include "calibrate/timing/probe.h"
#include "calibrate/timing/steps.h"
#include "tests/pmu/machine.h"
#include "tests/pmu/work.h"
#include "tests/pmu/wrap.h"

WRAP(bool, probe_prepare, (struct probe * probe, enum curve curve, uint64_t places))
{
	probe->memory[curve].written = places * probe_step(probe, curve);
	return true;
}

WRAP(double, probe_cycle, (void))
{
	return 1.0 / CYCLES_A_NS;
}

/* No level is missed if its capacity is not known. */
static double cost(enum level level, enum side side, double capacity, double size)
{
	return capacity ? step_misses(capacity, size) *
	                          work_ns_each(quantity_of(level, KIND_MISS, side))
	                : 0;
}

WRAP(double, probe_time,
     (struct probe * probe, enum curve curve, uint64_t places, G_GNUC_UNUSED uint64_t accesses))
{
	const struct geometry real = machine_geometry(machine_pmu_of(machine.cpu));
	const bool code = curve_is_of_code(curve);
	const enum side side = code ? SIDE_CODE : SIDE_LOAD;
	const double bytes = (double)(places * cache_line(&real.l1d));
	const double pages = (double)places * (double)probe_step(probe, curve) / (4096 + 64);
	const bool huge =
		probe->target->huge_pages && curve != CURVE_LOAD_PAGES && curve != CURVE_CALL_PAGES;
	const double translation = cost(LEVEL_TLB, side, code ? real.itlb : real.dtlb, pages) +
	                           cost(LEVEL_WALK, side, real.stlb, pages);

	return (code ? 11 : 1.5) + (huge ? 0 : translation) +
	       cost(LEVEL_L1, side, (double)(code ? real.l1i : real.l1d).size, bytes) +
	       cost(LEVEL_L2, side, (double)real.l2.size, bytes) +
	       cost(LEVEL_LLC, side, (double)geometry_last_level(&real)->size, bytes);
}
