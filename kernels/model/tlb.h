/* The arithmetic of the TLBs. */
#pragma once

#include "kernels/model/point.h"

/* A TLB's entries, or the most that any processor has where they are not known. */
enum tlb { TLB_DATA, TLB_CODE, TLB_SECOND };
uint64_t tlb_entries_at_most(const struct geometry *, enum tlb);
/* Sets the point's TLB quantities. */
void tlb_expect(struct point *, const struct walk *, const struct target *);
/* The share of a warm walk on small pages that misses the first level. */
struct range tlb_miss_ratio(const struct point *, const struct walk *, const struct target *);
