/* Weighted sums: in --event, in `calibrate metric`, and from `calibrate find`. */
#include "calibrate/analysis/formula.h"
#include "tests/support/cli.h"
#include "tests/support/machines.h"

#include <math.h>

#define ON "\"$(dirname \"$CALIBRATE\")/simulated-pmu\" "
#define FP_EVENTS                                                                                  \
	"SHORT test\n\nEVENTSET\nFIXC0 INSTR_RETIRED_ANY\nFIXC1 CPU_CLK_UNHALTED_CORE\n"           \
	"PMC0 FP_ARITH_INST_RETIRED_SCALAR_DOUBLE\nPMC1 "                                          \
	"FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE\n"                                               \
	"PMC2 FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE\nPMC3 L1D_REPLACEMENT\n\nMETRICS\n"
#define FLOPS "DP [MFLOP/s] 1.0E-06*(PMC0+PMC1*2+PMC2*4)/time\n"

#define TIMES                                                                                      \
	"Runtime (RDTSC) [s] time\nRuntime unhalted [s] FIXC1*inverseClock\nClock [MHz] "          \
	"1.0E-06*FIXC1/time\n"

/* The verdicts, with spaces between. */
static const char *verdicts(const struct outcome *run)
{
	static char text[400];
	json_t *metric;
	size_t i;

	*text = '\0';
	if (!json_is_array(run->json))
		fail_msg("%s%s", run->out, run->err);
	json_array_foreach (run->json, i, metric)
		g_snprintf(strchr(text, '\0'), 20, "%s%s", i ? " " : "",
		           json_text(metric, "verdict"));
	return text;
}

static void formulas_come_to_a_quotient(void **state)
{
	struct formula formula;

	(void)state;
	assert_true(
		formula_parse("1e2 * (a - -b*2 + a) / (4*c + 2*d)", NULL, NULL, &formula, NULL));
	assert_false(formula.other);
	assert_true(formula.above.of[0].weight == 100 && formula.above.of[1].weight == 100);
	assert_true(formula.below.of[0].weight == 2 && formula.below.of[1].weight == 1);
	for (const char *const *text = (const char *const[]){"a*b", "a/b+c", "max(a, b)", "a/0",
	                                                     "a if #smt_on > 0 else (b)", NULL};
	     *text; text++)
		assert_true(formula_parse(*text, NULL, NULL, &formula, NULL) && formula.other);
	for (const char *const *text =
	             (const char *const[]){"", "(a", "a)", "a+", "a b", "1e999", NULL};
	     *text; text++)
		assert_false(formula_parse(*text, NULL, NULL, &formula, NULL));
}

static void sums_take_weights_and_brackets(void **state)
{
	const struct outcome *run =
		shell("calibrate explain --json '64 * (sim::Dr - (sim::D1mr+sim::Dw*0.5))'");

	(void)state;
	assert_string_equal(json_text(run->json, "name"), "64*(sim::Dr-(sim::D1mr+0.5*sim::Dw))");
	assert_true(json_number_value(
			    json_object_get(json_object_get(run->json, "claim"), "stores")) == -32);
	for (const char *const *text =
	             (const char *const[]){"2*(sim::Dr", "sim::Dr)", "sim::Dr*sim::Dw", "0*sim::Dr",
	                                   "2*", "()", NULL};
	     *text; text++)
		assert_status(shell("calibrate explain '%s'", *text), 2);
}

/* Whatever its weight, a counter has the same noise and must meet the same relative tolerance. */
static void a_weight_changes_no_verdict(void **state)
{
	(void)state;
	skip_without_x86_tables();
	assert_status(
		shell(ON
	              "skylake --no-plots --out sums -e '64*L1D:REPLACEMENT,1e-3*L1D:REPLACEMENT'"),
		0);
	assert_status(shell("calibrate report --no-plots sums/results/*.json"), 0);
	assert_status(
		shell(ON
	              "skylake --no-plots -e '1e-3*BR_INST_RETIRED:NEAR_CALL' --claim calls=0.002"),
		1);
}

