#include "tests/pmu/uncore.h"

#include "tests/pmu/counters.h"
#include "tests/pmu/machine.h"
#include "tests/pmu/noise.h"
#include "tests/pmu/work.h"

#include <errno.h>
#include <sys/mman.h>

enum { FD_MAX = 4096 };

static struct {
	bool open, writes, ours;
	int box;
} by_fd[FD_MAX];
static double own[2], neighbours[2]; /* lines read, and written */

int box_open(const struct perf_event_attr *attr, int pid, int cpu)
{
	if (machine.faults & UNCORE_DENIED)
		return -EACCES;
	if (pid != -1 || cpu < 0 || attr->exclude_kernel || attr->exclude_user)
		return -EINVAL;

	const int fd = memfd_create("box", MFD_CLOEXEC);

	g_assert(fd >= 0 && fd < FD_MAX);
	by_fd[fd] = (typeof(*by_fd)){true, attr->config == 0xc04 || attr->config == 0x20a,
	                             cpu != OTHER_SOCKETS_CPU, (int)attr->type - FIRST_BOX_TYPE};
	return fd;
}

/* The boxes' shares differ, so that none stands for all. The other socket is ten times as busy. */
bool box_read(int fd, uint64_t *words)
{
	if (fd < 0 || fd >= FD_MAX || !by_fd[fd].open)
		return false;

	const bool writes = by_fd[fd].writes;
	const double lines = (own[writes] + neighbours[writes]) * (by_fd[fd].ours ? 1 : 10) /
	                     (machine.faults & SUBCHANNELS ? 2 : 1);
	const bool lost = machine.faults & BOX_DEAD && by_fd[fd].box == BOXES - 1;

	counters_count(&(struct work){.ns = 1500});
	words[0] = lost ? 0
	                : (uint64_t)(lines * (by_fd[fd].box < BOXES ? 1 + by_fd[fd].box : 10) / 10);
	words[1] = words[2] = counters_clock();
	return true;
}

void box_close(int fd)
{
	if (fd >= 0 && fd < FD_MAX)
		by_fd[fd].open = false;
}

/* The neighbour reads 3 GB/s. That swings by half over a second, and by a twentieth at random. */
void boxes_count(const struct work *work)
{
	const double swing = 1 + 0.5 * sin((double)counters_clock() * 2 * G_PI / 1e9);
	const double lines = 0.047 * work->ns * swing * (0.95 + 0.1 * noise_draw());

	own[0] += work->amounts[Q_MEMORY_READS];
	own[1] += work->amounts[Q_MEMORY_WRITES];
	neighbours[0] += lines;
	neighbours[1] += lines / 2;
}
