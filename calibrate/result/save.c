/* Saving a result: whole or not at all, and never over another run's. */
#include "calibrate/result/file.h"
#include "events/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static char *results_folder(const char *out)
{
	return g_build_filename(out && !g_str_equal(out, ".") ? out : "", "results", NULL);
}

/* The file is hidden, so that no pattern such as *.json meets it half written. */
static int open_draft(const char *folder, char **path)
{
	*path = g_build_filename(folder, ".calibrate-XXXXXX", NULL);
	if (g_mkdir_with_parents(folder, 0777) != 0)
		return -1;
	return g_mkstemp_full(*path, O_WRONLY | O_CLOEXEC, 0666);
}

bool result_prepare_folder(const char *out, GError **error)
{
	g_autofree char *folder = results_folder(out), *draft = NULL;
	int fd = open_draft(folder, &draft);

	if (fd < 0)
		return failure(error,
		               "%s: cannot write there: %s; choose another folder with --out",
		               folder, g_strerror(errno));
	close(fd);
	unlink(draft);
	return true;
}

static bool write_and_close(const struct result *result, int fd, GError **error)
{
	FILE *file = fdopen(fd, "w");

	if (!file) {
		close(fd);
		return failure(error, "%s", g_strerror(errno));
	}

	bool written = result_write(result, file, false, error) &&
	               (fsync(fd) == 0 || failure(error, "%s", g_strerror(errno)));

	if (fclose(file) != 0 && written)
		written = failure(error, "%s", g_strerror(errno));
	return written;
}

/* "nehalem-20250131-142501". The arch may be the path of a user's file. */
static char *name_stem(const struct result *result)
{
	g_autofree char *arch = g_path_get_basename(result->arch ? result->arch : "");
	/* Beside the date in the file, a local time would give the time zone away. */
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
	const char *safe = g_strcanon(arch, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');

	safe += strspn(safe, "-_");
	/* Files are passed on by their names, so made-up counts must not have a chip's. */
	return g_strdup_printf("%s%.40s-%s", machine_is_simulated(result) ? "simulated-" : "",
	                       *safe ? safe : "run", time);
}

/* Like rename(), but it fails with EEXIST, also against another machine's run on NFS. */
static bool rename_to_new(const char *from, const char *to)
{
	if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
		return true;
	if (errno == EEXIST || link(from, to) != 0)
		return false;
	unlink(from);
	return true;
}

static bool take_new_name(struct result *result, const char *draft, const char *folder)
{
	g_autofree char *stem = name_stem(result);

	for (int attempt = 1;; attempt++) {
		g_autofree char *name = attempt == 1 ? g_strdup_printf("%s.json", stem)
		                                     : g_strdup_printf("%s-%d.json", stem, attempt);
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (rename_to_new(draft, path)) {
			text_replace(&result->path, "%s", path);
			return true;
		}
		if (errno != EEXIST)
			return false;
	}
}

static bool save_in(struct result *result, const char *folder, bool replace, GError **error)
{
	g_autofree char *draft = NULL;
	int fd = open_draft(folder, &draft);

	if (fd < 0)
		return failure(error, "%s", g_strerror(errno));

	bool saved = write_and_close(result, fd, error);

	if (saved &&
	    !(replace ? rename(draft, result->path) == 0 : take_new_name(result, draft, folder)))
		saved = failure(error, "%s", g_strerror(errno));
	if (!saved)
		unlink(draft);
	return saved;
}

bool result_save(struct result *result, const char *out, GError **error)
{
	g_autofree char *folder =
		result->path ? g_path_get_dirname(result->path) : results_folder(out);
	g_autoptr(GError) cause = NULL;

	if (save_in(result, folder, result->path != NULL, &cause))
		return true;
	if (save_in(result, g_get_tmp_dir(), false, NULL))
		return failure(error, "%s: cannot save the result: %s; it is in %s instead", folder,
		               cause->message, result->path);
	return failure(error, "%s: cannot save the result: %s; choose another folder with --out",
	               folder, cause->message);
}
