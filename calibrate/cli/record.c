/* `calibrate record`: the whole PMU, in one file that can be sent. */
#include "calibrate/cli/commands.h"
#include "calibrate/measure/measure.h"
#include "calibrate/measure/probe.h"
#include "calibrate/report/wording.h"
#include "calibrate/result/file.h"
#include "events/base/terminal.h"

static bool has_counters(const struct host *host, GError **error)
{
	const struct core_type *core = &host->core_types[0];

	if (!host_pin(host, core->cpu, error))
		return false;
	return probe_counters(core) ||
	       failure(error, "record: there is nothing to record. %s", probe_refusal(core).cause);
}

/* The core PMU's events and perf's generic ones, but no stand-in. */
static void add_generic_events(struct selection *selection)
{
	selection_add_portable(selection);
	for (guint i = selection->events->len; i-- > 0;)
		if (!event_is_hardware(selection->events->pdata[i]))
			g_ptr_array_remove_index(selection->events, i);
}

static void print_saved(const struct result *result, const struct options *options)
{
	if (options->json)
		print_json(json_pack("{so si}", "path", text_to_json(result->path), "events",
		                     result->events->len));
	else
		print("Recorded %u events in %s\nIt names neither you nor this host. `calibrate "
		      "report` shows its verdicts.\n",
		      result->events->len, result->path);
}

enum status command_record(const struct options *options, GError **error)
{
	const struct measure_request request = {.source = CHOICE_PERF,
	                                        .timing = TIMING_IF_USEFUL,
	                                        .all = true,
	                                        .anonymous = true,
	                                        .describe = wording_add,
	                                        .out = options->out};
	g_autoptr(selection_t) selection =
		selection_new((struct selection_request){.cpu = options->cpu, .all = true}, error);
	g_autoptr(result_t) result = NULL;

	if (selection && has_counters(selection->host, error)) {
		add_generic_events(selection);
		result = measure(selection, &request, error);
	}
	if (result && result->path)
		print_saved(result, options);
	else if (result)
		result_write(result, stdout, false, NULL);
	return *error ? STATUS_ERROR : STATUS_OK;
}