static void claims_convict_and_never_acquit(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write("group.txt", FP_EVENTS FLOPS
	              "DP [MFLOP/s] 1.0E-06*(PMC0+PMC1*2+PMC2*8)/time\n"
	              "DP [GFLOP/s] 1.0E-06*(PMC0+PMC1*2+PMC2*4)/time\n"
	              "L2D load data volume [GBytes] 1.0E-09*PMC3*64.0/time\n"
	              "L2D load bandwidth [MBytes/s] 1.0E-06*PMC3*32.0/time\n"
	              "CPI FIXC0/FIXC1\nCPI FIXC1/PMC9\nHappiness PMC0\n\nLONG\nAny text.\n");

	const struct outcome *run = shell(ON "zen4 metric --json --arch skylake group.txt");

	assert_status(run, 1);
	assert_string_equal(verdicts(run),
	                    "not-measured deviates deviates deviates deviates deviates "
	                    "untestable untestable");
	assert_contains(json_text(json_array_get(run->json, 1), "summary"),
	                "8 for each 256-bit double");
	/* Without an L3, a miss of the last level is one of L2. */
	scratch_write("l2.txt", "EVENTSET\nFIXC0 INSTR_RETIRED_ANY\nPMC0 LLC_MISSES\nMETRICS\nL2 "
	                        "miss rate PMC0/FIXC0\n");
	assert_status(shell(ON "zen4 metric --arch core2 l2.txt"), 3);
	/* There the same formula lacks a width. */
	assert_contains(
		shell(ON
	              "zen4 metric --json --arch skylake-server group.txt | jq -r '.[0].summary'")
			->out,
		"0 for each 512-bit");
}

static void readings_acquit_and_convict(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write("good.txt", FP_EVENTS FLOPS
	              "CPI FIXC1/FIXC0\nL2D load bandwidth [MBytes/s] 1.0E-06*PMC3*64/time\n");
	assert_status(shell(ON "skylake metric good.txt"), 0);
	assert_string_equal(verdicts(shell(ON "skylake,filter metric --json good.txt")),
	                    "deviates as-documented deviates");
	scratch_write("more.txt", FP_EVENTS "CPI FIXC1/FIXC0\nHappiness PMC0\n");
	assert_status(shell(ON "skylake metric more.txt"), 3);
}

static void times_and_clocks_do_not_decide_the_status(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write("timed.txt", FP_EVENTS TIMES "CPI FIXC1/FIXC0\n");

	const struct outcome *run = shell(ON "skylake metric timed.txt");

	assert_status(run, 0);
	assert_contains(run->out, "Metrics: 1 as-documented, 3 only time");
	/* One that has a count in it too is still open, and times alone acquit nothing. */
	scratch_write("timed.txt", FP_EVENTS "CPI FIXC1/FIXC0\nHaste FIXC0*inverseClock/time\n");
	assert_status(shell(ON "skylake metric timed.txt"), 3);
	scratch_write("timed.txt", FP_EVENTS TIMES);
	assert_status(shell(ON "skylake metric timed.txt"), 3);
}

static void json_of_perf_and_intel_is_read(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write(
		"perf.json",
		"[{\"EventName\": \"X\"}, {\"MetricName\": \"work\", \"MetricExpr\": "
		"\"INST_RETIRED.ANY\"},"
		"{\"MetricName\": \"tma_info_memory_l1mpki\", \"MetricExpr\": \"1e3 * "
		"MEM_LOAD_RETIRED.L1_MISS / work\"},"
		"{\"MetricName\": \"branch_misprediction_ratio\", \"ScaleUnit\": \"100%\","
		" \"MetricExpr\": \"d_ratio(cpu@event\\\\=0xc5@, BR_INST_RETIRED.ALL_BRANCHES)\"},"
		"{\"MetricName\": \"l2mpki\", \"MetricExpr\": \"1e3 * MEM_LOAD_RETIRED.L1_MISS / "
		"work\"},"
		"{\"MetricName\": \"ipc\", \"MetricExpr\": \"cpi\"}, {\"MetricName\": \"cpi\", "
		"\"MetricExpr\": \"ipc\"}]");
	scratch_write("intel.json",
	              "{\"Metrics\": [{\"MetricName\": \"Info_Memory_L1D_Cache_Fill_BW\", "
	              "\"Formula\": \"64 * a / 1e9 / (ms / 1000)\","
	              " \"Events\": [{\"Name\": \"L1D.REPLACEMENT\", \"Alias\": \"a\"}],"
	              " \"Constants\": [{\"Name\": \"DURATIONTIMEINMILLISECONDS\", \"Alias\": "
	              "\"ms\"}]}]}");
	assert_string_equal(
		verdicts(shell(ON "zen4 metric --json --arch skylake perf.json intel.json")),
		"untestable not-measured not-measured deviates untestable untestable not-measured");
}

