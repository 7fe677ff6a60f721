/*
 * The real program on a constructed machine: `simulated-pmu skylake,guest --event L1I:MISSES`.
 * Points are planned, groups are packed and counters are read as ever, but the counts and the times
 * are made up from what each window is expected to do. They say nothing of any chip.
 */
#include "tests/pmu/meaning.h"
#include "tests/pmu/wrap.h"

WRAP(int, main, (int argc, char **argv))
{
	if (argc > 1 && g_str_equal(argv[1], "sim-worker"))
		return REAL(main)(argc, argv);
	if (!machine_build(argc > 1 ? argv[1] : ""))
		return 2;
	meanings_load();
	argv[1] = argv[0];
	return REAL(main)(argc - 1, argv + 1);
}
