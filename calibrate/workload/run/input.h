/* Standard input and the other descriptors that we were given to read, whole for each run. */
#pragma once

#include "events/base/child.h"

enum { INPUTS_MAX = CHILD_FDS_MAX };

/*
 * A file is opened afresh for each run. A pipe is copied, but only as far as a run has asked for
 * it, since it may never end. A terminal is passed on, and is no input here.
 */
struct input {
	int fd;
	bool piped, ended;
	off_t start; /* of a file */
	int copy;    /* a temporary file without a name, or -1 */
	off_t copied;
};

/* One run's share of it. */
struct feed {
	int source; /* what the run reads */
	int sink;   /* the other end if that is a pipe with more to come, else -1 */
	off_t fed;
};

/* A file in $TMPDIR that has no name, so it cannot be left behind; or -1. */
int temporary_file(void);

bool inputs_open(struct input[INPUTS_MAX], int *count, GError **);
void input_close(struct input *);

bool feed_open(struct feed *, struct input *, GError **);
/* What to wait for; the descriptor is -1 if there is nothing. */
struct pollfd feed_wants(const struct feed *, const struct input *);
/* Moves what can be moved without waiting. */
bool feed_advance(struct feed *, struct input *, GError **);
void feed_close(struct feed *);
