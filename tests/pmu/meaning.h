/* What each code counts on the constructed processor. */
#pragma once

#include "tests/pmu/machine.h"
#include "tests/pmu/work.h"

struct meaning {
	double weights[QUANTITY_BUILT_IN];
	double ticks_a_ns;
};

void meanings_load(void);
/*
 * An event with a claim counts what that says, and of what it leaves open as much as the machine's
 * prefetchers show. Any other raw code counts the same as one of those, or nothing. False for a
 * generic event without a claim, which Linux would not know.
 */
bool meaning_of_code(const struct pmu *, uint32_t type, uint64_t config, uint64_t config1,
                     struct meaning *);
struct meaning meaning_of_software(uint64_t config);
