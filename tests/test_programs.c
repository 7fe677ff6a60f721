/* `calibrate compare -- PROGRAM` and `calibrate sweep`, on programs whose misses are known. */
#include "tests/support/counts.h"

#include <unistd.h>

#define COMPARE "calibrate compare --json --no-plots --arch nehalem "
#define SWEEP "calibrate sweep --json --no-plots --arch nehalem "
#define SUBJECT "\"$(dirname \"$CALIBRATE\")/subjects/subject\" "

/* The lines of the subject's work(), and at most those of starting a process. */
enum { WORK = 65536, START = 6000 };

static json_t *json_of(const struct outcome *outcome)
{
	assert_status(outcome, 0);
	assert_non_null(outcome->json);
	return outcome->json;
}

static double at_point(json_t *sweep, size_t index, const char *key)
{
	return json_amount(json_array_get(json_object_get(sweep, "points"), index), key);
}

static void each_process_and_thread_is_counted_once(void **state)
{
	static const char *const ways[] = {"thread", "fork", "exec", "spawn", "orphan"};
	const double pages = 2.0 * WORK * 64 / (double)sysconf(_SC_PAGESIZE);

	(void)state;
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		json_t *json = json_of(shell(COMPARE "-- " SUBJECT "%s", ways[i]));
		const double faults = json_counted(json, "page-faults");

		assert_in_range(json_amount(json_row(json, "ll_misses"), "simulated"), 2 * WORK,
		                2 * WORK + 2 * START);
		assert_true((isnan(faults) ? json_counted(json, "rusage::faults") : faults) >=
		            pages);
	}
}

static void a_fork_that_cannot_be_followed_is_refused(void **state)
{
	const struct outcome *outcome = shell(COMPARE "-- " SUBJECT "raw-fork");

	(void)state;
	assert_status(outcome, 2);
	assert_contains(outcome->err, "cannot be told from its own");
}

static void untouched_memory_is_named_and_written_memory_is_not(void **state)
{
	(void)state;
	assert_contains(shell(COMPARE "-- " SUBJECT "untouched 262144 1024 1")->out, "zero page");
	assert_null(strstr(shell(COMPARE "-- " SUBJECT "written 16384 64 2")->out, "resident"));
}

static void few_faults_are_put_down_to_huge_pages(void **state)
{
	(void)state;
	assert_null(strstr(shell(COMPARE "--source perf -- " SUBJECT "work")->out, "huge"));

	const struct outcome *outcome = shell(COMPARE "--source perf -- " SUBJECT "huge");

	if (strstr(outcome->out, "exited with status 1"))
		skip();
	assert_contains(outcome->out, "was in huge pages");
}

static void every_run_gets_the_arguments_and_the_input(void **state)
{

	(void)state;
	assert_status(shell("head -c 70000 /dev/zero | tr '\\0' a >input"), 0);
	for (int from_file = 0; from_file <= 1; from_file++) {
		const struct outcome *outcome = shell(
			from_file ? "rm -f log; %s <input" : "rm -f log; cat input | %s", COMPARE
			"--prepare true -- " SUBJECT "record log --json 'a b' '' '%p' '$HOME'");

		assert_non_null(json_of(outcome));
		assert_contains(outcome->err, "said on output");
		assert_string_equal(shell("uniq log")->out, "[--json][a b][][%p][$HOME]6790000\n");
		assert_true(g_ascii_strtoll(shell("wc -l <log")->out, NULL, 10) >= 2);
	}
	json_of(shell("cat input | " SWEEP "--level l1d --sizes 1K,2K --jobs 2 -- cmp - input"));
	/* Input that never ends is not waited for. */
	json_of(shell("yes | timeout 120 " COMPARE "-- " SUBJECT "work"));
}

static void a_program_that_fails_is_not_compared(void **state)
{
	static const char *const cases[][2] = {

		{COMPARE "-- sh -c 'kill -9 $$'", "sh was killed by signal 9"},
		{COMPARE "sort -n input", "put -- before a program"},
		{COMPARE "sort input", "put -- before a program"},
		{SWEEP "--prepare 'echo no way; exit 4' -- true", "exited with status 4: no way"},
		{COMPARE "-- no-such-program", "no-such-program: not found"},
		{SWEEP "--sizes 1M,x -- true", "\"x\" is no size"},
		{SWEEP "--sizes 2G -- true", "outside the limits"},
		{SWEEP "--level l9 -- true", "no such cache"},
		{"PATH=$(dirname \"$CALIBRATE\") " SWEEP "-- /bin/true", "valgrind: not found"},
		{"mkdir broken; printf '#!/bin/sh\\nkill -ABRT $$' >broken/valgrind; chmod +x "
	         "broken/*; "
	         "PATH=broken:$PATH " SWEEP "-- true",
	         "Valgrind was killed by signal 6"},
	};

	(void)state;
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		const struct outcome *outcome = shell("%s", cases[i][0]);

		assert_status(outcome, 2);
		assert_string_equal(outcome->out, "");
		assert_contains(outcome->err, cases[i][1]);
	}
}

