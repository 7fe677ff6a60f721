/*
 * A file is an input if the run read it, or looked for it in vain, before it had written it anew.
 * Only what the run itself set out to change is looked at again, since others write files too.
 */
#include "calibrate/workload/run/ledger.h"

#include "events/base/text.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>

struct change {
	struct stat before; /* all zeros if it was not there */
	bool renewed;       /* nothing of what it held is left, so reading it now is no input */
	bool written;
	bool listed; /* it was removed from a folder that the run had read */
};

struct ledger {
	GHashTable *read;    /* the identities of files and folders */
	GHashTable *missed;  /* paths */
	GHashTable *changes; /* by path */
	char *named_pipe;    /* one that it read from, and had not made */
};

struct ledger *ledger_new(void)
{
	return new_of(struct ledger, .read = map_new(NULL), .missed = map_new(NULL),
	              .changes = map_new(g_free));
}

void ledger_free(struct ledger *ledger)
{
	g_hash_table_unref(ledger->read);
	g_hash_table_unref(ledger->missed);
	g_hash_table_unref(ledger->changes);
	g_free(ledger->named_pipe);
	g_free(ledger);
}

static struct stat status_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status : (struct stat){0};
}

/* A file may be read under one name and changed under another. */
static char *identity(struct stat status)
{
	return g_strdup_printf("%llx %llx", (unsigned long long)status.st_dev,
	                       (unsigned long long)status.st_ino);
}

static bool was_read(const struct ledger *ledger, struct stat status)
{
	g_autofree char *key = identity(status);

	return g_hash_table_contains(ledger->read, key);
}

/* These are views of Linux, and descriptors by name. */
static bool is_no_file(const char *path)
{
	return g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/") ||
	       (g_str_has_prefix(path, "/dev/") && !g_str_has_prefix(path, "/dev/shm/"));
}

static struct change *change_of(struct ledger *ledger, const char *path)
{
	g_autofree char *key = g_canonicalize_filename(path, "/");
	struct change *change = g_hash_table_lookup(ledger->changes, key);

	if (!change) {
		change = new_of(struct change, .before = status_of(path));
		change->renewed = !change->before.st_mode;
		g_hash_table_insert(ledger->changes, g_steal_pointer(&key), change);
	}
	return change;
}

static void note_read(struct ledger *ledger, const char *path, int flags)
{
	g_autofree char *key = g_canonicalize_filename(path, "/");
	const struct change *change = g_hash_table_lookup(ledger->changes, key);
	const struct stat status = status_of(path);

	if (change && change->renewed)
		return;
	if (S_ISFIFO(status.st_mode) && !ledger->named_pipe)
		ledger->named_pipe = g_steal_pointer(&key);
	else if (status.st_mode)
		g_hash_table_add(ledger->read, identity(status));
	else if (!(flags & O_DIRECTORY))
		g_hash_table_add(ledger->missed, g_steal_pointer(&key));
}

void ledger_open(struct ledger *ledger, const char *path, int flags)
{
	if (flags & O_PATH || (flags & O_TMPFILE) == O_TMPFILE || is_no_file(path))
		return;
	if ((flags & O_ACCMODE) != O_WRONLY && !(flags & (O_TRUNC | O_EXCL)))
		note_read(ledger, path, flags);
	if (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) {
		struct change *change = change_of(ledger, path);

		change->renewed |= (flags & O_TRUNC) != 0;
		change->written = true;
	}
}

void ledger_remove(struct ledger *ledger, const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	struct change *change = change_of(ledger, path);

	change->listed |= !change->renewed && was_read(ledger, status_of(folder));
	change->renewed = true;
}

/* Moving a file reads it: a second rotation of backups loses what the first one kept. */
void ledger_rename(struct ledger *ledger, const char *from, const char *to)
{
	note_read(ledger, from, O_DIRECTORY);
	ledger_remove(ledger, from);
	ledger_open(ledger, to, O_WRONLY | O_TRUNC);
}

/* What the run did to an input; NULL if it is none, or as it was. */
static const char *spoiling(const struct ledger *ledger, const char *path,
                            const struct change *change)
{
	const struct stat before = change->before, after = status_of(path);

	/* An empty file is a lock. */
	if (!before.st_mode)
		return after.st_size && g_hash_table_contains(ledger->missed, path) ? "created"
		                                                                    : NULL;
	if (!after.st_mode)
		return change->listed || was_read(ledger, before) ? "removed" : NULL;
	if (!S_ISREG(before.st_mode) || !was_read(ledger, before))
		return NULL;
	return before.st_ino != after.st_ino || before.st_size != after.st_size ||
	                       memcmp(&before.st_ctim, &after.st_ctim, sizeof after.st_ctim) != 0
	               ? "changed"
	               : NULL;
}

char *ledger_spoiled_input(const struct ledger *ledger)
{
	GHashTableIter each;
	void *path, *change;

	for (g_hash_table_iter_init(&each, ledger->changes);
	     g_hash_table_iter_next(&each, &path, &change);) {
		const char *deed = spoiling(ledger, path, change);

		if (deed)
			return g_strdup_printf("%s %s, which it reads", deed, (const char *)path);
	}
	return ledger->named_pipe ? g_strdup_printf("emptied the named pipe %s", ledger->named_pipe)
	                          : NULL;
}

int ledger_outputs(const struct ledger *ledger)
{
	GHashTableIter each;
	void *path, *change;
	int count = 0;

	for (g_hash_table_iter_init(&each, ledger->changes);
	     g_hash_table_iter_next(&each, &path, &change);)
		count += ((struct change *)change)->written && S_ISREG(status_of(path).st_mode);
	return count;
}
