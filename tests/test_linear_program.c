/* The solver, on programs worked out by hand, and on random ones against GLPK's glpsol. */
#include "calibrate/judge/fit/linear_program.h"
#include "tests/support/cli.h"

#include <glib/gstdio.h>

#define SUM(...) ((const double[]){__VA_ARGS__})
#define RANGE(lo, hi) ((struct range){lo, hi})

static void limits_come_with_the_rows_that_set_them(G_GNUC_UNUSED void **state)
{
	struct lp *lp = lp_new(2);
	const int total = lp_add_row(lp, SUM(1, 1), RANGE(9, 10)),
		  idle = lp_bound(lp, 0, RANGE(0, 100)), second = lp_bound(lp, 1, RANGE(2, 3));

	assert_float_equal(lp_maximum(lp, SUM(1, 0)), 8, 1e-9);
	assert_float_equal(lp_value(lp, 1), 2, 1e-9);
	assert_true(lp_row_decides(lp, total) && lp_row_decides(lp, second));
	assert_false(lp_row_decides(lp, idle));
	assert_float_equal(lp_minimum(lp, SUM(1, -1)), 3, 1e-9);

	const struct range before = lp_change_row(lp, second, RANGE(-INFINITY, INFINITY));
	assert_float_equal(lp_maximum(lp, SUM(1, 0)), 100, 1e-9);
	lp_change_row(lp, idle, RANGE_UNKNOWN);
	assert_true(lp_minimum(lp, SUM(0, 1)) == -INFINITY);
	lp_change_row(lp, second, before);
	assert_float_equal(lp_maximum(lp, SUM(1, 0)), 8, 1e-9);
	lp_free(lp);
}

static void a_contradiction_names_its_rows_at_any_scale(G_GNUC_UNUSED void **state)
{
	for (int power = -12; power <= 18; power += 6) {
		const double unit = pow(10, power);
		struct lp *lp = lp_new(3);
		const int rest = lp_bound(lp, 1, RANGE_UNKNOWN),
			  other = lp_bound(lp, 2, range_exact(7 * unit)),
			  whole = lp_add_row(lp, SUM(1, 1, 0), range_exact(unit)),
			  part = lp_bound(lp, 0, range_exact(unit));

		assert_true(lp_feasible(lp));
		lp_change_row(lp, part, range_exact(1.000001 * unit));
		assert_true(isnan(lp_maximum(lp, SUM(1, 0, 0))));
		assert_true(lp_row_decides(lp, rest) && lp_row_decides(lp, whole) &&
		            lp_row_decides(lp, part));
		assert_false(lp_row_decides(lp, other));
		lp_free(lp);
	}
}

/* Beale's example, on which the textbook's rule goes in circles. */
static void a_degenerate_corner_is_left(G_GNUC_UNUSED void **state)
{
	struct lp *lp = lp_new(4);

	for (int i = 0; i < 4; i++)
		lp_bound(lp, i, range_up_to(i == 2 ? 1 : INFINITY));
	lp_add_row(lp, SUM(0.25, -8, -1, 9), RANGE(-INFINITY, 0));
	lp_add_row(lp, SUM(0.5, -12, -0.5, 3), RANGE(-INFINITY, 0));
	assert_float_equal(lp_maximum(lp, SUM(0.75, -20, 0.5, -6)), 1.25, 1e-9);
	lp_free(lp);
}

enum { VARIABLES_MOST = 24, PROGRAMS = 300 };

/* Mostly zeros and small whole numbers, so that many rows meet in one corner. */
static void draw_sum(GRand *random, int variables, double *sum, GString *text)
{
	for (int i = 0; i < variables; i++) {
		sum[i] = g_rand_int_range(random, 0, 3) ? 0
		         : g_rand_int_range(random, 0, 4)
		                 ? g_rand_int_range(random, -2, 5)
		                 : g_rand_int_range(random, 1, 4096) / 64.0;
		g_string_append_printf(text, " %+.17g x%d", sum[i], i);
	}
}

