/* The weights of an event that has rows outside its claim. */
#pragma once

#include "calibrate/judge/inquiry.h"

/* The nearest thing to the claim that explains them, or else freely. */
void weigh_deviation(struct inquiry *);
/* One row is outside it: a weight that counts there is to be measured more closely. */
void weigh_suspicion(struct inquiry *, size_t row);
