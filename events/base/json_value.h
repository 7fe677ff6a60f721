/* Our values as Jansson's, and walks over Jansson's. */
#pragma once

#include "events/base/each.h"

#include <jansson.h>
#include <math.h>

/* Like those of each.h, these declare their variables. What is of another type is empty. */
#define for_each_item(item, array)                                                                 \
	FOR_EACH_(json_t, item, json_array_size(array), json_array_get(array, item##_at))
#define for_each_member(key, value, object)                                                        \
	for (const char *key, *key##_once = ""; key##_once;)                                       \
		for (json_t * value; key##_once; key##_once = NULL)                                \
			json_object_foreach ((json_t *)(object), key, value)

/* A string even of bytes that are not UTF-8, as a path may be; NULL for NULL. */
static inline json_t *text_to_json(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return json_string(valid);
}

/* An object's string; NULL if it has none of that name. */
static inline const char *member_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* An array, which for NULL is empty. */
static inline json_t *texts_to_json(const GPtrArray *texts)
{
	json_t *array = json_array();

	for (guint i = 0; texts && i < texts->len; i++)
		json_array_append_new(array, text_to_json(texts->pdata[i]));
	return array;
}

/* An integer if it is whole, and null unless it is finite. */
static inline json_t *number_to_json(double value)
{
	if (value == floor(value) && fabs(value) < 0x1p63)
		return json_integer((json_int_t)value);
	return isfinite(value) ? json_real(value) : json_null();
}

/* Six digits are more than a fit or a time has. */
static inline json_t *estimate_to_json(double value)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];

	return json_real(g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", value), NULL));
}
