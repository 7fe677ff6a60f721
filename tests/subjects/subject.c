/* Programs of known behaviour for the tests of compare and sweep: subject ACTION [NUMBER]... */
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

enum { LINE = 64, SMALL = 4 << 20 };

static volatile unsigned sink;

/* Reads one byte of each step of fresh memory, passes times over: one line each. */
static void walk(size_t size, size_t step, size_t passes, int write_first)
{
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
	                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	unsigned sum = 0;

	if (memory == MAP_FAILED)
		exit(1);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; write_first && at < size; at += step)
		memory[at] = 1;
	for (size_t pass = 0; pass < passes; pass++)
		for (size_t at = 0; at < size; at += step)
			sum += memory[at];
	sink = sum;
}

/* As in a loop that only touches memory, no load's value is used. */
static __attribute__((noinline)) void touch_lines(void)
{
	static volatile char lines[SMALL];

	for (size_t at = 0; at < SMALL; at += 4UL * LINE) {
		(void)lines[at];
		(void)lines[at + LINE];
		(void)lines[at + 2UL * LINE];
		(void)lines[at + 3UL * LINE];
	}
}

/* A column's 512 lines are 4K apart. They would fit 64K, and serve eight columns. */
static __attribute__((noinline)) void by_column(void)
{
	static volatile double matrix[512][512] __attribute__((aligned(LINE)));

	for (int column = 0; column < 512; column++)
		for (int row = 0; row < 512; row++)
			sink += (unsigned)matrix[row][column];
}

/* 65,536 lines that were never touched before. */
static void *work(void *unused)
{
	walk(SMALL, LINE, 0, 1);
	return unused;
}

static pid_t fork_behind_the_library(void)
{
	return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

/* Each does work() twice in all, once on either side of the call. */
static int split(const char *how, char *self)
{
	char *again[] = {self, "work", NULL};
	pthread_t thread;
	pid_t child;

	work(NULL);
	if (strcmp(how, "thread") == 0)
		return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
	if (strcmp(how, "exec") == 0)
		return execvp(self, again);
	if (strcmp(how, "spawn") == 0)
		return posix_spawnp(&child, self, NULL, NULL, again, environ) || wait(NULL) < 0;
	child = strcmp(how, "raw-fork") == 0 ? fork_behind_the_library() : fork();
	if (child == 0) {
		if (strcmp(how, "orphan") == 0)
			usleep(200000);
		work(NULL);
		_exit(0);
	}
	return strcmp(how, "orphan") != 0 && wait(NULL) < 0;
}

/* Appends its arguments and the sum of its input to a file, and talks on both outputs. */
static int record(char **arguments)
{
	FILE *log = fopen(arguments[0], "a");
	unsigned long sum = 0;

	if (!log)
		return 1;
	for (int c; (c = getchar()) != EOF;)
		sum += (unsigned long)c;
	while (*++arguments)
		fprintf(log, "[%s]", *arguments);
	fprintf(log, "%lu\n", sum);
	puts("said on output");
	fputs("said on error\n", stderr);
	return fclose(log);
}

/* A change that no system call shows. */
static int change_mapped(const char *path)
{
	char *bytes = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);

	return bytes == MAP_FAILED || !++*bytes;
}

/* One of the SHA extensions, as -march=native may bring. Valgrind has none of them. */
static int use_new_instruction(void)
{
#ifdef __x86_64__
	__asm__ volatile("sha1msg1 %%xmm1,%%xmm0" : : : "xmm0");
	return puts("ran") < 0;
#else
	return 1;
#endif
}

/* Succeeds only if it did get a huge page, which one fault then filled. */
static int touch_huge_page(void)
{
	const size_t size = 2 << 20;
	char *memory = aligned_alloc(size, 2 * size);
	struct rusage before, after;

	madvise(memory, 2 * size, MADV_HUGEPAGE);
	getrusage(RUSAGE_SELF, &before);
	for (size_t at = 0; memory && at < 2 * size; at += 4096)
		((volatile char *)memory)[at] = 1;
	getrusage(RUSAGE_SELF, &after);
	return !memory || after.ru_minflt - before.ru_minflt > 4; // NOLINT: it stays until the end
}

int main(int argc, char **argv)
{
	size_t numbers[3] = {0};

	if (argc < 2)
		return 1;
	for (int i = 0; i < 3 && i + 2 < argc; i++)
		numbers[i] = strtoul(argv[i + 2], NULL, 10);
	if (strcmp(argv[1], "written") == 0 || strcmp(argv[1], "untouched") == 0)
		walk(numbers[0] << 10, numbers[1], numbers[2], argv[1][0] == 'w');
	else if (strcmp(argv[1], "work") == 0)
		work(NULL);
	else if (strcmp(argv[1], "record") == 0)
		return record(argv + 2);
	else if (strcmp(argv[1], "touch") == 0)
		touch_lines();
	else if (strcmp(argv[1], "columns") == 0)
		by_column();
	else if (strcmp(argv[1], "huge") == 0)
		return touch_huge_page();
	else if (strcmp(argv[1], "map") == 0)
		return change_mapped(argv[2]);
	else if (strcmp(argv[1], "socket") == 0)
		return socket(AF_UNIX, SOCK_DGRAM, 0) < 0;
	else if (strcmp(argv[1], "unknown-call") == 0)
		return syscall(SYS_syslog, -1, NULL, 0) == 0;
	else if (strcmp(argv[1], "native-only") == 0)
		return RUNNING_ON_VALGRIND ? 7 : 0;
	else if (strcmp(argv[1], "new-instruction") == 0)
		return use_new_instruction();
	else
		return split(argv[1], argv[0]);
	return 0;
}
