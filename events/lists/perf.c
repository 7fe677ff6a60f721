/*
 * perf lists a processor's events only beside a PMU, and only as text before Linux 6.2. So it is
 * shown a folder with one bare PMU in place of /sys, and told the processor. That works without
 * counters and for other processors, and spares the time for the PMUs outside the cores.
 */
#include "events/base/child.h"
#include "events/base/text.h"
#include "events/lists/list.h"

#include <glib/gstdio.h>

enum { PATIENCE_SECONDS = 10 };

static char *run_perf(const char *root, const struct cpu_id *id)
{
	g_autofree char *signature = cpu_id_signature(id);
	g_autofree char *sysfs = g_strconcat("SYSFS_PATH=", root, NULL);
	g_autofree char *cpuid = g_strconcat("PERF_CPUID=", signature, NULL);
	g_autoptr(GString) output = g_string_new(NULL);
	char *argv[] = {"env",       sysfs,          cpuid, "perf", "list",
	                "--details", "--deprecated", "pmu", NULL};
	struct child perf = {.argv = argv, .seconds_most = PATIENCE_SECONDS, .transcript = output};

	if (!children_run((struct child *[]){&perf}, 1, NULL, NULL) || perf.status)
		return NULL;
	return g_utf8_make_valid(output->str, (gssize)output->len);
}

static char *ask_perf(const char *pmu, const struct cpu_id *id)
{
	g_autofree char *root = g_dir_make_tmp("calibrate-XXXXXX", NULL);
	if (!root)
		return NULL;

	g_autofree char *folder =
		g_strdup_printf("%s/bus/event_source/devices/%s/format", root, pmu);
	g_autofree char *type = g_strconcat(folder, "/../type", NULL);
	g_autofree char *cpus = g_strconcat(folder, "/../cpus", NULL);

	g_mkdir_with_parents(folder, 0700);
	g_file_set_contents_full(type, "4\n", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
	g_file_set_contents_full(cpus, "0\n", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);

	char *text = run_perf(root, id);

	g_remove(type);
	g_remove(cpus);
	for (; g_str_has_prefix(folder, root); *strrchr(folder, '/') = '\0')
		g_rmdir(folder);
	return text;
}

/* Cuts the text at a remark that perf has appended, and returns what followed it, or NULL. */
static char *cut_remark(char *text, const char *remark)
{
	char *at = strstr(text, remark);

	if (!at)
		return NULL;
	*at = '\0';
	return g_strstrip(at + strlen(remark));
}

/* The description is still in its brackets, and the terms in "cpu/.../". */
static void add_entry(struct list *list, const char *name, GString *said, const char *slashed)
{
	g_auto(GStrv) parts = g_strsplit(slashed, "/", -1);
	struct list_entry entry = {.name = name};
	char *text = said->len >= 2 ? g_string_truncate(said, said->len - 1)->str + 1 : said->str;

	if (g_strv_length(parts) != 3 || !strstr(parts[1], "event=") ||
	    !format_apply(&(struct format){.layout = list->owner->layout}, parts[1],
	                  &entry.encoding, NULL))
		return;
	cut_remark(text, ". Unit: ");
	cut_remark(text, " (Precise event)");
	entry.encoding.precise =
		cut_remark(text, " (Must be precise)") || strstr(slashed, "ldlat=");
	entry.errata = cut_remark(text, " Spec update: ");
	cut_remark(text, " Supports address when precise");
	entry.description = g_strstrip(text);
	entry.deprecated = strstr(text, "is deprecated");
	list_add(list, &entry);
}

/* A name is indented by two, and its description and then its terms by more. Both wrap. */
static void read_entries(struct list *list, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GString) said = g_string_new(NULL);
	g_autoptr(GString) terms = g_string_new(NULL);
	const char *name = NULL;

	for (char **line = lines; *line; line++) {
		size_t indent = strspn(*line, " ");
		char *words = g_strchomp(*line + indent);

		if (indent <= 2) {
			words[strcspn(words, " ")] = '\0';
			name = indent && !strchr(words, '/') ? words : NULL;
			g_string_truncate(said, 0);
			g_string_truncate(terms, 0);
		} else if (said->len ? !g_str_has_suffix(said->str, "]") || strchr(words, ' ') ||
		                               !strchr(words, '=')
		                     : *words == '[') {
			list_append(said, " ", "%s", words);
		} else if (g_str_has_suffix(g_string_append(terms, words)->str, "/") && name) {
			add_entry(list, g_steal_pointer(&name), said, terms->str);
		}
	}
}

GPtrArray *list_from_perf(const struct list_owner *owner)
{
	struct list list = list_new("perf", owner);
	const struct cpu_id id = arch_likely_id(owner->arch, &owner->id);
	/* perf wants a hybrid's PMU even on a part with one type of core, but not on every such
	 * part. */
	const char *pmus[] = {owner->core_type ?: "cpu", owner->core_type ? "cpu" : "cpu_core"};
	const size_t tries = !*id.vendor ? 0 : owner->layout == LAYOUT_INTEL ? 2 : 1;

	for (size_t i = 0; i < tries && !list.events->len; i++) {
		g_autofree char *text = ask_perf(pmus[i], &id);

		if (!text)
			break;
		read_entries(&list, text);
	}
	return list_finish(&list);
}
