/* What an event is about, as people look for one. */
#pragma once

#include "calibrate/result/result.h"

/* Those up to top-down are asked of any processor. */
enum subject {
	SUBJECT_CYCLES,
	SUBJECT_INSTRUCTIONS,
	SUBJECT_BRANCHES,
	SUBJECT_ACCESSES,
	SUBJECT_L1I,
	SUBJECT_L1D,
	SUBJECT_L2,
	SUBJECT_LLC,
	SUBJECT_TLBS,
	SUBJECT_FP,
	SUBJECT_TOP_DOWN,
	SUBJECT_STALLS,
	SUBJECT_MEMORY,
	SUBJECT_LINUX,
	SUBJECT_OTHER,
	SUBJECTS,
};

const char *subject_name(enum subject);
enum subject quantity_subject(enum quantity);
/* The weights that it was found to have, or else those that its claim requires. */
struct fit event_weights(const struct result_event *);
/* Of several, the one that is furthest from the core: a count of L2's hits is about L2. */
enum subject event_subject(const struct result_event *);
