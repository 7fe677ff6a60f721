#include "events/base/sysfs.h"

#include "events/base/text.h"
#include "events/base/text_file.h"

const char *sysfs_root = "";

char *sysfs_read(const char *format, ...)
{
	g_autofree char *below = FORMATTED(format), *path = g_strconcat(sysfs_root, below, NULL);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

GPtrArray *sysfs_list(const char *format, ...)
{
	g_autofree char *below = FORMATTED(format), *path = g_strconcat(sysfs_root, below, NULL);

	return folder_names(path);
}

GPtrArray *sysfs_core_pmus(void)
{
	GPtrArray *pmus = sysfs_list(SYSFS_PMUS);

	/* perf's own rule. PMUs outside the cores have a "cpumask" in place of "cpus". */
	for (guint i = pmus->len; i-- > 0;) {
		const char *name = pmus->pdata[i];
		g_autofree char *cpus = sysfs_read(SYSFS_PMUS "/%s/cpus", name);

		if (!cpus && strcmp(name, "cpu") != 0)
			g_ptr_array_remove_index(pmus, i);
	}
	return pmus;
}

int64_t sysfs_pmu_type(const char *pmu)
{
	g_autofree char *text = sysfs_read(SYSFS_PMUS "/%s/type", pmu);
	guint64 type;

	if (!text || !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &type, NULL))
		return -1;
	return (int64_t)type;
}
