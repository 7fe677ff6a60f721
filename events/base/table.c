#include "events/base/table.h"

struct table {
	int indent;
	struct table_column *columns; /* the least width grows with the cells */
	guint count;
	GPtrArray *cells;
	guint printed;
};

struct table *table_new(int indent, const struct table_column *columns, guint count)
{
	return new_of(struct table, indent, g_memdup2(columns, count * sizeof *columns), count,
	              texts_new(), 0);
}

void table_add(struct table *table, ...)
{
	va_list cells;

	va_start(cells, table);
	for (guint i = 0; i < table->count; i++) {
		struct table_column *column = &table->columns[i];
		char *cell = text_printable(va_arg(cells, const char *) ?: "");

		if (!column->most || text_width(cell) <= column->most)
			column->least = MAX(column->least, text_width(cell));
		g_ptr_array_add(table->cells, cell);
	}
	va_end(cells);
}

void table_print_row(struct table *table)
{
	int start = table->indent, cursor = 0;

	for (guint i = 0; i < table->count; i++) {
		const struct table_column *column = &table->columns[i];
		const char *cell = table->cells->pdata[table->printed++];
		const int width = text_width(cell);

		if (!column->least && !*cell)
			continue;
		if (i)
			start += column->close ? 1 : 2;
		if (*cell && i && cursor > start - (column->close ? 1 : 2)) {
			print("\n");
			cursor = 0;
		}
		if (*cell && column->wrapped) {
			print("%*s", start - cursor, "");
			print_wrapped(start, start, "%s", cell);
			return;
		}
		if (*cell) {
			const int from = start + (column->right ? column->least - width : 0);

			print("%*s%s", from - cursor, "", cell);
			cursor = from + width;
		}
		start += column->least;
	}
	print("\n");
}

void table_finish(struct table *table)
{
	while (table->printed < table->cells->len)
		table_print_row(table);
	g_ptr_array_unref(table->cells);
	g_free(table->columns);
	g_free(table);
}
