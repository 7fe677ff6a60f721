/*
 * The kernels' windows. The counts come from their expectations, so the kernels need not run, and
 * nothing then depends on the host's instructions, pages or memory. Under run-kernels they do run.
 */
#include "kernels/isa/isa.h"
#include "kernels/list.h"
#include "tests/pmu/counters.h"
#include "tests/pmu/machine.h"
#include "tests/pmu/noise.h"
#include "tests/pmu/work.h"
#include "tests/pmu/wrap.h"

/* Valgrind's worker is this program too, and has no machine. */
static bool kernels_run(void)
{
	return !machine.model || machine.faults & RUN_KERNELS;
}

WRAP(bool, processor_has, (enum isa_feature feature))
{
	if (machine.faults & NO_FLUSH && (feature == ISA_FLUSH || feature == ISA_FLUSH_CODE))
		return false;
	return (!kernels_run() || REAL(processor_has)(feature)) &&
	       !(machine.model && machine.model->lacks & 1U << feature);
}

WRAP(size_t, memory_page_size, (bool huge))
{
	return kernels_run() ? REAL(memory_page_size)(huge) : huge ? 2 << 20 : 4096;
}

WRAP(bool, memory_has_huge_pages, (void))
{
	return !(machine.faults & NO_HUGE_PAGES) &&
	       (!kernels_run() || REAL(memory_has_huge_pages)());
}

WRAP(struct trial *, trial_open,
     (const struct point *point, const struct target *target, struct why *why))
{
	if (kernels_run() || point->left_out.text[0])
		return REAL(trial_open)(point, target, why);

	struct trial *trial = g_new(struct trial, 1);

	*trial = (struct trial){.point = point, .target = target, .walk = point->walk};
	return trial;
}

WRAP(bool, trial_arm, (struct trial * trial, uint64_t units, struct why *why))
{
	const struct point *point = trial->point;
	uint64_t window = noise_mix(g_str_hash(point->kernel->name), units);

	for (int i = 0; i < PARAM_MAX; i++)
		window = noise_mix(window, point->params[i]);
	counters_begin(window);
	return !kernels_run() || REAL(trial_arm)(trial, units, why);
}

WRAP(void, trial_run, (struct trial * trial, uint64_t units))
{
	if (kernels_run())
		REAL(trial_run)(trial, units);
	if (!machine.model)
		return;

	struct work work = work_of_window(trial, units);

	if (machine.faults & UNBACKED_IN_RUN ||
	    (machine.faults & UNBACKED_LATE && trial->point->dependent))
		counters_withhold();
	counters_buffer(work_take_buffered(&work));
	work_interrupt(&work);
	counters_count(&work);
}

WRAP(bool, trial_verify, (struct trial * trial, uint64_t units, struct why *why))
{
	return !kernels_run() || REAL(trial_verify)(trial, units, why);
}

WRAP(void, trial_close, (struct trial * trial))
{
	if (kernels_run())
		REAL(trial_close)(trial);
	else
		g_free(trial);
}
