#include "events/base/terminal.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

static char *sanitize(const char *text, bool keep_newlines)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *clean = g_string_sized_new(strlen(valid));

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (g_unichar_isprint(c) || (c == '\n' && keep_newlines))
			g_string_append_unichar(clean, c);
		else
			g_string_append_c(clean, g_unichar_isspace(c) ? ' ' : '?');
	}
	return g_string_free(clean, false);
}

char *text_printable(const char *text)
{
	return sanitize(text, false);
}

/* While it is not negative, the lines that would have been printed. */
static int lines_counted = -1;

static void put(const char *text)
{
	if (lines_counted < 0)
		fputs(text, stdout);
	for (; lines_counted >= 0 && *text; text++)
		lines_counted += *text == '\n';
}

int print_count_lines(void (*printer)(const void *), const void *data)
{
	lines_counted = 0;
	printer(data);

	const int lines = lines_counted;

	lines_counted = -1;
	return lines;
}

void print(const char *format, ...)
{
	g_autofree char *raw = FORMATTED(format), *text = sanitize(raw, true);

	put(text);
}

void complain(const char *format, ...)
{
	g_autofree char *raw = FORMATTED(format), *text = text_printable(raw);

	fflush(stdout);
	fprintf(stderr, "calibrate: %s\n", text);
}

int text_width(const char *text)
{
	g_autofree char *clean = text_printable(text);
	int width = 0;

	for (const char *at = clean; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		width += g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
	}
	return width;
}

void print_wrapped(int column, int indent, const char *format, ...)
{
	g_autofree char *raw = FORMATTED(format), *text = text_printable(raw);
	g_autoptr(GString) out = g_string_new(NULL);
	bool first = true;

	for (char *rest = text, *word; (word = strsep(&rest, " ")); first = false) {
		const int width = text_width(word);
		const bool breaks = !first && column + 1 + width > PAGE_WIDTH;

		g_string_append_printf(out, "%s%*s%s", breaks ? "\n" : "", breaks ? indent : !first,
		                       "", word);
		column = (breaks ? indent : column + !first) + width;
	}
	put(g_string_append_c(out, '\n')->str);
}

void print_indented(int indent, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	print("%*s", indent, "");
	print_wrapped(indent, indent + 2, "%s", text);
}

void print_json(json_t *value)
{
	json_dumpf(value, stdout,
	           JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	putchar('\n');
	json_decref(value);
}

bool print_finish(GError **error)
{
	if (fflush(stdout) != 0)
		return failure(error, "standard output: %s", g_strerror(errno));
	return !ferror(stdout) || failure(error, "standard output: not all of it could be written");
}

char *shell_word(const char *word)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@%";

	return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

struct number_text number_format(double value)
{
	struct number_text out;
	char digits[sizeof out.text];
	double size = fabs(value);

	if (!(size < 1e18) || (size < 100 && value != round(value))) {
		g_ascii_formatd(out.text, sizeof out.text, "%.3g", value);
		return out;
	}

	char *at = stpcpy(out.text, value < 0 ? "-" : "");
	int count = snprintf(digits, sizeof digits, "%.0f", size);

	for (int i = 0; i < count; i++) {
		if (i > 0 && (count - i) % 3 == 0)
			*at++ = ',';
		*at++ = digits[i];
	}
	*at = '\0';
	return out;
}
