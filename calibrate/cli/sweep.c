#include "calibrate/workload/sweep/sweep.h"
#include "calibrate/cli/commands.h"
#include "calibrate/measure/selection.h"

static bool run_sweep(struct sweep *sweep, const struct options *options, GError **error)
{
	struct program program;
	const bool ran =
		program_open(&program, options->program, options->prepare, error) &&
		sweep_run(sweep, &(struct simulator){.program = &program}, options->jobs, error);

	program_close(&program);
	return ran;
}

enum status command_sweep(const struct options *options, GError **error)
{
	if (!options->program || !*options->program || *options->operands)
		return command_failure(error,
		                       "sweep takes -- and a program; try `calibrate sweep -- ls`");

	g_autoptr(selection_t) selection = selection_new_empty(options_selection(options), error);
	const struct showing showing = {options->json, options->no_plots ? NULL : options->out};
	struct sweep sweep;

	if (!selection)
		return STATUS_ERROR;

	const bool done =
		sweep_plan(&sweep, &selection->geometry, options->level, options->sizes, error) &&
		(options->cpu < 0 || host_pin(selection->host, options->cpu, error)) &&
		run_sweep(&sweep, options, error) &&
		sweep_show(&sweep, selection->arch_name, &showing, error);

	sweep_clear(&sweep);
	return done ? STATUS_OK : STATUS_ERROR;
}
