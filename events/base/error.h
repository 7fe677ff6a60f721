/* The GError domain of the whole program. A message names the thing, the cause and the way out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CALIBRATE_ERROR g_quark_from_static_string("calibrate")

/* Sets the error and is false, so that a function can end with "return failure(error, ...)". */
#define failure(error, ...) (g_set_error(error, CALIBRATE_ERROR, 0, __VA_ARGS__), false)
/* The same for a function that returns a pointer. */
#define failure_null(error, ...) (g_set_error(error, CALIBRATE_ERROR, 0, __VA_ARGS__), NULL)
/* Puts the place before the error that is set, and is false. */
#define failure_at(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* Like g_auto(), for a struct: the function gets its address whichever way its scope is left. */
#define cleared_by(function) __attribute__((cleanup(function)))
