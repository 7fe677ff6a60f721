/*
 * A wrong-path miss costs the kernel no time, so its trace is timed instead: lines that were
 * flushed, and that no retired instruction has touched since, are back in the cache. The control
 * runs the same kernel with its footprint shrunk to the first line.
 */
#include "kernels/core/kit.h"
#include "kernels/list.h"

#include <stdio.h>
#include <time.h>

enum { LINES = 1024, STEP = 64, ROUNDS = 32 * LINES, PROBES = 64, REPEATS = 5 };

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The time of a dependent load from a few lines, far apart and out of order. */
static double probe_after(struct trial *trial, uint64_t size)
{
	const uint8_t *base = trial->memory.base;
	const struct ring ring = ring_of(PROBES);
	uintptr_t place = 0, zero = 0, loaded = 0;

	for (size_t line = 1; line < LINES; line++)
		isa_flush_code(base + line * STEP);
	isa_drain();
	trial->walk.size = size;
	trial_run(trial, ROUNDS);
	__asm__ volatile("" : "+r"(zero));

	const double start = now();

	for (int i = 0; i < PROBES; i++, place = ring_next(ring, place))
		loaded = *(const volatile uint8_t *)(base + (place * 15 + 33) * STEP +
		                                     (loaded & zero));
	__asm__ volatile("" : : "r"(loaded) : "memory");
	isa_drain();
	return (now() - start) / PROBES;
}

static int show(const char *effect, const char *op)
{
	const struct target target = {
		.models = MODELS_PROCESSOR, .other_cpu = -1, .sibling_cpu = -1};
	double kernel[REPEATS], control[REPEATS];
	struct trial *trial = NULL;
	struct point point;
	struct why why;

	if (point_parse(&point, kernel_find("wrong-path"), (const char *[]){"size=64K", op, NULL},
	                0, &target, &why))
		trial = trial_open(&point, &target, &why);
	if (!trial) {
		fprintf(stderr, "%s: %s\n", effect, why.text);
		return 1;
	}
	for (int i = 0; i < REPEATS; i++) {
		control[i] = probe_after(trial, STEP);
		kernel[i] = probe_after(trial, (uint64_t)LINES * STEP);
	}
	printf("%-24s %7.2f %7.2f %6.1fx %6.1fx  a load after wrong-path size=64K %s\n", effect,
	       kernel[REPEATS - 1], control[REPEATS - 1], control[0] / kernel[0],
	       control[REPEATS - 1] / kernel[REPEATS - 1], op);
	trial_close(trial);
	return 0;
}

int main(void)
{
	return show("l1d_wrong_path_miss", "op=load") | show("l1i_wrong_path_miss", "op=fetch");
}
