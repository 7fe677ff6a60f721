#include "events/sim/dump.h"

#include "events/base/lines.h"

/* Zeros at the end may be left out, and "." is a zero too. */
bool dump_add_counts(const char *at, uint64_t *sums, guint most)
{
	for (guint i = 0; *at; i++) {
		uint64_t count = 0;

		if (i == most)
			return false;
		if (*at == '.')
			at++;
		else
			for (; g_ascii_isdigit(*at); at++)
				if (__builtin_mul_overflow(count, 10, &count) ||
				    __builtin_add_overflow(count, *at - '0', &count))
					return false;
		if (*at && *at != ' ' && *at != '\t')
			return false;
		while (*at == ' ' || *at == '\t')
			at++;
		sums[i] += count;
	}
	return true;
}

static void read_cache(struct geometry *geometry, const char *text)
{
	g_autoptr(GMatchInfo) match = MATCH("^(?:I1|D1|LL|L2) cache:\\s*(?<size>\\d{1,12}) B, "
	                                    "(?<line>\\d{1,5}) B, (?<ways>\\d{0,8})",
	                                    text);
	struct cache *cache = *text == 'I'   ? &geometry->l1i
	                      : *text == 'D' ? &geometry->l1d
	                                     : &geometry->l3;

	if (match)
		*cache = (struct cache){.size = pattern_number(match, "size"),
		                        .line = pattern_number(match, "line"),
		                        .ways = pattern_number(match, "ways") ?: 1};
}

static enum dump_line read_counts(struct dump *dump, const char *numbers, enum dump_line kind)
{
	const guint most = dump->columns ? g_strv_length(dump->columns) : 0;

	memset(dump->counts, 0, sizeof dump->counts);
	return *numbers && most <= DUMP_COLUMNS_MAX && dump_add_counts(numbers, dump->counts, most)
	               ? kind
	               : DUMP_DAMAGED;
}

enum dump_line dump_take_line(struct dump *dump, const char *line)
{
	const char *rest;

	/* Nearly all lines are costs, or name a file or a function. */
	if (!g_ascii_islower(*line) || *line == 'f')
		return DUMP_OTHER;
	if ((rest = text_after(line, "summary:")))
		return read_counts(dump, rest, DUMP_SUMMARY);
	if ((rest = text_after(line, "totals:")))
		return read_counts(dump, rest, DUMP_TOTALS);
	if ((rest = text_after(line, "events:"))) {
		g_strfreev(dump->columns);
		dump->columns = g_regex_split_simple("\\s+", rest, G_REGEX_RAW, 0);
		return DUMP_COLUMNS;
	}
	if ((rest = text_after(line, "desc: Trigger:"))) {
		text_replace(&dump->trigger, "%s", rest);
	} else if ((rest = text_after(line, "desc:"))) {
		read_cache(&dump->geometry, rest);
	} else if ((rest = text_after(line, "cmd:")) && !dump->command) {
		dump->command = g_strdup(rest);
	} else if ((rest = text_after(line, "pid:"))) {
		dump->pid = (unsigned)g_ascii_strtoull(rest, NULL, 10);
	} else if ((rest = text_after(line, "thread:"))) {
		dump->thread = (unsigned)g_ascii_strtoull(rest, NULL, 10);
	} else if ((rest = text_after(line, "part:"))) {
		dump->part = (unsigned)g_ascii_strtoull(rest, NULL, 10);
		return DUMP_PART;
	}
	dump->callgrind |= g_str_has_prefix(line, "creator: callgrind");
	return DUMP_OTHER;
}

void dump_clear(struct dump *dump)
{
	g_free(dump->command);
	g_free(dump->trigger);
	g_strfreev(dump->columns);
}
