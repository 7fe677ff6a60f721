/* Opening one event with perf_event_open(2), and what the kernel says of its PMUs. */
#pragma once

#include "events/event.h"

#include <sys/types.h>

/* How an event is opened, beside what it counts. The fields are those of perf_event_attr. */
struct perf_mode {
	pid_t pid; /* 0 for the calling thread; -1 for all that runs on the processor */
	int cpu;
	bool disabled, pinned, inherit, enable_on_exec;
	/* read() gives the values of the whole group. It always gives both times. */
	bool read_group;
};

/* A descriptor that closes on exec, or minus the errno. The leader is -1 for a new group. */
int perf_open(const struct encoding *, const struct perf_mode *, int leader);
/* Whether the calling thread could open it: 0, or the errno. */
int perf_probe(const struct encoding *);

/* Whether the processor's own counters count it, not the kernel or another device. */
bool perf_is_hardware(const struct encoding *);
/* Whether the kernel drives the processor's counters, even if we may not use them. */
bool perf_has_pmu(void);
/* False if those counters cannot leave Linux's own work out, as on RISC-V without Sscofpmf. */
bool perf_tells_modes_apart(void);
/* $CALIBRATE_READ forces reads by "user" or by "syscall". This refuses any other value. */
bool perf_check_environment(GError **);
/* kernel.perf_event_paranoid; false if this kernel has no perf events. */
bool perf_paranoid(int *level);
