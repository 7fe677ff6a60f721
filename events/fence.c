#include "events/counters.h"
#include "kernels/isa/isa.h"

/* It has a file to itself, so that the simulated PMU of the tests can see it called. */
void wait_for_stores(void)
{
	isa_drain();
}
