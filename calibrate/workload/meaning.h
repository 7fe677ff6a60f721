/* What an event of a comparison counts, and which of Cachegrind's counters count the same. */
#pragma once

#include "calibrate/measure/selection.h"
#include "calibrate/result/result.h"

struct meaning {
	const char *name; /* without a core type */
	bool known;       /* it has a claim or a fit */
	bool software;    /* the kernel counts it */
	bool fitted;      /* the weights are what a result found, not what a document says */
	struct claim claim;
	const struct arch *arch; /* the processor that it is known to be of, or NULL */
	bool may_be_l2;    /* it is cache-misses, and the processor may be one where that is L2's */
	unsigned columns;  /* 0 if Cachegrind has nothing like it */
	bool user, kernel; /* the modes that it counts in */
};

struct meanings {
	struct selection *selection;
	const struct result *result; /* judged; or NULL */
	/* The counts were taken on the selection's arch, so raw codes and geometry are its. */
	bool arch_known;
	bool live; /* the events are the selection's own */
	GHashTable *by_name;
};

void meanings_clear(struct meanings *);
/*
 * The meaning of an event as a tool spells it, which lives as long as the table. A name without a
 * mode counts in both, unless the tool's default is user mode.
 */
const struct meaning *meaning_of(struct meanings *, const char *event, bool user_mode);
/* The kernel's PMU of a core type that the name is qualified with, or NULL. */
const char *meaning_core_type(const char *event);

static inline bool meaning_requires(const struct meaning *meaning, enum quantity quantity)
{
	return meaning->claim.weights[quantity].lo > 0;
}

/* 1 or -1 if the quantity is one that the event is for; 0 for the rest, and for mere extras. */
int meaning_sign(const struct meaning *, enum quantity);
