/* What a file does not say because it was written before anyone knew to say it. */
#pragma once

#include "calibrate/result/result.h"

/* Corrects what version 0.1.0 expected of its kernels. No reading changes, and no other file. */
void result_upgrade(struct result *);
