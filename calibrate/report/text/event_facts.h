/* What is known of an event before it is measured. The geometry decides its stand-in. */
#pragma once

#include "events/base/terminal.h"
#include "events/names/vocabulary.h"

json_t *event_facts_json(const struct event *, const struct geometry *, struct vocabulary *);
void event_facts_print(const struct event *, const struct geometry *, struct vocabulary *);
/* How the claims of two events differ, as sentences; at least one. */
GPtrArray *event_differences(const struct event *, const struct event *, const struct geometry *);
/* A label and its text, as event_facts_print() lays them out. Only the first line has the label. */
void event_facts_print_lines(const char *label, const GPtrArray *lines);
