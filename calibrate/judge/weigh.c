#include "calibrate/judge/weigh.h"

#include "calibrate/judge/fit/shares.h"
#include "calibrate/judge/identify.h"
#include "kernels/model/fp_form.h"

/* A claim as the weights that it requires, and the room that it leaves. */
struct parts {
	struct terms required; /* each at the end of its range that is nearest to 0 */
	struct range room[QUANTITY_MAX];
	struct sum *base;       /* what the room allows at each row */
	bool overflowed;        /* there are more than a fit has */
	struct problem problem; /* of finding the weights above that base */
};

/* A processor need not have every width of vector, and then there is nothing to measure. */
static bool is_optional(enum quantity q)
{
	return quantity_kind(q) == KIND_FP || quantity_kind(q) == KIND_WIDTH;
}

/* Without a prefetcher, a stream's misses are as good as any. */
static enum quantity stream_for(const struct inquiry *inquiry, enum quantity q)
{
	return quantity_kind(q) != KIND_MISS || inquiry->event->source->models & MODEL_PREFETCH
	               ? QUANTITY_NONE
	               : quantity_of(quantity_level(q), KIND_STREAM, quantity_side(q));
}

static struct parts split_claim(struct inquiry *inquiry)
{
	struct matrix *matrix = inquiry->matrix;
	struct parts parts = {.base = sums_new(matrix)};
	bool any_offered = false;

	parts.problem = (struct problem){matrix, parts.base, inquiry->tolerance};
	for_each_quantity (q)
		any_offered |= weight_is_required(inquiry->claim->weights[q]) && is_optional(q) &&
		               matrix->offered[q];
	for_each_quantity (q) {
		const struct range weight = inquiry->claim->weights[q];
		const enum quantity stream = stream_for(inquiry, q);

		if (!weight_is_required(weight) ||
		    (!matrix->offered[q] && stream != QUANTITY_NONE &&
		     weight_is_required(inquiry->claim->weights[stream])))
			parts.room[q] = weight;
		else if (parts.required.count == FIT_MAX)
			parts.overflowed = true;
		else if (!is_optional(q) || matrix->offered[q] || !any_offered)
			parts.required.at[parts.required.count++] = (struct fit_term){
				q, matrix_amounts(matrix, q), range_clamp(weight, 0)};
	}
	sums_add_weights(matrix, parts.base, parts.room);
	return parts;
}

static void note_unmeasured(struct inquiry *inquiry, enum quantity q, struct range extent)
{
	if (inquiry->judgement->unmeasured.quantity == QUANTITY_NONE)
		inquiry->judgement->unmeasured = (struct weight_range){q, extent};
	inquiry_want(inquiry, matrix_amounts(inquiry->matrix, q));
}

/* Each required weight by itself, and then all by one factor, which a whole less its part hides. */
static void find_resolution(struct inquiry *inquiry, const struct problem *problem,
                            const struct terms *terms)
{
	double *resolution = &inquiry->judgement->resolution;
	bool fixed = true;

	*resolution = inquiry->tolerance->relative;
	for (int i = 0; i < terms->count; i++) {
		const enum quantity q = terms->at[i].quantity;
		const double sign = copysign(1, terms->at[i].weight);
		const struct range claimed = range_scale(inquiry->claim->weights[q], sign),
				   extent = terms_extent(problem, terms, i);

		fixed &= range_is_exact(claimed);
		*resolution = MAX(*resolution, reach_beyond(extent, claimed));
		if (reach_beyond(extent, claimed) >= inquiry->tolerance->resolution)
			note_unmeasured(inquiry, q, range_scale(extent, sign));
	}
	if (!fixed)
		return;

	/* The room grows by that factor too, so a row where it cancels a weight bounds nothing. */
	g_autofree struct sum *together = terms_predict(problem, terms, -1),
			      *none = sums_new(inquiry->matrix);
	const struct range extent =
		matrix_extent(inquiry->matrix, none, together, inquiry->tolerance);

	*resolution = MAX(*resolution, reach_beyond(extent, range_exact(1)));
	if (reach_beyond(extent, range_exact(1)) >= inquiry->tolerance->resolution) {
		g_ptr_array_add(inquiry->wanted, g_steal_pointer(&together));
		note_unmeasured(inquiry, terms->at->quantity,
		                range_scale(extent, terms->at->weight));
	}
}

