/* How much memory this process may use. Past that it would be killed, not refused. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool memory_allows(uint64_t bytes);
/* Whether a mapping of that size leaves room under `ulimit -v` for the rest of the run. */
bool address_space_allows(uint64_t bytes);

/* The number after the key, in the file's first line that starts with that. */
bool read_number(const char *path, const char *key, uint64_t *value);
