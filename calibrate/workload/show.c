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

bool show_figure(struct figure *figure, const char *name, const struct showing *showing,
                 GPtrArray *paths, GError **error)
{
	const bool shown =
		!figure || !showing->out || plot_figure(figure, showing->out, name, paths, error);

	g_clear_pointer(&figure, figure_free);
	return shown;
}

void show_sentences(const char *label, const GPtrArray *sentences)
{
	const int indent = (int)strlen(label) + 2;

	if (sentences->len)
		print("\n");
	for_each_pointer (const char, sentence, sentences)
		print_wrapped(0, indent, "%s: %s", label, sentence);
}