/* Whether a counter of the one is apt to count the other by mistake. */
static bool is_near(enum quantity own, enum quantity other)
{
	const enum kind kind = quantity_kind(other);
	const enum side sides = quantity_side(own) | quantity_side(other);

	if (quantity_family(own) != quantity_family(other) || is_optional(other))
		return false;
	if (quantity_level(own) == LEVEL_CORE)
		return kind == quantity_kind(own) && (kind == KIND_ACCESS || kind == KIND_BRANCH);
	if (kind == KIND_SECONDARY)
		return quantity_family(own) == FAMILY_CACHE &&
		       quantity_level(own) == quantity_level(other) &&
		       quantity_side(own) == quantity_side(other);
	/* Past the first level, code and data share a cache. */
	return kind == KIND_MISS && (quantity_side(own) == quantity_side(other) ||
	                             (quantity_level(own) == quantity_level(other) &&
	                              (sides == SIDE_DATA || quantity_level(own) == LEVEL_L2 ||
	                               quantity_level(own) == LEVEL_LLC)));
}

/* The most of it that the event could be counting besides the claim. */
static double unseen_weight(struct inquiry *inquiry, const struct sum *claimed, enum quantity q)
{
	const enum quantity stream = stream_for(inquiry, q);
	const double most =
		matrix_extent_of(inquiry->matrix, claimed, matrix_amounts(inquiry->matrix, q), 1,
	                         inquiry->tolerance)
			.hi;

	return stream == QUANTITY_NONE ? most : MIN(most, unseen_weight(inquiry, claimed, stream));
}

/* What the claim excludes must have been offered. */
static void check_exclusions(struct inquiry *inquiry, const struct problem *problem,
                             const struct terms *terms)
{
	g_autofree struct sum *claimed = terms_predict(problem, terms, -1);

	for_each_quantity (q) {
		if (!range_is_zero(inquiry->claim->weights[q]) || !inquiry->matrix->stated[q])
			continue;
		for (const struct fit_term *term = terms->at; term < terms->at + terms->count;
		     term++)
			if (is_near(term->quantity, q)) {
				const double most = unseen_weight(inquiry, claimed, q);

				if (most > EXCLUDED_MOST * fabs(term->weight))
					note_unmeasured(inquiry, q, range_up_to(most));
				break;
			}
	}
}

/* Another quantity that would explain the readings as well as a required one does. */
static void find_rivals(struct inquiry *inquiry, const struct parts *parts)
{
	for (int i = 0; i < parts->required.count; i++) {
		const enum quantity own = parts->required.at[i].quantity;
		g_autofree struct sum *rest = search_without(&parts->problem, &parts->required, i);

		for_each_quantity (q) {
			struct terms rival = parts->required;

			if (inquiry->matrix->offered[q] && !quantity_varies(q) &&
			    !quantity_varies(own) && counts_exactly(q) == counts_exactly(own) &&
			    !weight_is_required(inquiry->claim->weights[q]) &&
			    search_exchange(&parts->problem, &rival, i, rest, q))
				inquiry_add_rival(inquiry, &parts->required, &rival);
		}
	}
}

static void report(struct inquiry *inquiry, const struct parts *parts)
{
	inquiry->explained = true;
	inquiry->patched = false;
	inquiry->judgement->fit = terms_to_fit(&parts->problem, &parts->required);
	shares_measure(inquiry->matrix, &parts->required, parts->room, inquiry->tolerance,
	               &inquiry->judgement->fit, inquiry->judgement->shares);
}

