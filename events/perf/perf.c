#include "events/perf/perf.h"

#include "events/base/sysfs.h"
#include "events/perf/pmu.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_attr(struct perf_event_attr *attr, const struct perf_mode *mode, int leader)
{
	long fd = syscall(SYS_perf_event_open, attr, mode->pid, mode->pid < 0 ? mode->cpu : -1,
	                  leader, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

int perf_open(const struct encoding *encoding, const struct perf_mode *mode, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = encoding->type,
		.config = encoding->config,
		.config1 = encoding->config1,
		.config2 = encoding->config2,
		.exclude_user = encoding->exclude_user,
		.exclude_kernel = encoding->exclude_kernel,
		/* A PMU that cannot tell modes apart refuses every exclusion, this one too. */
		.exclude_hv = encoding->exclude_user || encoding->exclude_kernel,
		.precise_ip = encoding->precise,
		.disabled = mode->disabled,
		.pinned = mode->pinned,
		.inherit = mode->inherit,
		.enable_on_exec = mode->enable_on_exec,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
	                       (mode->read_group ? PERF_FORMAT_GROUP : 0),
	};

	if (encoding->precise) {
		/*
		 * x86 takes precise_ip only from a sampling event. This is the longest period that
		 * every counter holds. Asking to be woken keeps the hardware from reloading the
		 * counter by itself, which a read from user space would miss.
		 */
		attr.sample_period = INT32_MAX;
		attr.wakeup_events = 1;
	}

	int fd = open_attr(&attr, mode, leader);

	if (fd == -EOPNOTSUPP) {
		/* Apple's PMU cannot count in guests, and wants to be told not to. */
		attr.exclude_guest = true;
		fd = open_attr(&attr, mode, leader);
	}

	struct encoding raw = *encoding;

	if (fd == -ENOENT && pmu_generic_to_raw(&raw)) {
		attr.type = raw.type;
		attr.config = raw.config;
		fd = open_attr(&attr, mode, leader);
	}
	return fd;
}

int perf_probe(const struct encoding *encoding)
{
	const struct perf_mode mode = {.disabled = true};
	struct encoding slots;
	int leader = pmu_leader_of(encoding, &slots) ? perf_open(&slots, &mode, -1) : -1;
	int fd = perf_open(encoding, &mode, MAX(leader, -1));

	if (fd >= 0)
		close(fd);
	if (leader >= 0)
		close(leader);
	return MAX(-fd, 0);
}

bool perf_paranoid(int *level)
{
	g_autofree char *text = sysfs_read("/proc/sys/kernel/perf_event_paranoid");

	*level = text ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
	return text;
}

bool perf_is_hardware(const struct encoding *encoding)
{
	g_autofree char *pmu = encoding->type >= PERF_TYPE_MAX ? pmu_name(encoding->type) : NULL;

	return pmu || encoding->type == PERF_TYPE_HARDWARE ||
	       encoding->type == PERF_TYPE_HW_CACHE || encoding->type == PERF_TYPE_RAW;
}

bool perf_tells_modes_apart(void)
{
	struct encoding cycles = {.type = PERF_TYPE_HARDWARE,
	                          .config = PERF_COUNT_HW_CPU_CYCLES,
	                          .exclude_kernel = true};

	if (perf_probe(&cycles) != EINVAL)
		return true;
	cycles.exclude_kernel = false;

	const int error = perf_probe(&cycles);

	return error && error != EACCES;
}

bool perf_has_pmu(void)
{
	const struct encoding cycles = {.type = PERF_TYPE_HARDWARE,
	                                .config = PERF_COUNT_HW_CPU_CYCLES,
	                                .exclude_kernel = true};
	g_autoptr(GPtrArray) pmus = sysfs_core_pmus();

	if (pmus->len)
		return true;

	int error = perf_probe(&cycles);

	/* Without sysfs, a refusal says nothing of the PMU. */
	return !error || ((error == EACCES || error == EPERM) &&
	                  !g_file_test(SYSFS_PMUS, G_FILE_TEST_IS_DIR));
}