static void a_metric_keeps_to_its_core_type(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write("hybrid.json",
	              "[{\"MetricName\": \"ipbranch\", \"Unit\": \"cpu_atom\", "
	              "\"MetricExpr\": \"INST_RETIRED.ANY / BR_INST_RETIRED.ALL_BRANCHES\"}]");
	assert_string_equal(verdicts(shell(ON "zen4 metric --json --arch alderlake-p hybrid.json")),
	                    "untestable");

	const struct outcome *run = shell(ON "alderlake metric --json hybrid.json");

	assert_string_equal(verdicts(run), "as-documented");
	assert_int_equal(json_array_size(json_object_get(json_array_get(run->json, 0), "parts")),
	                 2);
}

static void a_group_is_read_as_people_save_it(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write("plain.txt", FP_EVENTS FLOPS);
	shell("mkdir -p .likwid/groups/skylake; sed 's/$/ \\r/; s/ /\\t/' plain.txt | iconv -t "
	      "UTF-16 >.likwid/groups/skylake/MINE.txt");
	assert_string_equal(
		verdicts(shell("HOME=$PWD " ON "zen4 metric --json --arch skylake mine")),
		"not-measured");
	assert_contains(shell(ON "zen4 metric .likwid/groups/skylake/MINE.txt")->out,
	                "for skylake");
	assert_contains(shell("HOME=$PWD calibrate metric --arch skylake MIME")->err,
	                "did you mean");
	scratch_write("bad.txt", FP_EVENTS "CPI (FIXC1/FIXC0\n");
	assert_contains(shell("calibrate metric bad.txt")->err, "bad.txt: line 12: ");
	scratch_write("bad.txt", FP_EVENTS "CPI FIXC1/ FIXC0\n");
	assert_status(shell("calibrate metric bad.txt"), 2);
	assert_status(shell("calibrate metric /dev/null"), 2);
}

static void packed_flops_are_those_of_avx_or_of_all_vectors(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write("avx.txt", FP_EVENTS "Packed DP [MFLOP/s] 1.0E-06*(PMC2*4.0)/time\n"
	                                   "Packed DP [MFLOP/s] 1.0E-06*(PMC1*2+PMC2*4)/time\n"
	                                   "Packed DP [MFLOP/s] 1.0E-06*(PMC1+PMC2*4)/time\n"
	                                   "Packed SP [MFLOP/s] 1.0E-06*(PMC2*8.0)/time\n"
	                                   "AVX DP [MFLOP/s] 1.0E-06*(PMC1*2+PMC2*4)/time\n");
	assert_string_equal(verdicts(shell(ON "zen4 metric --json --arch skylake avx.txt")),
	                    "not-measured not-measured deviates deviates deviates");
}

static void a_sum_named_by_quantities_must_count_them(void **state)
{
	(void)state;
	skip_without_x86_tables();
	scratch_write(
		"found.txt",
		"EVENTSET\nPMC0 MEM_INST_RETIRED_ALL_LOADS\nPMC1 MEM_INST_RETIRED_ALL_STORES\n"
		"PMC2 MEM_LOAD_RETIRED_L1_MISS\nMETRICS\n8*loads+16*stores 8*PMC0+16*PMC1\n"
		"64*l1d_load_miss 64*PMC2\nl2_load_miss PMC2\nloads PMC0/time\n");
	assert_string_equal(verdicts(shell(ON "skylake metric --json found.txt")),
	                    "as-documented as-documented deviates untestable");
}

