/* What `find` is asked for, as a weight for each quantity. */
#pragma once

#include "events/profile/claim.h"

/* "l1d_load_miss", or a sum such as "64*(l1d_load_miss+l1d_store_miss)". A comma adds too. */
bool wanted_parse(const char *text, const char *arch, struct range *wanted, GError **);
/* Whether the claim, which may be NULL, requires all that is wanted. */
bool wanted_is_claimed(const struct claim *, const struct range *wanted);
