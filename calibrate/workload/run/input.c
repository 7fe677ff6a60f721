#include "calibrate/workload/run/input.h"

#include "events/base/text.h"
#include "events/base/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 64 * 1024 };

/* A pipe that we could write to as well is a channel, such as make's for its jobs. */
static bool is_channel(const GPtrArray *descriptors, const struct stat *pipe)
{
	for_each_pointer (const char, name, descriptors) {
		const int fd = (int)g_ascii_strtoll(name, NULL, 10);
		struct stat other;

		if (fstat(fd, &other) == 0 && other.st_dev == pipe->st_dev &&
		    other.st_ino == pipe->st_ino && fcntl(fd, F_GETFL) & O_ACCMODE)
			return true;
	}
	return false;
}

bool inputs_open(struct input inputs[INPUTS_MAX], int *count, GError **error)
{
	g_autoptr(GPtrArray) descriptors = folder_names("/proc/self/fd");

	for_each_pointer (const char, name, descriptors) {
		const int fd = (int)g_ascii_strtoll(name, NULL, 10);
		struct stat status = {0};

		fstat(fd, &status);

		const bool piped = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);

		if (!piped && !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode))
			continue;
		if (fd != STDIN_FILENO &&
		    (fcntl(fd, F_GETFD) & FD_CLOEXEC || fcntl(fd, F_GETFL) & O_ACCMODE ||
		     (piped && is_channel(descriptors, &status))))
			continue;
		if (*count == INPUTS_MAX)
			return failure(error,
			               "more than the limit of %d descriptors are open for the "
			               "program to read; name files instead",
			               INPUTS_MAX);
		inputs[(*count)++] = (struct input){
			.fd = fd, .piped = piped, .start = lseek(fd, 0, SEEK_CUR), .copy = -1};
	}
	return true;
}

void input_close(struct input *input)
{
	close(g_steal_fd(&input->copy));
}

bool feed_open(struct feed *feed, struct input *input, GError **error)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", input->fd);
	int ends[2];

	*feed = (struct feed){.source = -1, .sink = -1};
	if (!input->piped) {
		/* Runs at the same time need a position each. What we may not open, we copy. */
		feed->source = open(link, O_RDONLY | O_CLOEXEC);
		if (feed->source >= 0 && lseek(feed->source, input->start, SEEK_SET) >= 0)
			return true;
		close(g_steal_fd(&feed->source));
		input->piped = true;
	}

	if (pipe2(ends, O_CLOEXEC) != 0)
		return failure(error, "no pipe for the program's input: %s", g_strerror(errno));
	/* The reading end stays open here too, so that a run that exits raises no SIGPIPE. */
	*feed = (struct feed){.source = ends[0], .sink = ends[1]};
	fcntl(feed->sink, F_SETFL, O_NONBLOCK);
	return true;
}

/*
 * Any but standard input may be a pipe that is not meant for the program. So the program is first
 * shown its beginning by tee(2), and nothing is taken from it until some of that has been read.
 */
static bool is_only_shown(const struct feed *feed, const struct input *input)
{
	int unread = 0;

	if (input->fd == STDIN_FILENO || input->copied || input->ended || input->start >= 0)
		return false;
	ioctl(feed->source, FIONREAD, &unread);
	return unread == feed->fed;
}

struct pollfd feed_wants(const struct feed *feed, const struct input *input)
{
	if (feed->sink < 0 || (feed->fed && is_only_shown(feed, input)))
		return (struct pollfd){-1, 0, 0};
	if (feed->fed >= input->copied && !input->ended)
		return (struct pollfd){input->fd, POLLIN, 0};
	return (struct pollfd){feed->sink, POLLOUT, 0};
}

int temporary_file(void)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "calibrate-XXXXXX", NULL);
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

static bool keep(struct input *input, const char *piece, ssize_t length)
{
	if (input->copy < 0 && (input->copy = temporary_file()) < 0)
		return false;
	errno = ENOSPC; /* which is what a short write means */
	if (write(input->copy, piece, length) != length)
		return false;
	input->copied += length;
	return true;
}

static bool copy_more(struct input *input, char *piece, GError **error)
{
	if (poll(&(struct pollfd){input->fd, POLLIN, 0}, 1, 0) <= 0)
		return true;

	ssize_t got = read(input->fd, piece, PIECE);

	input->ended = got == 0;
	if (got < 0 && errno != EINTR && errno != EAGAIN)
		return failure(error, "the program's input: %s", g_strerror(errno));
	return got <= 0 || keep(input, piece, got) ||
	       failure(error,
	               "%s: cannot keep the program's input for its other runs: %s; set TMPDIR, or "
	               "redirect it from a file",
	               g_get_tmp_dir(), g_strerror(errno));
}

bool feed_advance(struct feed *feed, struct input *input, GError **error)
{
	static char piece[PIECE];

	if (feed->sink < 0)
		return true;
	if (is_only_shown(feed, input)) {
		const ssize_t shown =
			feed->fed ? -1 : tee(input->fd, feed->sink, PIECE, SPLICE_F_NONBLOCK);

		feed->fed += MAX(shown, 0);
		input->ended = shown == 0;
		return true;
	}
	if (feed->fed >= input->copied && !input->ended && !copy_more(input, piece, error))
		return false;
	if (feed->fed < input->copied) {
		ssize_t got = pread(input->copy, piece, PIECE, feed->fed);

		if (got <= 0)
			return failure(error, "the copy of the program's input: %s",
			               g_strerror(errno));

		ssize_t taken = write(feed->sink, piece, got);

		feed->fed += MAX(taken, 0);
	}
	if (feed->fed == input->copied && input->ended)
		close(g_steal_fd(&feed->sink));
	return true;
}

void feed_close(struct feed *feed)
{
	close(g_steal_fd(&feed->source));
	close(g_steal_fd(&feed->sink));
}
