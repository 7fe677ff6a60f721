/* What a mistyped name may have meant. */
#pragma once

#include <glib.h>

/*
 * The end of a message: "; did you mean A or B?", or the other ending if none of the names is near.
 * Case, the kind of punctuation and a "pmu::" prefix make no difference. It is interned.
 */
const char *nearest_hint(const char *typed, const GPtrArray *names, const char *otherwise);
