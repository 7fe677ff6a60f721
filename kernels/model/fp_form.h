/* The widths and precisions of floating-point arithmetic. */
#pragma once

#include "kernels/model/quantity.h"

struct fp_form {
	enum quantity all, fmas; /* its additions and FMAs together, and the FMAs among them */
	int lanes;
};

enum { FP_WIDTHS = 4 };
enum fp_precision { FP_SINGLE, FP_DOUBLE, FP_PRECISIONS };

// clang-format off
static const struct fp_form fp_forms[FP_WIDTHS][FP_PRECISIONS] = {
	{{Q_FP_SCALAR_SINGLE, Q_FMA_SCALAR_SINGLE, 1}, {Q_FP_SCALAR_DOUBLE, Q_FMA_SCALAR_DOUBLE, 1}},
	{{Q_FP_128_SINGLE,    Q_FMA_128_SINGLE,    4}, {Q_FP_128_DOUBLE,    Q_FMA_128_DOUBLE,    2}},
	{{Q_FP_256_SINGLE,    Q_FMA_256_SINGLE,    8}, {Q_FP_256_DOUBLE,    Q_FMA_256_DOUBLE,    4}},
	{{Q_FP_512_SINGLE,    Q_FMA_512_SINGLE,   16}, {Q_FP_512_DOUBLE,    Q_FMA_512_DOUBLE,    8}},
};
// clang-format on

/* The form that has the quantity; where there is none, one that has no quantities. */
static inline struct fp_form fp_form_with(enum quantity q)
{
	for (int width = 0; width < FP_WIDTHS; width++)
		for (enum fp_precision precision = 0; precision < FP_PRECISIONS; precision++)
			if (fp_forms[width][precision].all == q ||
			    fp_forms[width][precision].fmas == q)
				return fp_forms[width][precision];
	return (struct fp_form){QUANTITY_NONE, QUANTITY_NONE, 0};
}
