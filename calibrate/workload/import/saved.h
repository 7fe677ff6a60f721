/* Saved output of perf stat, toplev, likwid, PAPI and Valgrind, told apart by what a file holds. */
#pragma once

#include "calibrate/workload/counts.h"

/* Adds the file's runs. A file without any is an error. */
bool saved_read(const char *path, struct counts *, GError **);
