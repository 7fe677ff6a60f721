/* Top-down shares of a core's slots, as perf or toplev worked them out from counts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What the name of a share promises. */
enum share_claim {
	SHARE_ESTIMATE, /* level 3 and below, where honest figures overlap and pass 100% */
	SHARE_PART,     /* level 2: a part of one of the following, so between 0 and 100% */
	/* Level 1: each slot is in exactly one of these. */
	SHARE_RETIRING,
	SHARE_BAD_SPECULATION,
	SHARE_FRONTEND_BOUND,
	SHARE_BACKEND_BOUND,
	SHARE_SMT_CONTENTION, /* only AMD has it */
};

struct slot_share {
	const char *name; /* as the file spells it; interned */
	enum share_claim claim;
	double percent;  /* never NAN */
	double rounding; /* the points by which printing may have changed it; mostly 0.1 */
	double running;  /* the percentage of the time that its events were counted */
};

/* The shares of one interval, place and core type. No name is there twice. */
struct breakdown {
	char *time, *place; /* as printed: "1.001141351"; "S0-D0-C0" or "CPU3". Each may be NULL. */
	const char *core_type; /* "cpu_core" or the like, if the file says; interned */
	bool needs_smt;        /* they are AMD's, whose level 1 has five shares */
	GArray *shares;        /* struct slot_share */
};

/* An array that owns its struct breakdown. */
GPtrArray *breakdowns_new(void);

/*
 * The sum of the shares of level 1. Tools leave out those that were not asked for or are small, so
 * it must be 100% only if they are complete, and else at most that.
 */
double breakdown_sum(const struct breakdown *, bool *complete);
