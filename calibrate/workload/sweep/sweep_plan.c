/* From --level and --sizes to the caches of a sweep. */
#include "calibrate/workload/sweep/sweep.h"
#include "events/sim/valgrind.h"

#define KB(n) ((uint64_t)(n) << 10)
#define MB(n) ((uint64_t)(n) << 20)

enum { SIZES_MAX = 256 };

static const struct sweep_level levels[] = {
	{{"ll", "llc", "l3"}, "last-level", COLUMNS_LL, COLUMN_I1MR | COLUMNS_D1, MB(1), MB(256)},
	/* Cachegrind's last level sees all that misses L1, and so does an L2. */
	{{"l2"}, "L2", COLUMNS_LL, COLUMN_I1MR | COLUMNS_D1, KB(128), MB(32)},
	{{"l1d", "d1", "l1"}, "L1D", COLUMNS_D1, COLUMN_DR | COLUMN_DW, KB(4), MB(1)},
	{{"l1i", "i1"}, "L1I", COLUMN_I1MR, COLUMN_IR, KB(4), MB(1)},
};

static const struct sweep_level *find_level(const char *name, GError **error)
{
	g_autofree char *lower = g_ascii_strdown(name ?: "ll", -1);

	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
		if (g_strv_contains(levels[i].names, lower))
			return &levels[i];
	return failure_null(error, "--level %s: no such cache; there are l1i, l1d, l2 and ll",
	                    name);
}

static int by_size(const void *a, const void *b)
{
	return ORDER(((const struct sweep_point *)a)->real.cache.size,
	             ((const struct sweep_point *)b)->real.cache.size);
}

static void add_size(struct sweep *sweep, uint64_t size)
{
	const struct cache cache = valgrind_fit_cache(
		(struct cache){.size = size, .ways = sweep->own.ways, .line = sweep->own.line});
	const struct sweep_point point = {.real = {cache, NAN, NULL}};

	if (cache.size != size)
		counts_note(sweep->counts, "Valgrind cannot take %s; the nearest is %s.",
		            bytes_format(size).text, bytes_format(cache.size).text);
	for_each_element (const struct sweep_point, known, sweep->points)
		if (known->real.cache.size == cache.size)
			return;
	g_array_append_val(sweep->points, point);
}

static void add_doublings(struct sweep *sweep, uint64_t first, uint64_t last)
{
	for (uint64_t size = first; size < last; size *= 2)
		add_size(sweep, size);
	add_size(sweep, last);
}

static bool read_size(char *text, uint64_t *size, GError **error)
{
	if (!bytes_parse(g_strstrip(text), size))
		return failure(error,
		               "--sizes: \"%.40s\" is no size; write a list such as 512K,3M or a "
		               "range such as 1M-64M",
		               text);
	return (*size >= KB(1) && *size <= MB(1024)) ||
	       failure(error, "--sizes: %s is outside the limits of 1K to 1G", text);
}

static bool read_sizes(struct sweep *sweep, const char *list, GError **error)
{
	g_auto(GStrv) items = g_strsplit(list, ",", -1);

	if (!*items)
		return read_size((char[]){""}, &(uint64_t){0}, error);
	for (char **item = items; *item; item++) {
		g_auto(GStrv) ends = g_regex_split_simple("-|:|\\.\\.", *item, G_REGEX_RAW, 0);
		const guint count = g_strv_length(ends);
		uint64_t first, last;

		if (!read_size(count == 2 ? ends[0] : *item, &first, error) ||
		    !read_size(count == 2 ? ends[1] : *item, &last, error))
			return false;
		add_doublings(sweep, MIN(first, last), MAX(first, last));
		if (sweep->points->len > SIZES_MAX)
			return failure(error, "--sizes: more than the limit of %d sizes",
			               SIZES_MAX);
	}
	return true;
}

bool sweep_plan(struct sweep *sweep, const struct geometry *geometry, const char *level,
                const char *sizes, GError **error)
{
	const struct geometry fitted = valgrind_fit_geometry(geometry, NULL);

	*sweep = (struct sweep){
		.level = find_level(level, error),
		.geometry = {.l1i = fitted.l1i,
	                     .l1d = fitted.l1d,
	                     .l3 = *geometry_last_level(&fitted)},
		.points = g_array_new(false, false, sizeof(struct sweep_point)),
		.counts = counts_new(),
	};
	if (!sweep->level)
		return false;
	sweep->own = g_str_equal(sweep->level->title, "L2")
	                     ? geometry->l2
	                     : *columns_cache(sweep->level->columns, geometry);
	if (sweep->level->columns == COLUMNS_LL && !(geometry->l1i.size && geometry->l1d.size))
		counts_note(sweep->counts, "The shape of L1 is not known, so a common one was "
		                           "simulated; --arch gives a processor's.");
	if (!sizes)
		add_doublings(sweep, sweep->level->first, sweep->level->last);
	else if (!read_sizes(sweep, sizes, error))
		return false;
	g_array_sort(sweep->points, by_size);
	return true;
}

void sweep_clear(struct sweep *sweep)
{
	g_array_unref(sweep->points);
	counts_free(sweep->counts);
}
