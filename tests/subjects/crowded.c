/* crowded PROGRAM [ARG...]: runs it without huge pages, and switches it out all the time. */
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	cpu_set_t one = {0};
	int status = 0;

	CPU_SET(sched_getcpu(), &one);
	if (argc < 2 || sched_setaffinity(0, sizeof one, &one) ||
	    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		return 125;

	const pid_t child = fork();

	if (child <= 0) {
		if (child == 0)
			execvp(argv[1], argv + 1);
		perror("crowded");
		return 125;
	}
	while (waitpid(child, &status, WNOHANG) == 0)
		usleep(100);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
