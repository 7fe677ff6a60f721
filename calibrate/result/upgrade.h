/* What a file does not say because it was written before anyone knew to say it. */
#pragma once

#include "calibrate/result/result.h"

/* Corrects what earlier versions expected of their kernels. No reading changes, and no other file.
 */
void result_upgrade(struct result *);
