#include "calibrate/workload/columns.h"

#include "events/base/text.h"

/* In the order of enum column. Before Valgrind 3.6 the last level was called L2. */
static const struct {
	const char *name, *old_name;
} column_names[] = {
	{"Ir", NULL},     {"I1mr", NULL}, {"ILmr", "I2mr"}, {"Dr", NULL},     {"D1mr", NULL},
	{"DLmr", "D2mr"}, {"Dw", NULL},   {"D1mw", NULL},   {"DLmw", "D2mw"}, {"Bc", NULL},
	{"Bcm", NULL},    {"Bi", NULL},   {"Bim", NULL},
};

unsigned column_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(column_names); i++)
		if (g_str_equal(name, column_names[i].name) ||
		    g_strcmp0(name, column_names[i].old_name) == 0)
			return 1U << i;
	return 0;
}

char *columns_name(unsigned columns)
{
	GString *name = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(column_names); i++)
		if (columns & 1U << i)
			list_append(name, "+", "%s", column_names[i].name);
	return g_string_free(name, false);
}

const struct cache *columns_cache(unsigned columns, const struct geometry *geometry)
{
	if (columns & COLUMNS_LL)
		return geometry_last_level(geometry);
	return columns == COLUMN_I1MR ? &geometry->l1i : &geometry->l1d;
}
