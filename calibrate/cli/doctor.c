#include "calibrate/cli/commands.h"
#include "calibrate/report/answers/answers.h"
#include "events/perf/perf.h"

enum status command_doctor(const struct options *options, GError **error)
{
	if (!perf_check_environment(error))
		return STATUS_ERROR;

	g_autoptr(selection_t) selection = selection_new_empty(options_selection(options), error);

	return selection && doctor_print(selection, options->json, error) ? STATUS_OK
	                                                                  : STATUS_ERROR;
}
