#include "calibrate/report/answers/answers.h"
#include "events/base/json_value.h"
#include "events/base/table.h"

static json_t *metric_to_json(const struct metric *metric, const char *result)
{
	json_t *parts = json_array();

	for (int p = 0; p < metric->part_count; p++)
		for_each_pointer (const struct event, event, metric->parts[p].events)
			json_array_append_new(
				parts,
				json_pack("{ss ss so sb}", "role",
			                  p && metric->is_ratio ? "denominator" : "numerator",
			                  "event", event->name, "claim",
			                  claim_to_json(event->claim), "claims_agree",
			                  metric->parts[p].claims_agree));
	return json_pack("{ss ss ss sb sb ss? so so so*}", "name", metric->definition->name, "file",
	                 metric->definition->path, "verdict", metric_verdict_name(metric->verdict),
	                 "by_claims", metric->by_claims, "only_time", metric->only_time, "promise",
	                 metric->promise, "summary", text_to_json(metric->summary), "parts", parts,
	                 "result", text_to_json(result));
}

/* Those of one file, from the given index on. Returns the next index. */
static guint print_file(const GPtrArray *metrics, guint next, const char *arch, bool verbose)
{
	enum { NAMES_TOLD = 12 };
	const char *path = ((struct metric *)metrics->pdata[next])->definition->path;
	struct table *table = table_of(2, {.most = 34}, {.least = 13}, {.wrapped = true});
	g_autoptr(GString) unknown = g_string_new(NULL), times = g_string_new(NULL);
	int unknown_count = 0;

	print("%s, for %s:\n", path, arch);
	for (; next < metrics->len; next++) {
		const struct metric *metric = metrics->pdata[next];

		if (!g_str_equal(metric->definition->path, path))
			break;
		if (metric->promise)
			table_add(table, metric->definition->name,
			          metric_verdict_name(metric->verdict), metric->summary);
		else if (metric->only_time)
			list_append(times, ", ", "%s", metric->definition->name);
		else if (unknown_count++ < NAMES_TOLD || verbose)
			list_append(unknown, ", ", "%s", metric->definition->name);
	}
	table_finish(table);
	if (unknown_count > NAMES_TOLD && !verbose)
		g_string_append_printf(unknown, " and %d more, which --verbose names",
		                       unknown_count - NAMES_TOLD);
	if (unknown_count)
		print_indented(
			2,
			"Untestable, since the kernels know nothing that their names promise: %s.",
			unknown->str);
	if (times->len)
		print_indented(2, "Not checked, as they are only times or clock rates: %s.",
		               times->str);
	print("\n");
	return next;
}

void metrics_print(const struct metrics *metrics, bool json, bool verbose)
{
	const char *result = metrics->result ? metrics->result->path : NULL;
	g_autoptr(GString) tally = g_string_new(NULL);

	if (json) {
		json_t *array = json_array();

		for_each_pointer (const struct metric, metric, metrics->all)
			json_array_append_new(array, metric_to_json(metric, result));
		print_json(array);
		return;
	}
	if (metrics->result && machine_is_simulated(metrics->result))
		print("Counted on a simulated machine, which proves nothing of any chip.\n\n");
	for (guint i = 0; i < metrics->all->len;)
		i = print_file(metrics->all, i, metrics->arch, verbose);
	if (metrics->refusal.reason && metrics->counts[METRIC_NOT_MEASURED])
		print_wrapped(0, 0, "%s", metrics->refusal.cause);
	for (enum metric_verdict verdict = 0; verdict <= METRIC_DEVIATES; verdict++)
		if (metrics->counts[verdict])
			list_append(tally, ", ", "%u %s", metrics->counts[verdict],
			            metric_verdict_name(verdict));
	if (metrics->only_time)
		list_append(tally, ", ", "%u only time", metrics->only_time);
	print("Metrics: %s\n", tally->str);
	if (result)
		print("Evidence: calibrate report %s\n", result);
}
