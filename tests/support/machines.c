#include "tests/support/machines.h"

#include "events/base/sysfs.h"
#include "events/names/libpfm.h"
#include "tests/support/cli.h"

#include <hwloc.h>

#define PMU(name, file) SYSFS_PMUS "/" name "/" file
#define MIDR(cpu) "/sys/devices/system/cpu/cpu" #cpu "/regs/identification/midr_el1"
#define X86(vendor, family, model)                                                                 \
	{                                                                                          \
		{"CPUVendor", vendor}, {"CPUFamilyNumber", #family},                               \
		{                                                                                  \
			"CPUModelNumber", #model                                                   \
		}                                                                                  \
	}
#define L1(data) " l1d:1(size=" #data ") l1i:1(size=32768) core:1"

static const struct {
	const char *shape;
	const char *facts[4][2];
	const char *files[16][2];
} machines[] = {
	// clang-format off
	[MACHINE_NEHALEM] = {
		"pack:1 l3:1(size=4194304) l2:4(size=262144)" L1(32768) " pu:2",
		X86("GenuineIntel", 6, 26),
		{{PMU("cpu", "type"), "4\n"},
		 {PMU("cpu", "format/event"), "config:0-7\n"},
		 {PMU("cpu", "format/umask"), "config:8-15\n"},
		 {PMU("cpu", "format/cmask"), "config:24-31\n"},
		 {PMU("cpu", "format/ldlat"), "config1:0-15\n"},
		 {PMU("cpu", "events/instructions"), "event=0xc0\n"},
		 {PMU("cpu", "events/mem-loads"), "event=0x0b,umask=0x10,ldlat=7\n"},
		 {PMU("msr", "type"), "9\n"},
		 {PMU("msr", "format/event"), "config:0-63\n"},
		 {PMU("msr", "events/smi"), "event=0x04\n"},
		 {"/proc/cpuinfo", "processor\t: 0\nmicrocode\t: 0x1d\n\n"},
		 {"/proc/sys/kernel/nmi_watchdog", "1\n"},
		 {"/proc/sys/kernel/perf_event_paranoid", "-1\n"},
		 {"/sys/devices/system/cpu/smt/active", "1\n"},
		 {"/sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n"}}},
	[MACHINE_CORE2] = {
		"pack:1 l2:2(size=4194304) l1d:2(size=32768) core:1 pu:1",
		X86("GenuineIntel", 6, 15), {{0}}},
	[MACHINE_ZEN4] = {
		"pack:1 l3:1(size=33554432) l2:2(size=1048576)" L1(32768) " pu:1",
		X86("AuthenticAMD", 25, 17), {{0}}},
	[MACHINE_ALDER_LAKE] = {
		"pack:1 l3:1(size=25165824) l2:4(size=1310720)" L1(49152) " pu:2",
		X86("GenuineIntel", 6, 151),
		{{PMU("cpu_core", "type"), "4\n"},
		 {PMU("cpu_core", "cpus"), "0-3\n"},
		 {PMU("cpu_core", "format/event"), "config:0-7\n"},
		 {PMU("cpu_atom", "type"), "10\n"},
		 {PMU("cpu_atom", "cpus"), "4-7\n"},
		 {PMU("cpu_atom", "format/event"), "config:0-7\n"},
		 {PMU("uncore_imc", "type"), "12\n"},
		 {PMU("uncore_imc", "cpumask"), "0\n"}}},
	[MACHINE_BIG_LITTLE] = {
		"pack:1 core:4 pu:1",
		{{"CPUImplementer", "0x41"}, {"CPUPart", "0xd03"}},
		{{PMU("armv8_cortex_a53", "type"), "7\n"},
		 {PMU("armv8_cortex_a53", "cpus"), "0-1\n"},
		 {PMU("armv8_cortex_a53", "format/event"), "config:0-15\n"},
		 {PMU("armv8_cortex_a53", "events/inst_retired"), "event=0x0008\n"},
		 {PMU("armv8_cortex_a57", "type"), "8\n"},
		 {PMU("armv8_cortex_a57", "cpus"), "2-3\n"},
		 {MIDR(0), "0x00000000410fd034\n"},
		 {MIDR(1), "0x00000000410fd034\n"},
		 {MIDR(2), "0x00000000411fd072\n"},
		 {MIDR(3), "0x00000000411fd072\n"}}},
	[MACHINE_ARM_GUEST] = {
		"pack:1 core:1 pu:1",
		{{"CPUImplementer", "0x41"}, {"CPUPart", "0xd07"}},
		{{PMU("armv8_pmuv3", "type"), "6\n"},
		 {PMU("armv8_pmuv3", "cpus"), "0\n"},
		 {PMU("armv8_pmuv3", "format/event"), "config:0-15\n"},
		 {PMU("armv8_pmuv3", "events/inst_retired"), "event=0x0008\n"},
		 {PMU("armv8_pmuv3", "events/sample_pop"), "event=0x4000\n"},
		 {"/sys/firmware/devicetree/base/compatible", "linux,dummy-virt"}}},
	[MACHINE_POWER9] = {
		"pack:1 core:1 pu:4",
		{{"CPURevision", "2.2 (pvr 004e 1202)"}}, {{0}}},
	[MACHINE_UNKNOWN] = {
		"pack:1 core:1 pu:1",
		{{"CPUImplementer", "0x7f"}, {"CPUPart", "0x123"}},
		{{PMU("armv8_pmuv3", "type"), "6\n"},
		 {PMU("armv8_pmuv3", "cpus"), "0\n"},
		 {PMU("armv8_pmuv3", "format/event"), "config:0-15\n"},
		 {PMU("armv8_pmuv3", "events/private"), "event=0x7777\n"},
		 {PMU("armv8_pmuv3", "events/private.unit"), "things\n"},
		 {PMU("armv8_pmuv3", "events/same_again"), "event=0x7777\n"}}},
	// clang-format on
};

static hwloc_topology_t build_topology(enum machine machine)
{
	hwloc_topology_t topology;

	assert_int_equal(hwloc_topology_init(&topology), 0);
	hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
	assert_int_equal(hwloc_topology_set_synthetic(topology, machines[machine].shape), 0);
	assert_int_equal(hwloc_topology_load(topology), 0);
	for (const char *const(*fact)[2] = machines[machine].facts; (*fact)[0]; fact++)
		hwloc_obj_add_info(hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0),
		                   (*fact)[0], (*fact)[1]);
	for (unsigned core = 2; machine == MACHINE_ALDER_LAKE && core < 4; core++)
		hwloc_get_obj_by_type(topology, HWLOC_OBJ_L1CACHE, core)->attr->cache.size = 32768;
	return topology;
}