static void renew_base(struct inquiry *inquiry, struct parts *parts)
{
	memset(parts->base, 0, inquiry->matrix->count * sizeof *parts->base);
	sums_add_weights(inquiry->matrix, parts->base, parts->room);
}

/* Whether the rows hold with that weight in the place of the room; if refitted, at any required
 * weights. */
static bool holds_with(struct inquiry *inquiry, const struct parts *parts, enum quantity q,
                       double weight, bool refitted)
{
	struct parts tried = *parts;
	g_autofree struct sum *base = tried.base = sums_new(inquiry->matrix);

	tried.room[q] = range_exact(weight);
	renew_base(inquiry, &tried);
	(refitted ? terms_solve : terms_assess)(
		&(struct problem){inquiry->matrix, base, inquiry->tolerance}, &tried.required);
	return !tried.required.missed;
}

/* Whether a larger required weight, or the same miss at the last level, would do in its place. */
static bool is_confounded(struct inquiry *inquiry, const struct parts *parts, enum quantity q,
                          double weight)
{
	const enum quantity last = quantity_at_last_level(q);
	struct parts other = *parts;

	if (last != QUANTITY_NONE && range_is_zero(inquiry->claim->weights[last]))
		other.room[last] = range_up_to(weight);
	return holds_with(inquiry, &other, q, 0, true);
}

/* Where the claim leaves open whether a kind of miss or instruction counts, the rows have told. */
static void fix_open_weights(struct inquiry *inquiry, struct parts *parts)
{
	const struct parts open = *parts;

	for_each_quantity (q) {
		const double weight = fit_weight(&inquiry->judgement->fit, q).value;

		if (range_is_zero(open.room[q]) || quantity_varies(q) || weight != round(weight) ||
		    !range_is_zero(quantity_room(open.required.at->quantity)[q]))
			continue;
		if (weight && is_confounded(inquiry, parts, q, weight))
			continue;
		if (holds_with(inquiry, parts, q, weight, false))
			parts->room[q] = range_exact(weight);
		/* It is counted or it is not: only side effects differ from point to point. */
		else if ((quantity_kind(q) == KIND_MISS && quantity_family(q) == FAMILY_CACHE) ||
		         fp_form_with(q).all == q)
			inquiry->explained &=
				holds_with(inquiry, &open, q, open.room[q].lo, false) ||
				holds_with(inquiry, &open, q, open.room[q].hi, false);
	}
	renew_base(inquiry, parts);
}

void weigh_claim(struct inquiry *inquiry)
{
	struct parts parts = split_claim(inquiry);
	struct terms *terms = &parts.required;

	terms_assess(&parts.problem, terms);
	/* Only a weight that the claim leaves open can be off here. */
	if (terms->missed) {
		terms_solve(&parts.problem, terms);
		terms_round(&parts.problem, terms);
		for (struct fit_term *term = terms->at; term < terms->at + terms->count; term++)
			term->weight =
				range_clamp(inquiry->claim->weights[term->quantity], term->weight);
		terms_assess(&parts.problem, terms);
	}
	if (!terms->missed && terms->count && !parts.overflowed) {
		report(inquiry, &parts);
		fix_open_weights(inquiry, &parts);
		/* One row may have met a burst, and be narrow in the wrong place. */
		inquiry->matrix->two_witnesses = inquiry->event->source->models & MODEL_NOISE;
		find_resolution(inquiry, &parts.problem, terms);
		inquiry->matrix->two_witnesses = false;
		check_exclusions(inquiry, &parts.problem, terms);
		find_rivals(inquiry, &parts);
	}
	g_free(parts.base);
}

static bool is_one_weight(struct range extent)
{
	return extent.lo >= WEIGHT_LEAST && extent.lo <= extent.hi &&
	       extent.hi <= ONE_WEIGHT_SPAN * extent.lo;
}

