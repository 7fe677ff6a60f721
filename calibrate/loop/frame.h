/* The assembly around a user's body. events/own_loop.h names its entry points. */
#pragma once

#include <stdbool.h>

/*
 * The whole source, or NULL on an instruction set without a frame. The checked one looks at the
 * reserved registers after every unit. Free with g_free().
 */
char *frame_around(const char *body, const char *path, bool checked);
/* What a body did for which the checked run() gave that number, and the way out. To be freed. */
char *frame_rule(int broken);
