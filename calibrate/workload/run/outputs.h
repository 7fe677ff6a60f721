/* The files that a harmless first run wrote: each later run finds them as it did, and they end as
 * it left them. */
#pragma once

#include "calibrate/workload/run/ledger.h"
#include "events/base/error.h"

struct outputs;

/* Copies them to a temporary file. The ledger must outlive this. */
struct outputs *outputs_keep(const struct ledger *first, GError **);
/* Puts the copies back, says so if one cannot be, and frees them. */
void outputs_restore(struct outputs *);

/*
 * Removes what a harmless run made, and gives what it replaced its old size, mode and times. That
 * is all that the run can have seen of it, since it did not read it.
 */
void outputs_rewind(const struct ledger *);