/* The factor by which all that it claims explains every row; 1 if there is none. */
static double common_factor(struct inquiry *inquiry)
{
	g_autofree struct sum *none = sums_new(inquiry->matrix);
	const struct range extent =
		matrix_extent(inquiry->matrix, none, inquiry->expected, inquiry->tolerance);

	return is_one_weight(extent) ? plainest_within(extent) : 1;
}

/* Whether the claim's own quantities explain the rows, with weights that are all known. */
static bool reweigh(const struct problem *problem, struct terms *terms)
{
	const struct terms scaled = *terms;
	bool alike = true;

	terms_solve(problem, terms);
	for (int i = 0; i < terms->count; i++)
		alike &= fabs(terms->at[i].weight / scaled.at[i].weight - 1) <
		         problem->tolerance->relative;
	if (alike && !terms->missed)
		*terms = scaled;
	terms_assess(problem, terms);
	if (!alike)
		terms_round(problem, terms);
	for (int i = 0; i < terms->count && !terms->missed; i++) {
		const struct range extent = terms_extent(problem, terms, i);

		if (extent.lo < WEIGHT_LEAST || extent.hi > ONE_WEIGHT_SPAN * extent.lo)
			return false;
	}
	return !terms->missed && terms->count;
}

static bool is_within_claim(const struct inquiry *inquiry)
{
	for_each_quantity (q) {
		const double weight = fit_weight(&inquiry->judgement->fit, q).value;

		if (weight && range_distance(inquiry->claim->weights[q], weight) > 0)
			return false;
	}
	return true;
}

/* The search gives each term all the room of any class, which can hide one more thing that is
 * counted. */
static void add_one_term(struct inquiry *inquiry)
{
	struct parts parts = split_claim(inquiry);
	const struct terms claimed = parts.required;
	g_autofree struct sum *rest = terms_predict(&parts.problem, &claimed, -1);

	for_each_quantity (q) {
		if (!inquiry->matrix->offered[q] || quantity_varies(q) ||
		    weight_is_required(inquiry->claim->weights[q]) || claimed.count == FIT_MAX)
			continue;

		const struct range *amounts = matrix_amounts(inquiry->matrix, q);
		const struct range extent =
			matrix_extent_of(inquiry->matrix, rest, amounts, 1, inquiry->tolerance);

		if (!is_one_weight(extent))
			continue;
		parts.required = claimed;
		parts.required.at[parts.required.count++] =
			(struct fit_term){q, amounts, range_middle(extent)};
		terms_assess(&parts.problem, &parts.required);
		terms_round(&parts.problem, &parts.required);
		if (!parts.required.missed) {
			g_array_set_size(inquiry->judgement->rivals, 0);
			g_array_set_size(inquiry->judgement->shares, 0);
			report(inquiry, &parts);
			break;
		}
	}
	g_free(parts.base);
}

void weigh_deviation(struct inquiry *inquiry)
{
	struct parts parts = split_claim(inquiry);
	const double factor = common_factor(inquiry);

	for (int i = 0; i < parts.required.count; i++)
		parts.required.at[i].weight *= factor;
	for_each_quantity (q)
		parts.room[q] = range_scale(parts.room[q], factor);
	renew_base(inquiry, &parts);
	if (reweigh(&parts.problem, &parts.required))
		report(inquiry, &parts);
	else
		weigh_freely(inquiry);
	if (!inquiry->still && is_within_claim(inquiry))
		add_one_term(inquiry);
	g_free(parts.base);
}

void weigh_suspicion(struct inquiry *inquiry, size_t row)
{
	for_each_quantity (q)
		if (weight_is_required(inquiry->claim->weights[q]) &&
		    matrix_amounts(inquiry->matrix, q)[row].lo > 0)
			inquiry_want(inquiry, matrix_amounts(inquiry->matrix, q));
}
