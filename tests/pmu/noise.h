/*
 * The simulation's random numbers. They follow from what is being read, and not from what was read
 * before it, so a point that is added or left out changes no other point's counts.
 */
#pragma once

#include <stdint.h>

/* Adds a number to an identity. */
uint64_t noise_mix(uint64_t identity, uint64_t number);
/* Begins the numbers of that identity, which are others each time that it comes again. */
void noise_begin(uint64_t identity);
/* From 0 up to 1. */
double noise_draw(void);

/* A sum that is read in whole numbers. */
struct tally {
	uint64_t whole;
	double fraction;
};

void tally_add(struct tally *, double amount);
