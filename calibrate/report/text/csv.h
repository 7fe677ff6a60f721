/* The points of a judged result, for a spreadsheet: one row for each event at each point. */
#pragma once

#include "calibrate/result/result.h"

void csv_print_header(void);
void csv_print(const struct result *);
/* Any texts, up to a NULL. */
void csv_print_row(const char *const *cells);
