#include "calibrate/host/topology.h"

#include "events/base/sysfs.h"
#include "events/profile/geometry_json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static hwloc_topology_t topology_new(void)
{
	hwloc_topology_t topology;

	if (hwloc_topology_init(&topology) != 0)
		g_error("out of memory");
	hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
	return topology;
}

hwloc_topology_t topology_open(GError **error)
{
	hwloc_topology_t topology = topology_new();

	if (hwloc_topology_load(topology) != 0) {
		(void)failure(error, "hwloc cannot read this machine's topology: %s",
		              g_strerror(errno));
	} else if (!hwloc_topology_is_thissystem(topology)) {
		/* Binding would succeed and do nothing. */
		(void)failure(error, "hwloc describes another machine than this one; unset "
		                     "HWLOC_XMLFILE, HWLOC_SYNTHETIC and HWLOC_FSROOT");
	} else {
		return topology;
	}
	hwloc_topology_destroy(topology);
	return NULL;
}

const char *topology_fact(hwloc_obj_t pu, const char *name)
{
	for (hwloc_obj_t object = pu; object; object = object->parent) {
		const char *value = hwloc_obj_get_info_by_name(object, name);
		if (value)
			return value;
	}
	return NULL;
}

char *topology_cpuinfo(const char *key)
{
	g_autofree char *path = g_strconcat(sysfs_root, "/proc/cpuinfo", NULL);
	FILE *file = fopen(path, "re");
	char line[256], *value = NULL;

	if (!file)
		return NULL;
	while (!value && fgets(line, sizeof line, file) && line[0] != '\n')
		if (g_str_has_prefix(line, key) && strchr(line, ':'))
			value = g_strstrip(g_strdup(strchr(line, ':') + 1));
	fclose(file);
	return value;
}

static unsigned number_fact(hwloc_obj_t pu, const char *name)
{
	const char *value = topology_fact(pu, name);

	return value ? (unsigned)strtoul(value, NULL, 0) : 0;
}

struct cpu_id topology_cpu_id(hwloc_obj_t pu)
{
	const char *x86 = topology_fact(pu, "CPUVendor");
	const char *arm = topology_fact(pu, "CPUImplementer");
	const char *revision = topology_fact(pu, "CPURevision");
	const char *pvr = revision ? strstr(revision, "(pvr ") : NULL; /* "2.2 (pvr 004e 1202)" */
	struct cpu_id id = {0};

	if (x86) {
		g_strlcpy(id.vendor, x86, sizeof id.vendor);
		id.family = number_fact(pu, "CPUFamilyNumber");
		id.model = number_fact(pu, "CPUModelNumber");
		id.stepping = number_fact(pu, "CPUStepping");
	} else if (arm) {
		g_strlcpy(id.vendor, arm, sizeof id.vendor);
		id.model = number_fact(pu, "CPUPart");
		id.stepping = number_fact(pu, "CPUVariant") << 4 | number_fact(pu, "CPURevision");
	} else if (pvr) {
		char *rest;

		g_strlcpy(id.vendor, "IBM", sizeof id.vendor);
		id.model = (unsigned)strtoul(pvr + strlen("(pvr "), &rest, 16);
		id.stepping = (unsigned)strtoul(rest, NULL, 16);
	}
	return id;
}

const struct arch *topology_arch(hwloc_topology_t topology, hwloc_obj_t pu, const struct cpu_id *id)
{
	int kind = hwloc_cpukinds_get_by_cpuset(topology, pu->cpuset, 0);
	struct hwloc_info_s *facts = NULL;
	unsigned count = 0;
	const struct arch *arch = NULL;

	if (kind >= 0)
		hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, NULL, &count, &facts, 0);
	for (unsigned i = 0; i < count; i++)
		if (strcmp(facts[i].name, "CoreType") == 0)
			arch = arch_match(id, strcmp(facts[i].value, "IntelAtom") == 0
			                              ? "cpu_atom"
			                              : "cpu_core");
	return arch ? arch : arch_match(id, NULL);
}