static void a_failure_under_valgrind_keeps_what_was_measured(void **state)
{
	const struct outcome *outcome = shell(COMPARE "-- " SUBJECT "native-only");

	(void)state;
	assert_status(outcome, 2);
	assert_contains(outcome->err, "native-only under Valgrind exited with status 7");
	assert_true(isnan(json_amount(json_row(outcome->json, "instructions"), "simulated")));
	assert_contains(outcome->out, "system_seconds");
}

static void an_interruption_leaves_nothing_behind(void **state)
{
	(void)state;
	assert_status(shell("mkdir tmp; echo input | TMPDIR=$PWD/tmp " SWEEP
	                    "-- sh -c 'sleep 1000 & echo $! $$ >new; mv new pids; wait' & "
	                    "until test -e pids; do sleep 0.05; done; kill $!; wait $!"),
	              2);
	assert_string_equal(
		shell("ls -A tmp; for pid in $(cat pids); do kill $pid && echo alive; done")->out,
		"");
}

static void even_sigkill_leaves_nothing_behind(void **state)
{
	(void)state;
	assert_status(
		shell("mkdir killed; cd killed; mkdir tmp; echo input | TMPDIR=$PWD/tmp " SWEEP
	              "-- sh -c 'sleep 1000 & echo $! $$ >new; mv new pids; wait' 2>said & "
	              "until test -e pids; do sleep 0.05; done; kill -9 $!; "
	              "timeout 20 sh -c 'until grep -q interrupted said; do sleep 0.05; done'"),
		0);
	assert_string_equal(shell("cd killed; ls -A tmp; for pid in $(cat pids); do kill $pid && "
	                          "echo alive; done")
	                            ->out,
	                    "");
}

static void sweep_finds_the_floor_and_the_knee(void **state)
{
	const double start =
		json_amount(json_of(shell(SWEEP "--sizes 64M -- " SUBJECT "written 4 64 1")),
	                    "compulsory") -
		4 * 16;
	const double lines = 1280 * 16;
	json_t *json = json_of(shell(SWEEP "--sizes 256K-64M -- " SUBJECT "written 1280 64 3"));

	(void)state;
	assert_near(json_amount(json, "compulsory") - start, lines, 0.002);
	assert_near(json_amount(json, "knee"), 2 << 20, 0);
	assert_int_equal(json_array_size(json_object_get(json, "points")), 9);
	assert_in_range(json_amount(json, "runs"), 3, 6);
	for (size_t i = 0; i < 9; i++) {
		assert_near(at_point(json, i, "size"), 1 << (18 + i), 0);
		assert_near(at_point(json, i, "misses") - start, i < 3 ? 4 * lines : lines, 0.01);
		assert_near(at_point(json, i, "capacity"), i < 3 ? 3 * lines : 0, 0.01);
	}
}

/* 64 lines, 8M apart: few, but all in one set of a cache that is smaller than they span. */
static void the_floor_is_right_for_sparse_memory(void **state)
{
	json_t *json =
		json_of(shell(SWEEP "--sizes 1M -- " SUBJECT "untouched 524288 8388608 1000"));

	(void)state;
	assert_true(json_amount(json, "compulsory") < START);
	assert_near(at_point(json, 0, "conflict"), 64 * 999, 0.01);
}

static void a_small_sweep_needs_little_memory(void **state)
{
	(void)state;
	assert_status(shell("mkdir logged; printf '#!/bin/sh\\necho \"$@\" >>options; exec %%s "
	                    "\"$@\"' $(command -v valgrind) >logged/valgrind; chmod +x logged/*; "
	                    "PATH=logged:$PATH " SWEEP "--sizes 1M -- true && grep -q LL=1048576, "
	                    "options && ! grep LL=1073741824 options"),
	              0);
}

static void a_threaded_sweep_is_not_called_exact(void **state)
{
	json_t *json = json_of(shell(SWEEP "--sizes 64M -- " SUBJECT "thread"));

	(void)state;
	assert_true(json_is_false(json_object_get(json, "exact")));
	assert_true(json_amount(json, "spread") >= 0);
	assert_contains(shell("calibrate sweep --no-plots --sizes 64M -- " SUBJECT "thread")->out,
	                "~ Not exact");
}

