#include "calibrate/result/judgement.h"

void judgement_reset(struct judgement *judgement)
{
	judgement_clear(judgement);
	judgement->unmeasured.quantity = QUANTITY_NONE;
	judgement->rivals = g_array_new(false, false, sizeof(struct fit));
	judgement->measured = g_array_new(false, false, sizeof(struct measured_weight));
	judgement->shares = g_array_new(false, false, sizeof(struct weight_range));
	judgement->observations = g_array_new(false, false, sizeof(struct observation));
	judgement->evidence = g_array_new(false, false, sizeof(guint));
	judgement->retake = g_array_new(false, false, sizeof(struct retake));
	judgement->remarks = g_ptr_array_new_with_free_func(g_free);
}

void judgement_clear(struct judgement *judgement)
{
	g_free(judgement->summary);
	g_free(judgement->again);
	g_clear_pointer(&judgement->rivals, g_array_unref);
	g_clear_pointer(&judgement->measured, g_array_unref);
	g_clear_pointer(&judgement->shares, g_array_unref);
	g_clear_pointer(&judgement->observations, g_array_unref);
	g_clear_pointer(&judgement->evidence, g_array_unref);
	g_clear_pointer(&judgement->retake, g_array_unref);
	g_clear_pointer(&judgement->remarks, g_ptr_array_unref);
	*judgement = (struct judgement){0};
}

const struct observation *judgement_observation(const struct judgement *judgement, guint index)
{
	return &g_array_index(judgement->observations, struct observation, index);
}

const struct observation *judgement_evidence(const struct judgement *judgement, guint index)
{
	return judgement_observation(judgement, g_array_index(judgement->evidence, guint, index));
}

const struct fit *judgement_rival(const struct judgement *judgement)
{
	static const struct fit none;

	return judgement->rivals && judgement->rivals->len
	               ? &g_array_index(judgement->rivals, struct fit, 0)
	               : &none;
}

struct weight fit_weight(const struct fit *fit, enum quantity q)
{
	for_each_weight (weight, fit)
		if (weight->quantity == q)
			return *weight;
	return (struct weight){.quantity = q};
}

struct fit judgement_measured_fit(const struct judgement *judgement)
{
	struct fit fit = judgement->fit;

	for (guint i = 0; judgement->measured && i < judgement->measured->len; i++) {
		const struct measured_weight *measured =
			&g_array_index(judgement->measured, struct measured_weight, i);

		for (int k = 0; k < fit.count; k++)
			if (fit.weights[k].quantity == measured->quantity)
				fit.weights[k].value = measured->value;
	}
	return fit;
}

const char *omission_reason(enum omission omission)
{
	static const char *const reasons[] = {
		[OMITTED_CONTROL] = "it is the control of another point",
		[OMITTED_NO_CONTROL] = "its control was not read",
		[OMITTED_DOUBTED] = "its time shows that it did not do what it was meant to",
		[OMITTED_BENT] = "its short and long windows disagree",
		[OMITTED_UNKNOWN] = "what it should read is not known",
		[OMITTED_NO_FIT] = "there is no fit to compare it with",
		[OMITTED_FOR_PLOT] = "it is only read for the plots",
	};

	return reasons[omission];
}
