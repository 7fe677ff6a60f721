#include "calibrate/workload/show.h"

#include "calibrate/report/plot/gnuplot.h"
#include "events/base/terminal.h"

struct bytes_text bytes_about(double bytes)
{
	static const char *const units[] = {"", "K", "M", "G", "T"};
	struct bytes_text out;
	size_t power = 0;

	for (; bytes >= 999.5 && power + 1 < G_N_ELEMENTS(units); power++)
		bytes /= 1024;
	g_snprintf(out.text, sizeof out.text, "%.3g%s", bytes, units[power]);
	return out;
}

char *simulated_caches(const struct geometry *simulated)
{
	return g_strdup_printf("I1 %s/%u, D1 %s/%u, LL %s/%u, %u-byte lines",
	                       bytes_format(simulated->l1i.size).text, simulated->l1i.ways,
	                       bytes_format(simulated->l1d.size).text, simulated->l1d.ways,
	                       bytes_format(simulated->l3.size).text, simulated->l3.ways,
	                       simulated->l3.line);
}

static bool keep_profile(struct kept *kept, const struct run *run, const char *name,
                         const char *out, GError **error)
{
	g_autofree char *text = functions_profile(run->functions, run->command);
	g_autofree char *folder = kept->plots->len ? g_path_get_dirname(kept->plots->pdata[0])
	                                           : plot_folder_new(out, name, error);
	g_autofree char *path = folder ? g_build_filename(folder, "cachegrind.out", NULL) : NULL;

	if (path && g_file_set_contents(path, text, -1, error))
		kept->profile = g_steal_pointer(&path);
	return kept->profile;
}

bool keep_files(struct kept *kept, struct figure *figure, const struct run *run, const char *name,
                const struct showing *showing, GError **error)
{
	*kept = (struct kept){.plots = texts_new()};

	const bool saved =
		!showing->out ||
		((!figure || plot_figure(figure, showing->out, name, kept->plots, error)) &&
	         (!run || !run->functions || keep_profile(kept, run, name, showing->out, error)));

	g_clear_pointer(&figure, figure_free);
	return saved;
}

void kept_print(const struct kept *kept)
{
	g_autofree char *word = kept->profile ? shell_word(kept->profile) : NULL;

	show_sentences("Plot", kept->plots);
	if (word)
		print("Profile: cg_annotate %s\n", word);
}

void kept_clear(struct kept *kept)
{
	g_ptr_array_unref(kept->plots);
	g_free(kept->profile);
}

void show_sentences(const char *label, const GPtrArray *sentences)
{
	const int indent = (int)strlen(label) + 2;

	if (sentences->len)
		print("\n");
	for_each_pointer (const char, sentence, sentences)
		print_wrapped(0, indent, "%s: %s", label, sentence);
}
