/* Loops over GLib's arrays. The index is ITEM_at, and the array may grow meanwhile. */
#pragma once

#include <glib.h>

/* for_each_pointer (const struct event, event, events): each pointer that a GPtrArray holds. */
#define for_each_pointer(type, item, array)                                                        \
	FOR_EACH_(type, item, (array)->len, (array)->pdata[item##_at])

/* The same with a pointer to each element of a GArray. */
#define for_each_element(type, item, array)                                                        \
	FOR_EACH_(type, item, (array)->len, &g_array_index(array, type, item##_at))

/* The outer loop only declares the index, so break and continue work as usual. */
#define FOR_EACH_(type, item, count, next)                                                         \
	for (guint item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                   \
		for (type * item; item##_at < (count) && (item = (next), 1); item##_at++)
