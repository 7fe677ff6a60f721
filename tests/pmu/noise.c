#include "tests/pmu/noise.h"

#include "tests/pmu/machine.h"

#include <math.h>

static uint64_t state;

/* The finaliser of SplitMix64. */
uint64_t noise_mix(uint64_t identity, uint64_t number)
{
	uint64_t bits = identity + (number + 1) * UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

void noise_begin(uint64_t identity)
{
	static GHashTable *repeats;

	repeats = repeats ?: g_hash_table_new(NULL, NULL);

	const size_t repeat =
		GPOINTER_TO_SIZE(g_hash_table_lookup(repeats, GSIZE_TO_POINTER(identity)));

	g_hash_table_insert(repeats, GSIZE_TO_POINTER(identity), GSIZE_TO_POINTER(repeat + 1));
	state = noise_mix(noise_mix(identity, repeat), machine.seed);
}

double noise_draw(void)
{
	state = noise_mix(state, 0);
	return (double)(state >> 11) * 0x1p-53;
}

void tally_add(struct tally *tally, double amount)
{
	double whole;

	tally->fraction = modf(tally->fraction + amount, &whole);
	tally->whole += (uint64_t)whole;
}
