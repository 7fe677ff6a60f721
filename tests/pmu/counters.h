/* The counters, as Linux's driver hands them out. */
#pragma once

#include "tests/pmu/work.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct counter;

/* A descriptor, or minus the errno. Its page can be mapped. */
int counter_open(const struct perf_event_attr *, int leader);
/* NULL if the descriptor is no counter's. */
struct counter *counter_of(int fd);
void counter_enable(struct counter *leader, bool on);
/* Gives the bytes that read(2) would. */
size_t counter_read(struct counter *, uint64_t *words);
void counter_close(struct counter *);
/* The register that a page's index names; false if there is none. */
bool counter_register(uint32_t number, uint64_t *value);

/* A window of the enabled group begins. Its noise follows from the group and that identity. */
void counters_begin(uint64_t window);
/* The processor does that work, and the enabled counters count it. */
void counters_count(const struct work *);
/* It does that work only when it next waits for its stores, which counters_drain() does. */
void counters_buffer(struct work);
void counters_drain(void);
uint64_t counters_clock(void);
uint64_t counters_page_faults(void);
/* From now on the host holds the last counter. */
void counters_withhold(void);
