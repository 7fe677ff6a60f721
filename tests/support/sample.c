#include "tests/support/sample.h"

#include "calibrate/result/file.h"
#include "tests/support/cli.h"

static void add_point(struct result *result, const char *kernel, int size, double loads,
                      double stores, double misses, double fetches)
{
	struct result_point *point = result_add_point(result, kernel, "host");

	json_object_set_new(point->params, "size", json_integer(size));
	for (int q = 0; q < QUANTITY_BUILT_IN; q++)
		if (quantity_level(q) <= LEVEL_L1)
			point->expected[q] = range_exact(0);
	point->expected[Q_LOADS] = range_exact(loads);
	point->expected[Q_STORES] = range_exact(stores);
	point->expected[Q_L1I_MISS] = range_exact(misses);
	point->expected[Q_L1I_EXTRA_FETCH] = range_exact(fetches);
}

struct result *sample_new(const char *arch)
{
	struct result *result = result_new(arch);

	json_object_set_new(result->machine, "cpu", json_string("Planted CPU"));
	/* As in any result of our own. */
	json_object_set_new(result->machine, "libraries", json_object());
	for (int i = 1; i <= 4; i++) {
		add_point(result, "stride", i << 10, i, 0, 0, 0);
		add_point(result, "stride", i << 13, 0, i, 0, 0);
		add_point(result, "walker", i << 10, 0, 0, 0, 0);
		add_point(result, "walker", i << 17, 0, 0, 1, i - 1);
	}
	/* The last walker stands for a lone miss. */
	struct result_point **pair = (struct result_point **)result->points->pdata + 14;

	pair[1]->control = 14;
	pair[0]->expected[Q_FENCES] = pair[1]->expected[Q_FENCES] = range_exact(1);
	return result;
}

struct result_event *sample_add(struct result *result, const char *name, const char *claim,
                                const char *truth)
{
	enum { REPEATS = 5, WINDOW = 4096, HARNESS = 3 };
	g_autofree struct claim *claimed = claim ? claim_parse(claim, NULL) : NULL;
	g_autofree struct claim *counted = truth ? claim_parse(truth, NULL) : NULL;
	struct result_event *event = result_add_event(
		result, name, g_str_has_prefix(name, "sim::") ? &source_valgrind : &source_perf,
		claimed);

	assert_true(!claim == !claimed && !truth == !counted);
	for (guint i = 0; counted && i < result->points->len; i++) {
		const struct result_point *point = result->points->pdata[i];
		double slope = quantity_sum(counted->weights, point->expected).lo, counts[REPEATS];

		for (int n = WINDOW; n <= 4 * WINDOW; n *= 4) {
			for (int repeat = 0; repeat < REPEATS; repeat++)
				counts[repeat] = HARNESS + slope * n;
			readings_add(&event->readings, &(struct reading){.point = i,
			                                                 .n = n,
			                                                 .repeats = REPEATS,
			                                                 .counts = counts});
		}
	}
	return event;
}

char *sample_text(const struct result *result)
{
	char *text;
	size_t length;
	FILE *file = open_memstream(&text, &length);

	assert_true(result_write(result, file, false, NULL));
	assert_int_equal(fclose(file), 0);
	return text;
}

void sample_write(struct result *result, const char *name)
{
	char *text = sample_text(result);

	scratch_write(name, text);
	free(text);
	result_free(result);
}
