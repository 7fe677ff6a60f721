/* Things that share a text, in the order in which the texts first came. It owns neither. */
#pragma once

#include "events/base/text.h"

struct group {
	const char *text;
	GPtrArray *items;
};

typedef struct {
	GPtrArray *list; /* struct group */
	GHashTable *by_text;
} groups_t;

static inline groups_t groups_new(void)
{
	return (groups_t){g_ptr_array_new_with_free_func(g_free),
	                  g_hash_table_new(g_str_hash, g_str_equal)};
}

/* Without a text the item is in no group. */
static inline void groups_add(groups_t *groups, const char *text, const void *item)
{
	if (!text)
		return;

	struct group *group = g_hash_table_lookup(groups->by_text, text);

	if (!group) {
		group = new_of(struct group, text, g_ptr_array_new());
		g_ptr_array_add(groups->list, group);
		g_hash_table_insert(groups->by_text, (char *)text, group);
	}
	g_ptr_array_add(group->items, (void *)item);
}

static inline void groups_clear(groups_t *groups)
{
	for_each_pointer (struct group, group, groups->list)
		g_ptr_array_unref(group->items);
	g_ptr_array_unref(groups->list);
	g_hash_table_unref(groups->by_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(groups_t, groups_clear)
