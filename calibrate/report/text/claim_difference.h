/* How two claims differ, in sentences. */
#pragma once

#include "events/profile/claim.h"

struct named_claim {
	const char *name; /* the subject of a sentence */
	struct claim claim;
};

/*
 * Adds a sentence for each way in which no counter could meet both; with open, also for what only
 * one of them leaves open. Without an L3, the last level's quantities are L2's.
 */
void claim_differences(struct named_claim, struct named_claim, bool has_l3, bool open,
                       GPtrArray *sentences);
