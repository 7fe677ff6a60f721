/* A program and all that it starts, under Valgrind's cache simulator. */
#pragma once

#include "calibrate/workload/counts.h"
#include "calibrate/workload/run/launch.h"

struct simulator {
	struct program *program;
	bool branches;         /* whether to simulate them too */
	int processes;         /* of the last run; 0 until the program forks or execs */
	double span;           /* the most address space that the last run had; 0 if not known */
	double search_seconds; /* for caches of very many ways: the most that they can add to a run
	                        */
};

/* Runs it on each of the fitted geometries at once, and adds a run for each, in their order. */
bool simulate(struct simulator *, const struct geometry *, int count, struct counts *, GError **);
/* Fails if what is known of the program so far rules Valgrind out. */
bool simulator_takes(const struct simulator *, GError **);
/* Says so if the program had to be run under Callgrind, or has threads. */
void simulator_note(const struct simulator *, struct counts *);
