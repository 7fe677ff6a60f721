/* Results and pages are passed on, and the folders of a path may name their owner. */
#pragma once

/* From the current folder if it lies under that, or else its last part. Free with g_free(). */
char *path_to_share(const char *path);
/* The same for each path among a command's words. Either gives NULL for NULL. */
char *command_to_share(const char *command);
