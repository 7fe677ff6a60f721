#include "events/guard.h"
#include "events/own_loop.h"
#include "events/sim/sim.h"
#include "events/sim/sim_protocol.h"

#include <stdio.h>

/* Debian has no Valgrind for RISC-V. */
#if __has_include(<valgrind/callgrind.h>) || !defined(__riscv)
#include <valgrind/callgrind.h>
#else
#define RUNNING_ON_VALGRIND false
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_TOGGLE_COLLECT
#define CALLGRIND_DUMP_STATS_AT(label)
#define CALLGRIND_ZERO_STATS
#endif

static bool collecting;

static void toggle_collecting(void)
{
	collecting = !collecting;
	CALLGRIND_TOGGLE_COLLECT;
}

/* Callgrind simulates the caches all the time, but counts only between the toggles. */
static bool simulate_windows(struct trial *trial, void *data, struct why *why)
{
	const struct point *point = data;

	for (int i = 0; i < SIM_REPEATS * point->window_count; i++) {
		uint64_t units = point->windows[i % point->window_count];

		if (!trial_arm(trial, units, why))
			return false;
		toggle_collecting();
		if (units)
			trial_run(trial, units);
		toggle_collecting();
		CALLGRIND_DUMP_STATS_AT(SIM_DUMP_LABEL);
		if (!trial_verify(trial, units, why))
			return false;
	}
	return true;
}

int sim_worker_main(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
	struct sim_request request;

	if (!RUNNING_ON_VALGRIND) {
		(void)fputs("calibrate: sim-worker is for calibrate's own use, under Valgrind\n",
		            stderr);
		return 2;
	}
	/* Loading the libraries went by without the cost of simulating it. */
	CALLGRIND_START_INSTRUMENTATION;
	while (fread(&request, sizeof request, 1, stdin) == 1) {
		struct why why = {""};

		request.point.kernel = kernels[request.kernel] ?: &kernel_own_loop;

		bool done = guard_trial(&request.point, &request.target, simulate_windows,
		                        &request.point, &why);

		if (collecting) {
			toggle_collecting();
			CALLGRIND_ZERO_STATS;
		}
		dprintf(SIM_REPLY_FD, "\n" SIM_POINT_END "%s\n", done ? "" : why.text);
	}
	return 0;
}