/* Adds a row that holds at the point, or by ill luck does not, and writes it in CPLEX's format. */
static void draw_row(GRand *random, struct lp *lp, int variables, const double *point, bool spoilt,
                     GString *text)
{
	g_autoptr(GString) row = g_string_new(NULL);
	double sum[VARIABLES_MOST], value = spoilt ? g_rand_int_range(random, -9, 9) : 0;
	const int kind = g_rand_int_range(random, 0, 3);

	draw_sum(random, variables, sum, row);
	for (int i = 0; i < variables; i++)
		value += sum[i] * point[i];

	const struct range bounds = {kind == 1 ? -INFINITY : value - g_rand_int_range(random, 0, 9),
	                             kind == 2 ? INFINITY : value + g_rand_int_range(random, 0, 9)};
	lp_add_row(lp, sum, bounds);
	if (kind != 1)
		g_string_append_printf(text, "%s >= %.17g\n", row->str, bounds.lo);
	if (kind != 2)
		g_string_append_printf(text, "%s <= %.17g\n", row->str, bounds.hi);
}

static double glpsol_maximum(const char *program)
{
	g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *solution = NULL;
	g_autofree char *in = g_build_filename(folder, "in", NULL),
			*out = g_build_filename(folder, "out", NULL);
	const char *argv[] = {"glpsol", "--nopresol", "--xcheck", "--lp", in, "-w", out, NULL};
	char primal = 0, dual = 0, value[64];

	assert_true(g_file_set_contents_full(in, program, -1, 0, 0600, NULL));
	assert_true(g_spawn_sync(NULL, (char **)argv, NULL,
	                         G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
	                         NULL, NULL, NULL));
	assert_true(g_file_get_contents(out, &solution, NULL, NULL));
	g_remove(in);
	g_remove(out);
	g_remove(folder);
	assert_int_equal(sscanf(strstr(solution, "\ns bas"), " s bas %*s %*s %c %c %63s", &primal,
	                        &dual, value),
	                 3);
	return primal != 'f' ? NAN : dual != 'f' ? INFINITY : g_ascii_strtod(value, NULL);
}

static void random_programs_agree_with_glpsol(G_GNUC_UNUSED void **state)
{
	g_autofree char *glpsol = g_find_program_in_path("glpsol");
	int infeasible = 0, unbounded = 0;

	if (!glpsol)
		skip();
	for (guint32 seed = 0; seed < PROGRAMS; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GString) text = g_string_new("Maximize\n");
		const int variables = g_rand_int_range(random, 1, VARIABLES_MOST + 1),
			  rows = g_rand_int_range(random, 1, 6 * variables);
		double objective[VARIABLES_MOST], point[VARIABLES_MOST];
		struct lp *lp = lp_new(variables);

		for (int i = 0; i < variables; i++)
			point[i] = g_rand_int_range(random, -3, 4);
		draw_sum(random, variables, objective, text);
		g_string_append(text, "\nSubject To\n");
		for (int row = 0; row < rows; row++)
			draw_row(random, lp, variables, point, seed % 3 == 0, text);
		g_string_append(text, "Bounds\n");
		for (int i = 0; i < variables; i++)
			g_string_append_printf(text, "x%d free\n", i);

		const double theirs = glpsol_maximum(g_string_append(text, "End\n")->str);
		/* It must also get there from the far side. */
		lp_minimum(lp, objective);

		const double ours = lp_maximum(lp, objective);
		if (isnan(theirs)
		            ? !isnan(ours)
		            : ours != theirs && !(fabs(ours - theirs) < 1e-6 * (1 + fabs(ours))))
			fail_msg("program %u: %g, but glpsol finds %g", seed, ours, theirs);
		infeasible += isnan(theirs) != 0;
		unbounded += isinf(theirs) != 0;
		lp_free(lp);
	}
	assert_in_range(infeasible, PROGRAMS / 20, PROGRAMS / 3);
	assert_in_range(unbounded, PROGRAMS / 20, PROGRAMS / 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(limits_come_with_the_rows_that_set_them),
		cmocka_unit_test(a_contradiction_names_its_rows_at_any_scale),
		cmocka_unit_test(a_degenerate_corner_is_left),
		cmocka_unit_test(random_programs_agree_with_glpsol),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
