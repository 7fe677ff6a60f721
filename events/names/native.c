#include "events/names/native.h"

#include "events/base/text.h"
#include "events/names/generic.h"

static struct native native_of_code(struct catalog *catalog, const struct encoding *generic)
{
	g_autofree char *name = generic_name(generic);
	struct encoding encoding = catalog_code(catalog, 0);
	struct native native = {0};
	enum mapping mapping =
		name && catalog->arch
			? arch_mapping(catalog->arch, name, &encoding.config, &native.remark)
			: MAPPING_UNKNOWN;

	native.known = mapping != MAPPING_UNKNOWN;
	if (mapping == MAPPING_CODE)
		native.event = catalog_identify(catalog, &encoding);
	return native;
}

struct native native_of(struct catalog *catalog, const struct event *event)
{
	return event->source->encoded && event->term_count == 1
	               ? native_of_code(catalog, &event->terms[0].encoding)
	               : (struct native){0};
}

static bool is_generic(const struct event *event)
{
	g_autofree char *name = event->term_count ? generic_name(&event->terms[0].encoding) : NULL;

	return name;
}

struct catalog *native_catalog(struct vocabulary *vocabulary, const struct event *event)
{
	struct catalog *chosen = vocabulary->chosen;

	return chosen && is_generic(event) && !chosen->native && !event->other_cpu
	               ? chosen
	               : vocabulary_of_event(vocabulary, event);
}

static void add_lines(char *const *more, GPtrArray *lines)
{
	for (; more && *more; more++)
		texts_add_once(lines, *more);
}

void native_errata(struct catalog *catalog, const struct event *event, GPtrArray *lines)
{
	if (event->documented)
		add_lines(event->documented->errata, lines);
	for (int i = 0; event->source->encoded && catalog->arch && i < event->term_count; i++) {
		g_autoptr(owned_event) native =
			native_of_code(catalog, &event->terms[i].encoding).event;
		const struct encoding *code =
			native ? &native->terms[0].encoding : &event->terms[i].encoding;

		if (code->type == catalog->type && (native || event->arch == catalog->arch)) {
			const struct event *claimed =
				catalog_by_code(catalog, ORIGIN_PROFILE, code);

			if (claimed)
				add_lines(claimed->documented->errata, lines);
			arch_errata(catalog->arch, code->config, lines);
		}
	}
	if (event->errata && !lines->len)
		texts_add(lines, "%s: See the vendor's specification update.", event->errata);
}
