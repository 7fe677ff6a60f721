#pragma once
#include "kernels/isa/isa.h"
