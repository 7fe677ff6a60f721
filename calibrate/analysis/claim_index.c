/*
 * Equal claims share an entry. Entries are filed under the first quantity that they require, in the
 * order of its weight, so that a search sees only those whose weight there it could meet.
 */
#include "calibrate/analysis/claim_index.h"

#include "events/base/text.h"

/* A clock requires nothing, and is filed here. */
enum { NO_QUANTITY = QUANTITY_MAX };

struct entry {
	const void *group;
	const struct claim *claim;
	GQueue numbers;      /* of its items that are left */
	struct range weight; /* of the quantity that it is filed under */
	double reach;        /* the highest such weight of it and the entries before it */
};

struct claim_index {
	GPtrArray *items;
	GHashTable *entries;
	GPtrArray *files[NO_QUANTITY + 1];
	bool sorted;
};

/* Documents for the same event leave different things open. INT_MAX if they cannot be the same. */
static int claims_apart(const struct claim *a, const struct claim *b)
{
	bool shared = a->duration == DURATION_CLOCK;
	int distance = 0;

	for_each_quantity (q) {
		struct range x = a->weights[q], y = b->weights[q];

		if (range_gap(x, y) > 0)
			return INT_MAX;
		shared |= weight_is_required(x) && weight_is_required(y);
		distance += (x.lo != y.lo || x.hi != y.hi) +
		            2 * (weight_is_required(x) != weight_is_required(y));
	}
	return shared && a->duration == b->duration ? distance : INT_MAX;
}

static guint entry_hash(const void *data)
{
	const struct claim *claim = ((const struct entry *)data)->claim;
	guint hash = 0;

	for_each_quantity (q)
		hash = 31 * hash + g_double_hash(&claim->weights[q].lo) +
		       7 * g_double_hash(&claim->weights[q].hi);
	return hash;
}

static gboolean entry_equal(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->group == b->group && claims_apart(a->claim, b->claim) == 0;
}

static void entry_free(void *entry)
{
	g_queue_clear(&((struct entry *)entry)->numbers);
	g_free(entry);
}

struct claim_index *claim_index_new(void)
{
	struct claim_index *index = g_new0(struct claim_index, 1);

	index->items = g_ptr_array_new();
	index->entries = g_hash_table_new(entry_hash, entry_equal);
	for (int q = 0; q <= NO_QUANTITY; q++)
		index->files[q] = g_ptr_array_new_with_free_func(entry_free);
	return index;
}

void claim_index_free(struct claim_index *index)
{
	g_ptr_array_unref(index->items);
	g_hash_table_unref(index->entries);
	for (int q = 0; q <= NO_QUANTITY; q++)
		g_ptr_array_unref(index->files[q]);
	g_free(index);
}

static struct range weight_at(const struct claim *claim, int file)
{
	return file == NO_QUANTITY ? range_exact(0) : claim->weights[file];
}

void claim_index_add(struct claim_index *index, const void *group, const struct claim *claim,
                     void *item)
{
	struct entry fresh = {.group = group, .claim = claim};
	int file = 0;

	while (file < NO_QUANTITY && !weight_is_required(claim->weights[file]))
		file++;
	if (claims_apart(claim, claim) != 0)
		return;

	struct entry *entry = g_hash_table_lookup(index->entries, &fresh);

	if (!entry) {
		fresh.weight = weight_at(claim, file);
		entry = g_memdup2(&fresh, sizeof fresh);
		g_hash_table_add(index->entries, entry);
		g_ptr_array_add(index->files[file], entry);
	}
	g_queue_push_tail(&entry->numbers, GUINT_TO_POINTER(index->items->len));
	g_ptr_array_add(index->items, item);
}

static int by_weight(const void *a, const void *b)
{
	return ORDER((*(struct entry *const *)a)->weight.lo,
	             (*(struct entry *const *)b)->weight.lo);
}

static void sort_file(GPtrArray *file)
{
	double reach = -INFINITY;

	g_ptr_array_sort(file, by_weight);
	for_each_pointer (struct entry, entry, file)
		entry->reach = reach = fmax(reach, entry->weight.hi);
}

static guint first_reaching(const GPtrArray *file, double least)
{
	guint low = 0, high = file->len;

	while (low < high) {
		const guint middle = (low + high) / 2;

		if (((const struct entry *)file->pdata[middle])->reach < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct entry *nearest(const struct claim_index *index, const void *group,
                             const struct claim *claim, int most)
{
	struct entry *best = NULL;

	for (int q = 0; q <= NO_QUANTITY; q++) {
		const struct range weight = weight_at(claim, q);
		const GPtrArray *file = index->files[q];

		for (guint i = first_reaching(file, weight.lo); i < file->len; i++) {
			struct entry *entry = file->pdata[i];

			if (entry->weight.lo > weight.hi)
				break;

			const int distance = entry->numbers.length && entry->group == group
			                             ? claims_apart(entry->claim, claim)
			                             : INT_MAX;

			if (distance < most ||
			    (distance == most &&
			     (!best || entry->numbers.head->data < best->numbers.head->data))) {
				best = entry;
				most = distance;
			}
		}
	}
	return best;
}

void *claim_index_take(struct claim_index *index, const void *group, const struct claim *claim,
                       int most)
{
	for (int q = 0; !index->sorted && q <= NO_QUANTITY; q++)
		sort_file(index->files[q]);
	index->sorted = true;

	struct entry *entry =
		most ? nearest(index, group, claim, most)
		     : g_hash_table_lookup(index->entries,
	                                   &(struct entry){.group = group, .claim = claim});

	return entry && entry->numbers.length
	               ? index->items->pdata[GPOINTER_TO_UINT(g_queue_pop_head(&entry->numbers))]
	               : NULL;
}
