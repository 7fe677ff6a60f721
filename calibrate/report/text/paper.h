/* One row an event, for a paper. */
#pragma once

#include "calibrate/result/result.h"

enum table_format { TABLE_NONE, TABLE_MARKDOWN, TABLE_LATEX, TABLE_CSV };

/* The results share a CSV table, and otherwise have one each. */
void paper_print(const struct result *const *, guint count, enum table_format);
