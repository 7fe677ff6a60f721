/* Reading an hwloc topology: this machine's, or another's from lstopo's XML. */
#pragma once

#include "events/profile/arch.h"

#include <hwloc.h>

/* This machine's. Release it with hwloc_topology_destroy(). */
hwloc_topology_t topology_open(GError **);

struct recorded_core {
	struct cpu_id id;
	const struct arch *arch; /* or NULL */
	struct geometry geometry;
};
/* The first core of the machine that lstopo's XML describes. */
bool topology_read_xml(const char *xml, struct recorded_core *, GError **);

/* A fact such as "CPUModel" about a processor or what contains it; NULL if hwloc has none. */
const char *topology_fact(hwloc_obj_t pu, const char *name);
/* All zero if the topology does not say. */
/* What hwloc leaves in /proc/cpuinfo: the first processor's, since hundreds are slow. To be freed.
 */
char *topology_cpuinfo(const char *key);
struct cpu_id topology_cpu_id(hwloc_obj_t pu);
/* The profile for that identity and the processor's kind of core, or NULL. */
const struct arch *topology_arch(hwloc_topology_t, hwloc_obj_t pu, const struct cpu_id *);
/* The processor's caches, with what hwloc does not know from the profile, which may be NULL. */
struct geometry topology_geometry(hwloc_obj_t pu, const struct arch *);