/* Over what the profile says of that level, if anything. */
static void read_cache(hwloc_obj_t object, struct cache *cache)
{
	const struct hwloc_cache_attr_s *found = &object->attr->cache;

	/* Arm guests list their caches with a size of 0. */
	if (found->size == 0)
		return;
	/* The profile is trusted on inclusion, as hypervisors make up that bit. */
	if (cache->size == 0)
		cache->inclusive =
			g_strcmp0(hwloc_obj_get_info_by_name(object, "Inclusive"), "1") == 0;
	if (cache->size != found->size)
		cache->ways = 0;
	cache->size = found->size;
	if (found->linesize)
		cache->line = found->linesize;
	if (cache->line == 0) {
		*cache = (struct cache){0}; /* no count of lines follows from a size alone */
		return;
	}

	uint64_t lines = cache->size / cache->line;
	if (found->associativity)
		cache->ways =
			found->associativity > 0 ? (uint32_t)found->associativity : (uint32_t)lines;
	/* Some report the ways of a whole cache with the size of a part, as Opterons do for L3. */
	if (cache->ways && lines % cache->ways)
		cache->ways = 0;
	cache->size = lines * cache->line;
}

struct geometry topology_geometry(hwloc_obj_t pu, const struct arch *arch)
{
	struct geometry geometry = arch ? arch->geometry : (struct geometry){0};

	for (hwloc_obj_t object = pu; object; object = object->parent)
		if (object->type == HWLOC_OBJ_L1ICACHE)
			read_cache(object, &geometry.l1i);
		else if (object->type == HWLOC_OBJ_L1CACHE)
			read_cache(object, &geometry.l1d);
		else if (object->type == HWLOC_OBJ_L2CACHE)
			read_cache(object, &geometry.l2);
		else if (object->type == HWLOC_OBJ_L3CACHE)
			read_cache(object, &geometry.l3);
	if (!geometry.l2.size) {
		geometry.l2 = geometry.l3;
		geometry.l3 = (struct cache){0};
	}
	return geometry;
}

static bool read_first_core(const char *text, struct recorded_core *core)
{
	/* hwloc's own parser takes no carriage returns. */
	g_autoptr(GRegex) line_end = g_regex_new("\r\n?", G_REGEX_RAW, 0, NULL);
	g_autofree char *xml = g_regex_replace_literal(line_end, text, -1, 0, "\n", 0, NULL);
	hwloc_topology_t topology = topology_new();

	/* After a failure of the first call, the second would succeed with this machine. */
	if (hwloc_topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1) != 0 ||
	    hwloc_topology_load(topology) != 0)
		return false;

	hwloc_obj_t pu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
	if (!pu)
		return false;
	core->id = topology_cpu_id(pu);
	core->arch = topology_arch(topology, pu, &core->id);
	core->geometry = topology_geometry(pu, core->arch);
	return true;
}

/* hwloc trusts its XML and crashes on some that is damaged, so a child process reads it. */
bool topology_read_xml(const char *xml, struct recorded_core *core, GError **error)
{
	enum { SECONDS_MAX = 20 };
	struct {
		struct recorded_core core;
		bool read;
	} *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
	                 -1, 0);

	if (shared == MAP_FAILED)
		return failure(error, "%s", g_strerror(errno));
	archs_built_in(); /* so that the child's pointer to a profile holds here too */

	pid_t child = fork();
	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		close(STDERR_FILENO);
		alarm(SECONDS_MAX);
		shared->read = read_first_core(xml, &shared->core);
		_exit(0);
	}

	int problem = child < 0 ? errno : 0;
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	bool read = shared->read;
	*core = shared->core;
	munmap(shared, sizeof *shared);
	if (problem)
		return failure(error, "cannot start a process to read it: %s", g_strerror(problem));
	if (!read)
		return failure(
			error,
			"not a topology that hwloc " HWLOC_VERSION " can read: it is cut "
			"short, damaged or from a newer hwloc; write one with `lstopo FILE.xml`");

	/* It must pass the checks that a result file's geometry does. */
	json_auto_t *json = geometry_to_json(&core->geometry);
	return geometry_from_json(json, &core->geometry, true, error);
}
