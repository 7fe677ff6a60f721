/* What the output of compare and sweep shares. */
#pragma once

#include "calibrate/report/plot/figure.h"
#include "calibrate/workload/counts.h"
#include "events/base/error.h"
#include "events/base/json_value.h"
#include "kernels/model/geometry.h"

struct showing {
	bool json;
	const char *out; /* the folder for plots/; NULL for no plot */
};

/* Three digits of a size: "7.72M". */
struct bytes_text bytes_about(double bytes);
/* "I1 32K/8, D1 48K/12, LL 32M/16, 64-byte lines". Free with g_free(). */
char *simulated_caches(const struct geometry *simulated);

/* The files that a command leaves, in a folder of their own. */
struct kept {
	GPtrArray *plots;
	char *profile; /* or NULL */
};

/* Draws and frees the figure, and saves the run's profile, if plots are wanted. Each may be NULL.
 */
bool keep_files(struct kept *, struct figure *, const struct run *, const char *name,
                const struct showing *, GError **);
void kept_print(const struct kept *);
void kept_clear(struct kept *);

/* Each as a paragraph under the label, after an empty line. */
void show_sentences(const char *label, const GPtrArray *);
