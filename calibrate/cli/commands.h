/* Each command returns its exit status. With STATUS_ERROR it sets the error, which main prints. */
#pragma once

#include "calibrate/cli/options.h"
#include "calibrate/result/result.h"

typedef enum status command_fn(const struct options *, GError **);

command_fn command_run, command_kernel, command_report, command_explain, command_list, command_find,
	command_diff, command_compare, command_sweep, command_doctor, command_record,
	command_metric, command_timing;

/* Sets the error, so that a command can end with "return command_failure(error, ...)". */
#define command_failure(error, ...) ((void)failure(error, __VA_ARGS__), STATUS_ERROR)

typedef struct selection selection_t;
typedef struct result result_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection_t, selection_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(result_t, result_free)

struct command {
	const char *name; /* NULL for a run, which needs none */
	command_fn *run;
	const char *usage, *summary;
	const char *options; /* the long names that it takes beside json, each between spaces */
	bool takes_program;
	const char *statuses; /* what its exit statuses mean, but for 2 */
};

/* Ends at the first without a function. */
extern const struct command commands[];
