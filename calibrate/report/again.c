#include "calibrate/report/again.h"

#include "calibrate/report/describe.h"
#include "calibrate/report/phrases.h"
#include "kernels/list.h"

static void append_word(GString *command, const char *option, const char *text)
{
	g_autofree char *word = shell_word(text);

	g_string_append_printf(command, " %s %s", option, word);
}

char *again_command(const struct result *result, const struct result_event *event)
{
	if (!event->judgement.evidence->len)
		return NULL;

	const struct observation *seen = judgement_evidence(&event->judgement, 0);
	const struct result_point *point = point_of(result, seen);
	const char *arch = result->arch;
	g_autofree char *label = result_point_label(point);
	g_auto(GStrv) words = g_strsplit(label, " ", 0);

	if (!kernel_find(point->kernel))
		return NULL;

	GString *command = g_string_new("calibrate kernel");

	for (char **word = words; *word; word++) {
		g_autofree char *safe = shell_word(*word);

		g_string_append_printf(command, " %s", safe);
	}
	g_string_append_printf(command, " -n %" G_GUINT64_FORMAT, seen->n);
	append_word(command, "--event", event->name);
	if (result->arch_file)
		append_word(command, "--arch", result->arch_file);
	else if (event->source->simulated && arch && arch_find(arch))
		append_word(command, "--arch", arch);
	if (result->events_file)
		append_word(command, "--events-file", result->events_file);
	if (event->own_claim && event->claim) {
		g_autofree char *claim = claim_format(event->claim);

		append_word(command, "--claim", claim);
	}
	return g_string_free(command, false);
}
