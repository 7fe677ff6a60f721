#include "calibrate/report/html/page.h"

#include "calibrate/report/html/html.h"
#include "calibrate/report/plot/template.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct page {
	const struct plot_run *run;
	char *path, *draft;
	FILE *file;
	GString *html; /* not yet written */
	GConverter *compressor;
};

static bool page_failed(const struct page *page, GError **error)
{
	return failure(error, "%s: cannot be written: %s; choose another place with --out",
	               page->path, g_strerror(errno));
}

static bool flush(struct page *page, GError **error)
{
	if (fwrite(page->html->str, 1, page->html->len, page->file) < page->html->len)
		return page_failed(page, error);
	g_string_truncate(page->html, 0);
	return true;
}

struct page *page_open(const char *path, const struct plot_run *run, bool has_plots, GError **error)
{
	struct page *page = new_of(
		struct page, .run = run, .path = g_strdup(path),
		.draft = g_strconcat(path, ".part", NULL),
		.html = g_string_new(template_text("page_head.html")),
		.compressor = G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1)));

	page->file = fopen(page->draft, "wxe");
	if (!page->file) {
		page_failed(page, error);
		page_free(page);
		return NULL;
	}
	g_string_append_printf(page->html, "<style>\n%s</style>\n", template_text("page.css"));
	html_run(page->html, run->result);
	if (!has_plots)
		g_string_append(
			page->html,
			"<p class=note>There was no gnuplot, so there are no plots. "
			"<code>calibrate report</code> draws them where there is one.</p>\n");
	g_string_append(page->html, template_text("page_table.html"));
	return page;
}

/* Gzip, then base 64. */
static char *pack(GConverter *compressor, const GString *text, GError **error)
{
	gsize room = text->len + text->len / 8 + 64, read, written;
	g_autofree guchar *packed = g_malloc(room);

	g_converter_reset(compressor);
	if (!g_converter_convert(compressor, text->str, text->len, packed, room,
	                         G_CONVERTER_INPUT_AT_END, &read, &written, error))
		return NULL;
	return g_base64_encode(packed, written);
}

/* The browser unpacks an event's details, and its plots after them, only when it is opened. */
bool page_add_event(struct page *page, const struct result_event *event, const GPtrArray *figures,
                    guint start, guint end, GError **error)
{
	g_autoptr(GString) details = g_string_new(NULL);

	html_event_details(details, page->run, event);
	for (guint i = start; i < end; i++)
		g_string_append(g_string_append_c(details, '\0'),
		                ((struct figure *)figures->pdata[i])->svg);

	g_autofree char *packed = pack(page->compressor, details, error);

	if (!packed)
		return false;
	g_string_append_printf(page->html, "<tbody data-details=\"%s\">", packed);
	html_event_row(page->html, page->run->result, event);
	g_string_append(page->html, "</tbody>\n");
	return flush(page, error);
}

bool page_finish(struct page *page, const GPtrArray *figures, GError **error)
{
	g_string_append(page->html, "</table>\n");
	for_each_pointer (const struct figure, figure, figures) {
		g_autofree char *data =
			g_base64_encode((const guchar *)figure->svg, strlen(figure->svg));

		html_add(page->html,
		         "<details class=figure><summary>%s</summary><div><img loading=lazy "
		         "alt=\"%s\" ",
		         figure->title, figure->title);
		g_string_append_printf(page->html,
		                       "src=\"data:image/svg+xml;base64,%s\"></div></details>\n",
		                       data);
	}
	g_string_append_printf(page->html, "</main>\n<script>\n%s</script>\n</html>\n",
	                       template_text("page.js"));
	if (!flush(page, error))
		return false;
	if (fclose(g_steal_pointer(&page->file)) != 0 || rename(page->draft, page->path) != 0)
		return page_failed(page, error);
	return true;
}

void page_free(struct page *page)
{
	if (page->file)
		fclose(page->file);
	unlink(page->draft);
	g_free(page->path);
	g_free(page->draft);
	g_string_free(page->html, true);
	g_object_unref(page->compressor);
	g_free(page);
}