struct host *machine_host(enum machine machine, const char *allowed, int cpu, GError **error)
{
	static char root[PATH_MAX];

	g_snprintf(root, sizeof root, "%s/machine-%d", scratch_folder(), machine);
	for (const char *const(*file)[2] = machines[machine].files; (*file)[0]; file++) {
		g_autofree char *path = g_strconcat(root, (*file)[0], NULL);
		g_autofree char *folder = g_path_get_dirname(path);

		assert_int_equal(g_mkdir_with_parents(folder, 0755), 0);
		scratch_write(path + strlen(scratch_folder()), (*file)[1]);
	}
	sysfs_root = root;

	hwloc_bitmap_t set = hwloc_bitmap_alloc();
	assert_int_equal(hwloc_bitmap_list_sscanf(set, allowed), 0);
	struct host *host = host_new(build_topology(machine), set, cpu, 0, error);
	hwloc_bitmap_free(set);
	return host;
}

char *machine_xml(enum machine machine)
{
	char *path = g_strdup_printf("%s/machine-%d.xml", scratch_folder(), machine);
	hwloc_topology_t topology = build_topology(machine);

	assert_int_equal(hwloc_topology_export_xml(topology, path, 0), 0);
	hwloc_topology_destroy(topology);
	return path;
}

static struct selection *machine_select(enum machine machine, struct selection_request options,
                                        const char *events, GError **error)
{
	char *lists[] = {(char *)events, NULL};

	options.events = events ? lists : NULL;
	options.host = machine_host(machine, "0-", options.cpu ?: -1, error);
	return options.host ? selection_new(options, error) : NULL;
}

const struct selection *machine_selection(enum machine machine, struct selection_request options,
                                          const char *events)
{
	static struct selection *selection;
	g_autoptr(GError) error = NULL;

	selection_free(selection);
	selection = machine_select(machine, options, events, &error);
	if (!selection)
		fail_msg("%s", error->message);
	return selection;
}

const char *machine_refusal(enum machine machine, struct selection_request options,
                            const char *events)
{
	static GError *error;

	g_clear_error(&error);
	if (machine_select(machine, options, events, &error))
		fail_msg("%s was accepted", events ?: options.arch);
	return error->message;
}

const struct event *selected(const struct selection *selection, guint index)
{
	assert_true(index < selection->events->len);
	return selection->events->pdata[index];
}

void skip_without_x86_tables(void)
{
	if (!libpfm_pmu("nhm"))
		skip();
}
