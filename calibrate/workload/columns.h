/* Cachegrind's counters. */
#pragma once

#include "kernels/model/geometry.h"

/* A set of them is a mask of these. */
enum column {
	COLUMN_IR = 1 << 0,
	COLUMN_I1MR = 1 << 1,
	COLUMN_ILMR = 1 << 2,
	COLUMN_DR = 1 << 3,
	COLUMN_D1MR = 1 << 4,
	COLUMN_DLMR = 1 << 5,
	COLUMN_DW = 1 << 6,
	COLUMN_D1MW = 1 << 7,
	COLUMN_DLMW = 1 << 8,
	COLUMN_BC = 1 << 9,
	COLUMN_BCM = 1 << 10,
	COLUMN_BI = 1 << 11,
	COLUMN_BIM = 1 << 12,
	COLUMNS_D1 = COLUMN_D1MR | COLUMN_D1MW,
	COLUMNS_LL = COLUMN_ILMR | COLUMN_DLMR | COLUMN_DLMW,
	COLUMNS_MISSES = COLUMN_I1MR | COLUMNS_D1 | COLUMNS_LL,
};

/* 0 if the name is not a column's. */
unsigned column_find(const char *name);
/* "D1mr+D1mw". Free with g_free(). */
char *columns_name(unsigned columns);
/* The cache of which they are the misses. */
const struct cache *columns_cache(unsigned columns, const struct geometry *);