static json_t *function_of(json_t *json, const char *name)
{
	return json_element(json, "functions", "name", name, 0);
}

static void sweep_tells_conflicts_from_capacity(void **state)
{
	/* Each of 512 x 512 loads misses, where only one in eight need. */
	const double conflicts = 512 * 512 * 7 / 8.0;
	json_t *json = json_of(shell(SWEEP "--level l1d --sizes 64K -- " SUBJECT "columns"));

	(void)state;
	assert_near(at_point(json, 0, "conflict"), conflicts, 0.01);
	assert_near(json_amount(function_of(json, "by_column"), "conflict"), conflicts, 0.001);
	assert_true(json_is_null(json_object_get(json, "knee")));
	assert_true(json_is_true(json_object_get(json, "exact")));
}

static void a_split_that_takes_too_long_is_not_guessed(void **state)
{
	json_t *json = json_of(shell(SWEEP "--sizes 8M -- " SUBJECT "untouched 16384 64 2"));

	(void)state;
	assert_in_range(at_point(json, 0, "compulsory"), 4 * WORK, 4 * WORK + START);
	assert_true(isnan(at_point(json, 0, "capacity")) && isnan(at_point(json, 0, "conflict")));
}

/* Alone it is Cachegrind's, and behind another program Callgrind's. */
static void unused_loads_miss_in_their_function_and_its_profile(void **state)
{
	static const char *const commands[] = {SUBJECT "touch", "env " SUBJECT "touch"};

	(void)state;
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		json_t *json = json_of(shell(
			"calibrate compare --json --arch nehalem --out kept -- %s", commands[i]));
		g_autofree char *profile = g_strdup(json_text(json, "profile"));

		assert_near(json_amount(function_of(json, "touch_lines"), "d1_misses"), WORK, 1e-4);
		assert_contains(
			shell("cg_annotate --show=D1mr --sort=D1mr %s | grep touch_lines", profile)
				->out,
			"65,53");
	}
	assert_status(shell("grep -q ll_misses kept/plots/*/compare.svg"), 0);
}

static void skipped_runs_have_what_a_run_gives(void **state)
{
	json_t *all = json_incref(
		json_of(shell(SWEEP "--sizes 2M,3M,4M -- " SUBJECT "written 1500 64 3")));
	size_t i, skipped = 0;
	json_t *point;

	(void)state;
	json_array_foreach (json_object_get(all, "points"), i, point) {
		if (!json_is_true(json_object_get(point, "skipped")))
			continue;
		skipped++;
		assert_status(shell("valgrind --tool=cachegrind --cache-sim=yes --I1=32768,4,64 "
		                    "--D1=32768,8,64 "
		                    "--LL=%.0f,%.0f,64 --cachegrind-out-file=out " SUBJECT
		                    "written 1500 64 3",
		                    json_amount(point, "size"), json_amount(point, "ways")),
		              0);
		assert_near(json_amount(point, "misses"),
		            json_amount(json_row(shell("calibrate compare --json out")->json,
		                                 "ll_misses"),
		                        "simulated"),
		            0.003);
	}
	json_decref(all);
	assert_true(skipped > 0);
}

static void sweep_draws_its_plot(void **state)
{
	(void)state;
	assert_status(shell("calibrate sweep --out drawn --sizes 1M,2M -- true && "
	                    "grep -q compulsory drawn/plots/*/sweep.svg"),
	              0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_process_and_thread_is_counted_once),
		cmocka_unit_test(a_fork_that_cannot_be_followed_is_refused),
		cmocka_unit_test(untouched_memory_is_named_and_written_memory_is_not),
		cmocka_unit_test(few_faults_are_put_down_to_huge_pages),
		cmocka_unit_test(every_run_gets_the_arguments_and_the_input),
		cmocka_unit_test(a_program_that_fails_is_not_compared),
		cmocka_unit_test(a_failure_under_valgrind_keeps_what_was_measured),
		cmocka_unit_test(an_interruption_leaves_nothing_behind),
		cmocka_unit_test(even_sigkill_leaves_nothing_behind),
		cmocka_unit_test(sweep_finds_the_floor_and_the_knee),
		cmocka_unit_test(the_floor_is_right_for_sparse_memory),
		cmocka_unit_test(a_small_sweep_needs_little_memory),
		cmocka_unit_test(a_threaded_sweep_is_not_called_exact),
		cmocka_unit_test(sweep_tells_conflicts_from_capacity),
		cmocka_unit_test(a_split_that_takes_too_long_is_not_guessed),
		cmocka_unit_test(unused_loads_miss_in_their_function_and_its_profile),
		cmocka_unit_test(skipped_runs_have_what_a_run_gives),
		cmocka_unit_test(sweep_draws_its_plot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
