# Formatting and static analysis. `make lint FILES='a.c b.h'` checks only those.

LINT_FOLDERS := $(wildcard .ci bench calibrate events kernels mk packaging tests)
FILES ?= $(shell find $(LINT_FOLDERS) -type f)
C_FILES = $(filter %.c %.h,$(FILES))
SCRIPTS = $(shell awk 'FNR == 1 && /^(.!.*sh|. shellcheck shell=.*)$$/ { print FILENAME } { nextfile }' $(FILES))

.PHONY: lint lint-layers lint-format lint-tidy lint-shell format

lint: lint-layers lint-format lint-tidy lint-shell

lint-layers:
	@mk/layers

lint-format:
	@$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-tidy:
	@$(if $(filter %.c,$(C_FILES)),$(MAKE) --keep-going $(addprefix tidy/,$(filter %.c,$(C_FILES))))

# Without carets clang does not count aloud the warnings that it hid in system headers.
tidy/%.c:
	@clang-tidy --quiet $*.c -- $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS) -fno-caret-diagnostics

# SC2317 takes a function that is only passed to another for unreachable.
lint-shell:
	@$(if $(SCRIPTS),shellcheck --external-sources --exclude=SC2317 $(SCRIPTS))

format:
	@clang-format -i $(C_FILES)