/* Writes a group that has the reads and writes of eight memory channels, and those metrics. */
static void write_memory_group(const char *metrics)
{
	g_autoptr(GString) text = g_string_new("EVENTSET\n");

	for (int box = 0; box < 8; box++)
		g_string_append_printf(text, "MBOX%dC0 CAS_COUNT_RD\nMBOX%dC1 CAS_COUNT_WR\n", box,
		                       box);
	g_string_append_printf(text, "METRICS\n%s", metrics);
	scratch_write("memory.txt", text->str);
}

#define SIX_CHANNELS "MBOX0C0+MBOX1C0+MBOX2C0+MBOX3C0+MBOX4C0+MBOX5C0"
#define CHANNELS SIX_CHANNELS "+MBOX6C0+MBOX7C0"
#define WRITES "MBOX0C1+MBOX1C1+MBOX2C1+MBOX3C1+MBOX4C1+MBOX5C1+MBOX6C1+MBOX7C1"
#define READ_RATE "Memory read bandwidth [MBytes/s] 1.0E-06*"

static void memory_channels_are_judged_as_one_event(void **state)
{
	(void)state;
	skip_without_x86_tables();
	write_memory_group(READ_RATE "(" CHANNELS ")*64/time\n"
	                             "Memory data volume [GBytes] 1.0E-09*(" CHANNELS "+" WRITES
	                             ")*64\n");
	assert_status(shell(ON "sapphirerapids,uncore metric memory.txt"), 0);
	assert_status(shell(ON "sapphirerapids,box-dead metric memory.txt"), 1);
	write_memory_group(READ_RATE "(" CHANNELS ")*32/time\n"
	                             "Memory bandwidth [MBytes/s] 1.0E-06*(" CHANNELS
	                             ")*64/time\n" READ_RATE "(" SIX_CHANNELS
	                             ")*64/time\n" READ_RATE "(" CHANNELS
	                             "+MBOX0C0)*64/time\n" READ_RATE "MBOX0C0*8*64/time\n");
	assert_string_equal(verdicts(shell(ON "zen4 metric --json --arch spr memory.txt")),
	                    "deviates deviates inconclusive inconclusive inconclusive");
	assert_string_equal(verdicts(shell(ON "zen4 metric --json --arch skx memory.txt")),
	                    "deviates deviates not-measured inconclusive inconclusive");
}

static void a_cores_events_for_memory_must_be_last_level_misses(void **state)
{
	(void)state;
	scratch_write("core.txt",
	              "EVENTSET\nPMC0 L2D_CACHE_REFILL\nPMC1 L1D_CACHE_REFILL\nMETRICS\n" READ_RATE
	              "PMC0*64/time\n" READ_RATE "PMC1*64/time\n");
	assert_string_equal(verdicts(shell(ON "zen4 metric --json --arch cortex-a57 core.txt")),
	                    "not-measured deviates");
	/* Where L3 lies between, neither L2's misses nor its write-backs need reach memory. */
	skip_without_x86_tables();
	scratch_write("core.txt",
	              "EVENTSET\nPMC0 L2_LINES_IN_ALL\nPMC1 L2_TRANS_L2_WB\nMETRICS\n" READ_RATE
	              "PMC0*64/time\nMemory write data volume [GBytes] 1.0E-09*PMC1*64\n");
	assert_string_equal(verdicts(shell(ON "skylake metric --json core.txt")),
	                    "deviates untestable");
}

static void likwids_own_groups_are_read(void **state)
{
	(void)state;
	skip_without_x86_tables();
	if (shell("test -d /usr/share/likwid/perfgroups/skylakeX")->status)
		skip();

	const struct outcome *run = shell(
		ON "zen4 metric --json --arch skylake-server FLOPS_DP FLOPS_AVX MEM L2 BRANCH");

	assert_status(run, 3);
	assert_contains(run->out, "FP_ARITH_INST_RETIRED:512B_PACKED_DOUBLE");
	assert_contains(run->out, "uncore_imc/cas_count_write/");
	assert_null(strstr(run->out, "not a known event"));
}

