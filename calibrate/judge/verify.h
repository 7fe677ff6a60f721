/* Where no row is outside the claim: the weights that it requires, and how closely they are known.
 */
#pragma once

#include "calibrate/judge/inquiry.h"

void verify_claim(struct inquiry *);
