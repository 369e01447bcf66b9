// Everything that a program needs to write and launch kernels.
#pragma once

// IWYU pragma: begin_exports
#include "tilewright/autotune.h"
#include "tilewright/check.h"
#include "tilewright/control.h"
#include "tilewright/local.h"
#include "tilewright/math.h"
#include "tilewright/memory.h"
#include "tilewright/stream.h"
#include "tilewright/tiles.h"
// IWYU pragma: end_exports
