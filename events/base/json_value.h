/* Our values as Jansson's. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <math.h>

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
