/* For given capacities the costs are a linear fit. The capacities are searched, one at a time. */
#include "calibrate/timing/steps.h"

#include "events/base/least_squares.h"
#include "events/base/text.h"

#include <math.h>

/* The sizes that place an onset reach this far past where a next step could be. */
#define ONSET_REACH 1.2
/* Two levels differ by more than this factor, in capacity or else in cost. */
#define PARTS_ALIKE 3.5
/* A further step must lower the loss by this. */
#define GAIN_LEAST 4.0

double steps_time(const struct steps *steps, double size)
{
	double time = steps->hit;

	for (int i = 0; i < steps->count; i++)
		time += steps->at[i].cost * step_misses(steps->at[i].capacity, size);
	return time;
}

static double misfit(const struct steps *steps, const struct net_time *time)
{
	return (time->net - steps_time(steps, time->size)) / time->error;
}

/* Sets that fill unevenly overflow at different sizes, so one level may show as two steps. */
static bool are_parts(const struct step *a, const struct step *b)
{
	return fabs(log(a->capacity / b->capacity)) < log(PARTS_ALIKE) &&
	       fabs(log(a->cost / b->cost)) < log(PARTS_ALIKE);
}

/* The last level has too few sizes beyond it to be fitted in parts. */
static bool is_possible(const struct steps *steps)
{
	const struct step *const end = steps->at + steps->count, *last = steps->at;

	for (const struct step *step = steps->at; step < end; step++) {
		if (step->cost <= 0)
			return false;
		if (step->capacity > last->capacity)
			last = step;
	}
	for (const struct step *step = steps->at; step < end && !steps->sharp; step++)
		if (step != last && are_parts(step, last))
			return false;
	return true;
}

/* Reweighted least squares for the hit and the costs. Gives the loss, which is Cauchy's. */
static double fit_costs(struct steps *steps, const GArray *times)
{
	double loss = 0;

	for (int pass = 0; pass < 3; pass++) {
		struct normal normal = normal_new(steps->count + 1);

		for_each_element (const struct net_time, time, times) {
			double values[STEPS_MAX + 2] = {1};
			const double off = pass ? misfit(steps, time) : 0;

			for (int i = 0; i < steps->count; i++)
				values[i + 1] = step_misses(steps->at[i].capacity, time->size);
			values[steps->count + 1] = time->net;
			normal_add(&normal, values,
			           1 / (time->error * time->error * (1 + off * off)));
		}
		normal_solve(&normal);
		steps->hit = normal_weight(&normal, 0);
		for (int i = 0; i < steps->count; i++)
			steps->at[i].cost = normal_weight(&normal, i + 1);
		normal_clear(&normal);
	}
	if (!is_possible(steps))
		return INFINITY;
	for_each_element (const struct net_time, time, times)
		loss += log1p(pow(misfit(steps, time), 2));
	return loss;
}

/* Takes the trial, with that step at that capacity, if its loss is less than the best. */
static void try_capacity(struct steps trial, int step, double capacity, const GArray *times,
                         struct steps *best, double *best_loss)
{
	trial.at[step].capacity = capacity;
	for (int i = 0; i < trial.count; i++)
		if (i != step && fabs(log(trial.at[i].capacity / capacity)) < log(trial.apart))
			return;

	const double loss = fit_costs(&trial, times);

	if (loss < *best_loss) {
		*best = trial;
		*best_loss = loss;
	}
}

/* Moves each capacity up or down for as long as that helps, in ever smaller strides. */
static void refine(struct steps *steps, double *loss, const GArray *times)
{
	for (int parts = 2; parts <= 128; parts *= 4)
		for (double before = INFINITY; *loss < before - 0.01;) {
			before = *loss;
			for (int i = 0; i < 2 * steps->count; i++)
				try_capacity(*steps, i / 2,
				             steps->at[i / 2].capacity *
				                     exp2((i % 2 ? 1. : -1.) / parts),
				             times, steps, loss);
		}
}

/* The best fit with one more step, and its loss. A step that stood for two has to be split. */
static double add_step(const struct steps *steps, const GArray *times, struct steps *best)
{
	const double half = 1.1 * sqrt(steps->apart);
	struct steps more = *steps, split = *steps;
	double loss = INFINITY, split_loss = INFINITY;

	*best = *steps;
	more.count++;
	for (guint at = 1; at + 1 < times->len; at += 2)
		try_capacity(more, steps->count, g_array_index(times, struct net_time, at).size,
		             times, best, &loss);
	for (int i = 0; i < steps->count; i++) {
		struct steps moved = more;

		moved.at[i].capacity /= half;
		try_capacity(moved, steps->count, steps->at[i].capacity * half, times, &split,
		             &split_loss);
	}
	refine(best, &loss, times);
	refine(&split, &split_loss, times);
	if (split_loss < loss)
		*best = split;
	return MIN(loss, split_loss);
}

/* Fits one step's capacity anew, to the sizes near it alone, less the steps before it. */
static void find_onset(struct steps *steps, int step, const GArray *times)
{
	const double capacity = steps->at[step].capacity;
	struct steps before = *steps, alone = {.at = {steps->at[step]}, .count = 1};
	g_autoptr(GArray) near = g_array_new(false, false, sizeof(struct net_time));

	before.count = step;
	for_each_element (const struct net_time, time, times) {
		struct net_time rest = *time;

		rest.net -= steps_time(&before, time->size);
		if (fabs(log(time->size / capacity)) < log(ONSET_REACH * steps->apart))
			g_array_append_val(near, rest);
	}

	double loss = fit_costs(&alone, near);

	refine(&alone, &loss, near);
	if (isfinite(loss) && fabs(log(alone.at->capacity / capacity)) < log(steps->apart) / 2)
		steps->at[step].capacity = alone.at->capacity;
}

/* Past both parts, they are the same as one step at their mean. */
static void merge_parts(struct steps *steps)
{
	int kept = 0;

	for (int i = 0; i < steps->count; i++) {
		const struct step step = steps->at[i];

		if (!kept || !are_parts(&steps->at[kept - 1], &step)) {
			steps->at[kept++] = step;
			continue;
		}

		struct step *whole = &steps->at[kept - 1];

		whole->cost += step.cost;
		whole->capacity += (step.capacity - whole->capacity) * step.cost / whole->cost;
	}
	steps->count = kept;
}

struct steps steps_fit(const GArray *times, double apart, bool sharp)
{
	struct steps steps = {.apart = apart, .sharp = sharp};
	double loss = fit_costs(&steps, times);

	while (steps.count < STEPS_MAX) {
		struct steps more;
		const double less = add_step(&steps, times, &more);

		if (less > loss - GAIN_LEAST)
			break;
		steps = more;
		loss = less;
	}
	/* A step's first member is its capacity. */
	qsort(steps.at, steps.count, sizeof *steps.at, doubles_ascending);
	if (!sharp)
		merge_parts(&steps);
	for (int i = 0; sharp && i < 2 * steps.count; i++) {
		struct steps moved = steps;

		find_onset(&moved, i / 2, times);
		if (isfinite(fit_costs(&moved, times)))
			steps = moved;
	}
	return steps;
}
