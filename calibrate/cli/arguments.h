/* Reading the command line. */
#pragma once

#include "calibrate/cli/commands.h"

/* Reads it, and runs the command or prints what --help or --version asks for. */
enum status arguments_obey(char **argv, GError **);

/* The kernel of that name, or an error that offers the nearest. */
const struct kernel *kernel_named(const char *name, GError **);
