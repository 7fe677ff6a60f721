#include "kernels/model/quantity.h"

#include <string.h>

static struct {
	const char *name, *meaning;
	enum level level;
	enum kind kind;
	enum side side;
} quantities[QUANTITY_MAX] = {
#define X(id, name, level, kind, side, meaning)                                                    \
	[Q_##id] = {#name, meaning, LEVEL_##level, KIND_##kind, SIDE_##side},
#include "kernels/model/quantity_list.h"
#undef X
};

static int count = QUANTITY_BUILT_IN;

int quantity_count(void)
{
	return count;
}

const char *quantity_name(enum quantity q)
{
	return quantities[q].name;
}

const char *quantity_meaning(enum quantity q)
{
	return quantities[q].meaning;
}

enum level quantity_level(enum quantity q)
{
	return quantities[q].level;
}

enum kind quantity_kind(enum quantity q)
{
	return quantities[q].kind;
}

enum side quantity_side(enum quantity q)
{
	return quantities[q].side;
}

enum family quantity_family(enum quantity q)
{
	if (quantities[q].level >= LEVEL_TLB)
		return FAMILY_TLB;
	/* Nothing is known of a file's own quantity, so it gets the most lenient tolerance. */
	if (quantities[q].level != LEVEL_CORE || quantities[q].kind == KIND_UNKNOWN)
		return FAMILY_CACHE;
	if (quantities[q].kind == KIND_MISPREDICT)
		return FAMILY_PREDICTOR;
	return quantities[q].kind == KIND_SYSTEM ? FAMILY_SYSTEM : FAMILY_RETIRED;
}

const char *family_name(enum family family)
{
	static const char *const names[] = {"retired", "system", "predictor", "cache", "tlb"};

	return names[family];
}

enum quantity quantity_find(const char *name)
{
	for_each_quantity (q)
		if (strcmp(quantities[q].name, name) == 0)
			return q;
	return QUANTITY_NONE;
}

enum quantity quantity_intern(const char *name)
{
	enum quantity known = quantity_find(name);
	if (known != QUANTITY_NONE || count == QUANTITY_MAX)
		return known;

	const char *copy = strdup(name);
	if (!copy)
		return QUANTITY_NONE;
	quantities[count].name = quantities[count].meaning = copy;
	return count++;
}

enum quantity quantity_of(enum level level, enum kind kind, enum side side)
{
	for (enum quantity q = 0; q < QUANTITY_BUILT_IN; q++)
		if (quantities[q].level == level && quantities[q].kind == kind &&
		    (quantities[q].side & side) == side)
			return q;
	return QUANTITY_NONE;
}

enum quantity quantity_at(enum quantity q, enum level level)
{
	return quantity_of(level, quantities[q].kind, quantities[q].side);
}

enum quantity quantity_at_last_level(enum quantity q)
{
	return quantities[q].level == LEVEL_L2 ? quantity_at(q, LEVEL_LLC) : QUANTITY_NONE;
}

struct range quantity_sum(const struct range *weights, const struct range *amounts)
{
	struct range sum = {0, 0};

	for_each_quantity (q)
		if (!range_is_zero(weights[q]))
			sum = range_add(sum, range_multiply(amounts[q], weights[q]));
	return sum;
}
