# The program.

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PACKAGES := glib-2.0 gio-2.0 jansson hwloc
PROGRAM := $(BUILD)/calibrate

# If these fail, check-deps says what is missing before anything is compiled.
PACKAGE_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
ALL_CPPFLAGS := -I. -D_GNU_SOURCE $(PACKAGE_CFLAGS:-I%=-isystem %) $(CPPFLAGS)
# Valgrind before 3.20 gives up on a program with clang's DWARF 5.
ALL_CFLAGS := -std=gnu11 -pthread $(WARNINGS) $(if $(filter -g%,$(CFLAGS)),-gdwarf-4) $(CFLAGS)
ALL_LDLIBS := $(PACKAGE_LIBS) -lpfm -lm $(LDLIBS)
COMPILE := $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS)
LINK := $(CC) $(ALL_CFLAGS) $(LDFLAGS)

SOURCES := $(sort $(shell find kernels events calibrate -name '*.c'))
RESOURCES := $(sort $(wildcard events/profile/arch/*.json events/profile/arch/*/*.json plots/templates/*))
objects_of = $(1:%.c=$(BUILD)/obj/%.o)
LIBRARY_OBJECTS := $(call objects_of,$(filter-out calibrate/cli/main.c,$(SOURCES)))
# Nothing refers to the resources by name, so from an archive they would be dropped.
LIBRARY := $(BUILD)/obj/resources.o $(BUILD)/libcalibrate.a

# $(call step,VERB) starts a recipe line that makes $@.
step = @mkdir -p $(@D) && $(if $(V),set -x,printf '  %-6s%s\n' $1 $(@:$(BUILD)/obj/%=%)) &&
# $(call record,TEXT) keeps TEXT in $@, whose time then tells when the text last changed.
record = @mkdir -p $(@D) && printf '%s\n' $(call quote,$1) | cmp -s - $@ || \
	printf '%s\n' $(call quote,$1) >$@
quote = '$(subst ','\'',$1)'

.PHONY: all check-deps
.DELETE_ON_ERROR:

all: $(PROGRAM)

check-deps:
	@CC=$(call quote,$(CC) $(CPPFLAGS)) PKG_CONFIG=$(call quote,$(PKG_CONFIG)) mk/deps check

$(BUILD)/compile.txt: check-deps
	$(call record,$(COMPILE))

$(BUILD)/link.txt: check-deps
	$(call record,$(LINK) $(SOURCES) $(ALL_LDLIBS))

# Parsing these anew for each file would be a third of the build. The kernels need only libc.
PRECOMPILED := $(BUILD)/obj/libraries.h
$(PRECOMPILED).gch: $(BUILD)/compile.txt
	$(call step,CC) printf '#include <%s>\n' glib.h jansson.h math.h stdio.h >$(PRECOMPILED) && \
		$(COMPILE) -MD -MP -MF $(PRECOMPILED).d -MT $@ -x c-header -o $@ $(PRECOMPILED)

$(BUILD)/obj/%.o: %.c $(PRECOMPILED).gch
	$(call step,CC) $(COMPILE) $(if $(filter kernels/%,$<),$(KERNEL_CFLAGS),-include $(PRECOMPILED)) -MMD -MP -c -o $@ $<

# Profiles and templates are compiled in, each under /calibrate/ and its path in this tree.
RESOURCE_LIST := <gresource prefix="/calibrate">$(RESOURCES:%=<file>%</file>)</gresource>
$(BUILD)/resources.xml: check-deps
	$(call record,<gresources>$(RESOURCE_LIST)</gresources>)

$(BUILD)/resources.c: $(BUILD)/resources.xml $(RESOURCES)
	$(call step,GEN) glib-compile-resources --generate-source --target=$@ $<

$(BUILD)/obj/resources.o: $(BUILD)/resources.c $(BUILD)/compile.txt
	$(call step,CC) $(COMPILE) -w -c -o $@ $<

$(BUILD)/libcalibrate.a: $(LIBRARY_OBJECTS) $(BUILD)/link.txt
	$(call step,AR) $(RM) $@ && $(AR) rcsT $@ $(LIBRARY_OBJECTS)

$(PROGRAM): $(BUILD)/obj/calibrate/cli/main.o $(LIBRARY)
	$(call step,LINK) $(LINK) -o $@ $^ $(ALL_LDLIBS)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
