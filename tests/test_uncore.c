/* Events of a whole socket: on real software events, and on simulated memory controllers. */
#include "tests/support/cli.h"

#define ON "\"$(dirname \"$CALIBRATE\")/simulated-pmu\" "
#define RUN " --json --no-plots "

static void assert_jq(const char *condition)
{
	if (shell("jq -e '%s' out.json", condition)->status)
		fail_msg("not so: %s\n%s", condition,
		         shell("jq '.events[] | del(.readings)' out.json")->out);
}

/* The neighbour adds a quarter to each line, and the other socket ten times as much. */
static void traffic_stands_out_beside_a_busy_neighbour(void **machine)
{
	const bool amd = g_str_has_prefix(*machine, "zen");

	assert_status(shell(ON "%s,uncore" RUN "-e %s >out.json", (char *)*machine,
	                    amd ? "umc_cas_cmd.rd,amd_umc/event=0xa,rdwrmask=2/"
	                        : "UNC_M_CAS_COUNT.RD,uncore_imc/cas_count_write/"),
	              0);
	assert_jq(".events | map(.verdict) == [\"as-documented\", \"as-documented\"]");
	assert_jq(".events | map(.fit | keys) == [[\"memory_reads\"], [\"memory_writes\"]]");
	assert_jq(".points as $p | [.events[0].readings[] | $p[.point].params.cores] | unique == "
	          "[1, 2, 4]");
}

static void subchannels_add_up(void **state)
{
	(void)state;
	assert_status(shell(ON "sapphirerapids,subchannels" RUN
	                       "-e UNC_M_CAS_COUNT.RD,UNC_M_CAS_COUNT_SCH1.RD >out.json"),
	              0);
	assert_jq(".events | map([.verdict, .claim.memory_reads]) == "
	          "[[\"as-documented\", 1], [\"as-documented\", 0.5]]");
}

static void a_dead_box_and_a_wrong_claim_are_convicted(void **state)
{
	(void)state;
	assert_status(shell(ON "skylake,box-dead" RUN "-e UNC_M_CAS_COUNT.RD >out.json"), 1);
	assert_jq(".events[0].fit.memory_reads - 0.6 | fabs < 0.05");
	assert_status(shell("calibrate report --no-plots out.json"), 1);
	assert_status(
		shell(ON "skylake,uncore" RUN "-e UNC_M_CAS_COUNT.RD --claim memory_writes=1"), 1);
}

static void an_l3_and_a_fabric_are_held_to_your_claim(void **state)
{
	(void)state;
	assert_status(shell(ON "zen4,uncore" RUN
	                       "-e amd_l3/event=0x4,umask=0x1/,amd_df/event=0x1c7,umask=0x38/ "
	                       "--claim memory_reads=1 >out.json"),
	              0);
	assert_jq(
		".events | map([.source, .verdict]) | unique == [[\"uncore\", \"as-documented\"]]");
}

static void a_bandwidth_metric_is_judged(void **state)
{
	(void)state;
	scratch_write("memory.json",
	              "[{\"MetricName\": \"memory_bandwidth_read\", \"ScaleUnit\": \"1MB/s\", "
	              "\"MetricExpr\": "
	              "\"UNC_M_CAS_COUNT.RD * 64 / 1e6 / duration_time\"}]");
	assert_status(shell(ON "skylake,uncore metric memory.json"), 0);
	assert_status(shell("sed s/64/32/ memory.json >half.json; " ON "skylake metric half.json"),
	              1);
}

static void refusals_name_the_remedy(void **state)
{
	(void)state;
	assert_status(shell(ON "skylake,uncore-denied" RUN "-e UNC_M_CAS_COUNT.RD >out.json"), 3);
	assert_jq(".events[0] | .reason == \"not-permitted\" and (.cause | test(\"paranoid=0\"))");
	assert_status(shell(ON "skylake" RUN "-e UNC_M_CAS_COUNT.RD >out.json"), 3);
	assert_jq(".events[0].reason == \"no-pmu\"");
	assert_contains(
		shell(ON "skylake,uncore compare --no-plots -e UNC_M_CAS_COUNT.RD -- true")->out,
		"socket");
}

/* Others fault too, hence the room. Only the whole socket sees another thread. */
static void real_faults_of_another_thread_are_counted(void **state)
{
	(void)state;
	scratch_write("thread.c",
	              "#include <pthread.h>\n#include <sys/mman.h>\n#include <unistd.h>\n"
	              "static void *fault(void *n) {\n"
	              "	char *page = mmap(0, 1, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
	              "	for (long i = 0; i < (long)n; i++) { *(volatile char *)page = 1; "
	              "madvise(page, 1, MADV_DONTNEED); }\n"
	              "	return munmap(page, 1), n;\n}\n"
	              "void run(unsigned long n) { pthread_t t; pthread_create(&t, 0, fault, (void "
	              "*)n); pthread_join(t, 0); }\n");
	shell("CFLAGS=-pthread calibrate kernel thread.c -n 2048 --json --source perf -e "
	      "socket::page-faults,page-faults >out.json");
	if (shell("jq -e '.events[0].reason' out.json")->status == 0)
		skip();
	assert_jq(".events[0].per_unit.observed | . > 0.4 and . < 1.6");
	assert_jq(".events[1].per_unit.observed == 0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(traffic_stands_out_beside_a_busy_neighbour, "skylake"),
		cmocka_unit_test_prestate(traffic_stands_out_beside_a_busy_neighbour, "zen4"),
		cmocka_unit_test(subchannels_add_up),
		cmocka_unit_test(a_dead_box_and_a_wrong_claim_are_convicted),
		cmocka_unit_test(an_l3_and_a_fabric_are_held_to_your_claim),
		cmocka_unit_test(a_bandwidth_metric_is_judged),
		cmocka_unit_test(refusals_name_the_remedy),
		cmocka_unit_test(real_faults_of_another_thread_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
