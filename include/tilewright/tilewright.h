// Everything that a program needs to write and launch kernels.
#pragma once

#include "tilewright/element_type.h"  // IWYU pragma: export
#include "tilewright/error.h"         // IWYU pragma: export
