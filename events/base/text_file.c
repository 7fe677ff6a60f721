#include "events/base/text_file.h"

#include "events/base/text.h"

#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

static bool too_large(const struct text_file *file, GError **error)
{
	g_autofree char *limit = g_format_size_full(file->limit, G_FORMAT_SIZE_IEC_UNITS);

	return failure(error, "%s: larger than the limit of %s for such a file", file->path, limit);
}

/* Takes over the stream, and returns one that gives UTF-8 without a byte-order mark. */
static GInputStream *decode(GInputStream *raw, GError **error)
{
	g_autoptr(GInputStream) stream = g_buffered_input_stream_new(raw);
	GBufferedInputStream *buffered = G_BUFFERED_INPUT_STREAM(stream);
	char mark[4] = {0};

	g_object_unref(raw);
	if (g_buffered_input_stream_fill(buffered, -1, NULL, error) < 0)
		return NULL;
	g_buffered_input_stream_peek(buffered, mark, 0, sizeof mark - 1);
	if (g_str_has_prefix(mark, "\xff\xfe") || g_str_has_prefix(mark, "\xfe\xff")) {
		g_autoptr(GCharsetConverter) utf16 =
			g_charset_converter_new("UTF-8", "UTF-16", error);

		return utf16 ? g_converter_input_stream_new(stream, G_CONVERTER(utf16)) : NULL;
	}
	if (g_str_equal(mark, "\xef\xbb\xbf"))
		g_input_stream_skip(stream, strlen(mark), NULL, NULL);
	return g_steal_pointer(&stream);
}

bool text_file_open(struct text_file *file, const char *path, size_t limit, GError **error)
{
	struct stat status;

	*file = (struct text_file){.path = path, .limit = limit};
	if (stat(path, &status) != 0 || access(path, R_OK) != 0)
		return failure(error, "%s: %s", path, g_strerror(errno));
	if (S_ISDIR(status.st_mode))
		return failure(error, "%s: is a folder; name a file in it", path);
	if ((uint64_t)status.st_size > limit)
		return too_large(file, error);

	/* The default VFS would load the desktop's modules and start their threads. */
	g_autoptr(GFile) location = g_vfs_get_file_for_path(g_vfs_get_local(), path);
	GFileInputStream *raw = g_file_read(location, NULL, error);

	file->stream = raw ? decode(G_INPUT_STREAM(raw), error) : NULL;
	return file->stream || failure_at(error, "%s: ", path);
}

gssize text_file_next(struct text_file *file, char *buffer, size_t size, GError **error)
{
	gsize got;

	if (!g_input_stream_read_all(file->stream, buffer, size, &got, NULL, error)) {
		g_prefix_error(error, "%s: ", file->path);
		return -1;
	}
	/* A pipe has no size to check beforehand. */
	file->taken += got;
	if (file->taken > file->limit) {
		too_large(file, error);
		return -1;
	}
	return (gssize)got;
}

void text_file_close(struct text_file *file)
{
	g_clear_object(&file->stream);
}

char *text_file_read(const char *path, size_t limit, size_t *length, GError **error)
{
	enum { PIECE = 64 * 1024 };
	struct text_file file;
	gssize got;

	if (!text_file_open(&file, path, limit, error))
		return NULL;

	GString *text = g_string_new(NULL);
	do {
		size_t used = text->len;

		g_string_set_size(text, used + PIECE);
		got = text_file_next(&file, text->str + used, PIECE, error);
		g_string_truncate(text, used + MAX(got, 0));
	} while (got == PIECE);
	text_file_close(&file);
	if (length)
		*length = text->len;
	return g_string_free(text, got < 0);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_names(const char *path)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	GPtrArray *names = texts_new();

	for (const char *name; folder && (name = g_dir_read_name(folder));)
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, compare_names);
	return names;
}
