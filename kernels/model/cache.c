#include "kernels/model/cache.h"
#include "kernels/isa/isa.h"
#include "kernels/memory/arithmetic.h"

#include <stdlib.h>

/* The code, stack and state that are touched between two windows. */
#define HARNESS_LINES 64.0
/* Of a private cache: what other lines may take up, and what the buffers beside L1 may add. */
#define OTHERS_SHARE 0.125
#define BUFFERS_SHARE 0.0625

uint64_t cache_lines_reached(const struct walk *walk, const struct cache *cache)
{
	const uint64_t places = walk_places(walk), line = cache_line(cache);

	return walk->step >= line ? places : (places - 1) * walk->step / line + 1;
}

bool walk_meets_prefetches(const struct walk *walk, const struct cache *cache)
{
	return walk->order != ORDER_ASCENDING && walk->access != ACCESS_FETCH &&
	       walk->step < FAR_APART * cache_line(cache);
}

/* Where the ways are not known, few is the safe guess. */
static uint64_t ways_of(const struct cache *cache)
{
	return cache->ways ? cache->ways : 4;
}

static uint64_t sets_of(const struct cache *cache)
{
	return most(1, cache->size / cache_line(cache) / ways_of(cache));
}

/* A step of whole lines goes round this many sets, and gives each the same share. */
static uint64_t sets_reached(uint64_t step, const struct cache *cache)
{
	const uint64_t line = cache_line(cache), sets = sets_of(cache);

	return step % line ? sets : sets / common_divisor(sets, step / line);
}

/*
 * Of the lines that share a set, how many miss in a pass. Under LRU a ring that does not fit
 * misses on all of them. A random draw finds one of the set's lines whatever the policy.
 */
static uint64_t set_misses(uint64_t lines, uint64_t ways, enum order order)
{
	if (lines <= ways)
		return 0;
	return order == ORDER_RANDOM ? lines - ways : lines;
}

static struct range lru_ratio(const struct walk *walk, const struct cache *cache)
{
	const uint64_t lines = cache_lines_reached(walk, cache), line = cache_line(cache);
	const uint64_t sets = sets_reached(walk->step, cache), ways = ways_of(cache);
	uint64_t misses = 0;

	if (walk->step < line || walk->step % line == 0) {
		const uint64_t fuller = lines % sets;

		misses = fuller * set_misses(lines / sets + 1, ways, walk->order) +
		         (sets - fuller) * set_misses(lines / sets, ways, walk->order);
	} else {
		uint32_t *lines_in = calloc(sets, sizeof *lines_in);

		if (!lines_in)
			return range_up_to(1);
		for (uint64_t place = 0; place < lines; place++)
			lines_in[place * walk->step / line % sets]++;
		for (uint64_t set = 0; set < sets; set++)
			misses += set_misses(lines_in[set], ways, walk->order);
		free(lines_in);
	}

	/*
	 * In a full set, each of the harness's few lines costs a round of misses. Within a short
	 * pass that is a constant, but a long or a random one spreads it over the windows.
	 */
	const uint64_t pass = walk->order == ORDER_RANDOM ? most(lines, RANDOM_WINDOW) : lines;

	if (!misses && pass > SHORT_WINDOW && divide_up(lines, sets) == ways)
		return range_up_to(fmin(1, HARNESS_LINES * (double)ways / (double)pass));
	return range_exact((double)misses / (double)lines);
}

/* The lines that the cache and those nearer to the core can hold between them. */
static double lines_held(const struct cache *cache, const struct geometry *geometry)
{
	uint64_t bytes = cache->size;

	if (!cache->inclusive)
		bytes += cache == &geometry->l3 ? geometry->l2.size
		                                : most(geometry->l1d.size, geometry->l1i.size);
	return (double)bytes / (double)cache_line(cache);
}

/* Then whatever a prefetcher brings in is as likely to be drawn as what it pushes out. */
static bool draws_every_line(const struct walk *walk, const struct cache *cache)
{
	return walk->order == ORDER_RANDOM && walk->step == cache_line(cache) &&
	       !walk->on_zero_page;
}

/*
 * Real caches are not all LRU. A quarter of the capacity surely hits, and so does half where the
 * lines spread evenly over the sets. Whatever the policy or the prefetcher, an order that cannot be
 * foreseen finds no more of its lines than the cache holds.
 */
static struct range hardware_ratio(const struct walk *walk, const struct cache *cache,
                                   const struct target *target)
{
	const struct geometry *geometry = &target->geometry;
	const bool first = cache == &geometry->l1d || cache == &geometry->l1i;
	const double lines = (double)cache_lines_reached(walk, cache);
	/* Further out, addresses are physical: of the step, only the part within a page counts. */
	const uint64_t step =
		first ? walk->step
		      : common_divisor(walk->step, geometry_page_size(geometry, walk->huge));
	const double room = (double)(sets_reached(step, cache) * ways_of(cache));
	/* They may be hashed too, so to be sure of a miss the whole cache must overflow. */
	const double capacity =
		first && cache->ways ? room : (double)cache->size / (double)cache_line(cache);

	/* Sets that are chosen by bits above the page fill unevenly, and a guest's pages may be
	 * small. */
	const bool even = cache->size / ways_of(cache) <=
	                  geometry_page_size(geometry, walk->huge && !target->virtual);

	/* Others have their share of L3. The judge doubts a point whose time shows more than this.
	 */
	if (lines <= room / 4 && cache == &geometry->l3)
		return range_up_to(0.3);
	if (lines <= room / 4)
		return range_exact(0);
	/* Published runs on six processors read at most 0.002 in L1, and 0.05 in L2. */
	if (lines <= room / 2 && first && even)
		return range_up_to(0.01);
	if (lines <= room / 2 && cache == &geometry->l2)
		return range_up_to(even ? 0.05 : 0.25);
	/* In a private cache, uniform draws find just the lines that it holds, once every set is
	 * full. */
	if (draws_every_line(walk, cache) && (even || lines >= 2 * capacity) &&
	    cache != geometry_last_level(geometry)) {
		const double held =
			first ? (1 + BUFFERS_SHARE) * capacity : lines_held(cache, geometry);

		return (struct range){fmax(0, 1 - held / lines),
		                      fmax(0.05, 1 - (1 - OTHERS_SHARE) * capacity / lines)};
	}
	if (lines <
	    (walk->order == ORDER_ASCENDING || walk->access == ACCESS_FETCH ? 4 : 2) * capacity)
		return range_up_to(1);
	if (first && lines >= 4 * capacity && walk->order != ORDER_RANDOM &&
	    !walk_meets_prefetches(walk, cache) &&
	    (ISA_L1_IS_LRU || walk->order == ORDER_ASCENDING))
		return range_exact(1);
	return (struct range){fmax(0, 1 - (first ? capacity : lines_held(cache, geometry)) / lines),
	                      1};
}

struct range cache_miss_ratio(const struct walk *walk, const struct cache *cache,
                              const struct target *target)
{
	if (!cache->size)
		return range_up_to(1);
	return models(target, MODEL_PREFETCH) ? hardware_ratio(walk, cache, target)
	                                      : lru_ratio(walk, cache);
}

bool walk_starts_clean(const struct walk *walk, const struct target *target)
{
	const struct geometry *geometry = &target->geometry;

	return models(target, MODEL_FLUSH) && processor_has(ISA_FLUSH) &&
	       walk->access != ACCESS_STORE && walk->access != ACCESS_MODIFY &&
	       cache_lines_reached(walk, &geometry->l1d) * cache_line(&geometry->l1d) <=
	               most(4 * geometry->l2.size, geometry->l3.size / 4);
}
