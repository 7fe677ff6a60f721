/* A weighted sum of events as another tool takes it. */
#pragma once

#include "calibrate/analysis/ranking.h"
#include "calibrate/measure/selection.h"

/* "perf", "papi" or "likwid". */
bool export_knows(const char *tool);
/*
 * The text ends in a newline; NULL unless each of its events is one code that the tool can be
 * given. The title says what it counts, and the selection whose codes they are. Free with g_free().
 */
char *export_candidate(const struct candidate *, const char *tool, const char *title,
                       struct selection *);
