#include "calibrate/cli/commands.h"
#include "calibrate/report/answers/answers.h"

enum status command_list(const struct options *options, GError **error)
{
	const char *topic = g_strv_length(options->operands) == 1 ? options->operands[0] : NULL;

	return list_print(topic, options_selection(options), options->json, error) ? STATUS_OK
	                                                                           : STATUS_ERROR;
}
