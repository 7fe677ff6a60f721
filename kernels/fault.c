/*
 * One access to each page of a fresh anonymous mapping: one page, one fault. Anonymous memory has
 * no fault-around. A page that was read is on the zero page, and one that a fork has shared is
 * write-protected, so the first write to either faults again.
 */
#include "kernels/core/scan.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OP, PAGES };
enum { READ, WRITE, WRITE_AFTER_READ, WRITE_AFTER_FORK };

static struct walk walk_of(const struct point *point, uint64_t pages)
{
	const uint64_t page = memory_page_size(point->params[PAGES]);

	return (struct walk){most(pages, 1) * page, page,
	                     point->params[OP] == READ ? ACCESS_LOAD : ACCESS_STORE,
	                     ORDER_ASCENDING, .huge = point->params[PAGES]};
}

static bool fault_expect(struct point *point, const struct target *target, struct why *why)
{
	const struct walk walk = walk_of(point, 1);

	expect_windows(point, walk.huge ? 1 : 32);
	if (point->windows[0] > FOOTPRINT_MAX / walk.step)
		return because(why, "-n: that many pages are more than the limit of %s",
		               bytes_format(FOOTPRINT_MAX).text);
	point->fixed_windows = true;
	scan_expect_instructions(point, &walk);
	expect(point, Q_PAGE_FAULTS, 1);
	expect_unknown_misses(point);
	if (walk.huge && !target->huge_pages)
		because(&point->left_out, "there are no transparent huge pages here");
	if (point->params[OP] == WRITE_AFTER_FORK)
		expect_modelled(point, target, MODEL_PROCESSES, "does not follow a fork");
	return true;
}

/* The child may go at once: the parent's pages stay write-protected. */
static bool fork_and_wait(struct why *why)
{
	const pid_t child = fork();

	if (child < 0)
		return because(why, "fork failed: %s", strerror(errno));
	if (child == 0)
		_exit(0);
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
	return true;
}

/* A cache that goes by virtual address counts the same on any backing. */
static bool has_backing(const struct trial *trial, size_t written, struct why *why)
{
	return !models(trial->target, MODEL_PHYSICAL) ||
	       region_verify(&trial->memory, written, why);
}

static bool fault_arm(struct trial *trial, uint64_t units, struct why *why)
{
	const uint64_t op = trial->point->params[OP];
	const struct walk *walk = &trial->walk;

	trial->walk = walk_of(trial->point, units);
	region_unmap(&trial->memory);
	if (!region_map(&trial->memory, walk->size, op == READ ? 0 : walk->size, walk->huge, why))
		return false;
	if (op == WRITE_AFTER_READ) {
		region_read(&trial->memory);
		if (!has_backing(trial, 0, why))
			return false;
	} else if (op == WRITE_AFTER_FORK) {
		region_write(&trial->memory, walk->size);
		if (!has_backing(trial, walk->size, why) || !fork_and_wait(why))
			return false;
	}
	/* After any fork, so that the loop's own write to the trial does not fault. */
	*(volatile uintptr_t *)&trial->cursor = 0;
	*(volatile uintptr_t *)&trial->random = 0;
	return true;
}

static bool fault_verify(struct trial *trial, uint64_t units, struct why *why)
{
	const uint64_t op = trial->point->params[OP];

	/* The others were verified beforehand; their write may split a huge page. */
	return !units || (op != READ && op != WRITE) ||
	       has_backing(trial, op == READ ? 0 : trial->walk.size, why);
}

static const struct default_points fault_points[] = {
	{.params = "op=read|write"},
	{"op=read|write|write-after-read|write-after-fork pages=small|huge",
         .with = MODEL_PHYSICAL},
	{0},
};

const struct kernel kernel_fault = {
	.name = "fault",
	.summary = "the first access to each page of a mapping",
	.unit = "page",
	.params = {{"op", "the access, and what came before it",
                    CHOICES("read", "write", "write-after-read", "write-after-fork")},
                   PARAM_PAGES},
	.points = fault_points,
	.expect = fault_expect,
	.arm = fault_arm,
	.verify = fault_verify,
	.run = scan_run,
};
