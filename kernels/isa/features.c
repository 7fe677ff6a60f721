#include "kernels/isa/isa.h"

bool processor_has(enum isa_feature feature)
{
	return isa_has(feature);
}