static void find_solves_for_four_events_and_exports_them(void **state)
{
	(void)state;
	skip_without_x86_tables();
	if (shell("grep -qw avx512f /proc/cpuinfo")->status)
		skip();
	shell("e=FP_ARITH_INST_RETIRED; " ON
	      "sapphirerapids --json --no-plots -e INST_RETIRED:ANY_P,$e:SCALAR_SINGLE,"
	      "$e:SCALAR_DOUBLE,$e:128B_PACKED_DOUBLE,$e:256B_PACKED_DOUBLE,$e:512B_PACKED_DOUBLE "
	      ">fp.json");

	json_t *best = json_array_get(shell("calibrate find flops_dp fp.json --json")->json, 0);

	assert_true(json_is_true(json_object_get(best, "exact")));
	assert_true(json_number_value(json_object_get(best, "error")) < 0.02);
	assert_string_equal(shell("calibrate find flops_dp fp.json --as perf")->out,
	                    "r1c7:u,r4c7:u,r10c7:u,r40c7:u\n");
	assert_contains(
		shell("calibrate find flops_dp fp.json --as papi")->out,
		"CPU,spr\nEVENT,FLOPS_DP,DERIVED_POSTFIX,N0|N1|2|*|+|N2|4|*|+|N3|8|*|+|,spr::");
	assert_status(shell("calibrate find flops_dp fp.json --as likwid >dp.txt; " ON
	                    "sapphirerapids metric dp.txt"),
	              0);
	assert_status(shell("sed -i 's/+8\\*/+4*/' dp.txt; " ON "sapphirerapids metric dp.txt"), 1);
}

static void find_offers_no_sum_that_only_adds_unwanted_counts(void **state)
{
	(void)state;
	skip_without_x86_tables();
	shell(ON "skylake --json --no-plots -e L1-icache-load-misses,L1D:REPLACEMENT,"
	         "L1-icache-load-misses+L1D:REPLACEMENT >sum.json");

	json_t *found = shell("calibrate find l1i_miss sum.json --json")->json;

	assert_int_equal(json_array_size(found), 1);
	assert_string_equal(json_text(json_array_get(found, 0), "name"), "L1-icache-load-misses");
	/* Where both parts are wanted, it is the answer. */
	found = shell("calibrate find l1i_miss,l1d_load_miss,l1d_store_miss sum.json --json")->json;
	assert_contains(json_text(json_array_get(found, 0), "name"), "+");
}

static void perf_takes_what_find_prints(void **state)
{
	(void)state;
	assert_status(shell("calibrate find loads --as perv"), 2);
	assert_status(shell("calibrate find 'loads*stores'"), 2);
	if (shell("perf stat -e page-faults:u true")->status)
		skip();
	assert_status(
		shell("calibrate --json --no-plots -e page-faults,rusage::faults >faults.json"), 0);
	assert_status(
		shell("perf stat -e \"$(calibrate find page_faults faults.json --as perf)\" true"),
		0);
	assert_status(shell("calibrate find page_faults faults.json --as likwid"), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_come_to_a_quotient),
		cmocka_unit_test(sums_take_weights_and_brackets),
		cmocka_unit_test(a_weight_changes_no_verdict),
		cmocka_unit_test(claims_convict_and_never_acquit),
		cmocka_unit_test(readings_acquit_and_convict),
		cmocka_unit_test(times_and_clocks_do_not_decide_the_status),
		cmocka_unit_test(json_of_perf_and_intel_is_read),
		cmocka_unit_test(a_metric_keeps_to_its_core_type),
		cmocka_unit_test(a_group_is_read_as_people_save_it),
		cmocka_unit_test(packed_flops_are_those_of_avx_or_of_all_vectors),
		cmocka_unit_test(a_sum_named_by_quantities_must_count_them),
		cmocka_unit_test(memory_channels_are_judged_as_one_event),
		cmocka_unit_test(a_cores_events_for_memory_must_be_last_level_misses),
		cmocka_unit_test(likwids_own_groups_are_read),
		cmocka_unit_test(find_solves_for_four_events_and_exports_them),
		cmocka_unit_test(find_offers_no_sum_that_only_adds_unwanted_counts),
		cmocka_unit_test(perf_takes_what_find_prints),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
