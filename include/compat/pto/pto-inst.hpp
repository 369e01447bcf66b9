// PTO's C++ interface, on Tilewright's model. docs/pto-cpp.md says what it covers.
#pragma once

#include "pto/common/cube_instr.hpp"
#include "pto/common/fifo.hpp"
#include "pto/common/intrinsics.hpp"
#include "pto/common/memory_instr.hpp"
#include "pto/common/vector_instr.hpp"

// Some kernels call the library's inner functions, which only lack the events.
#define TCONCAT_IMPL TCONCAT
#define TCVT_IMPL TCVT
#define TROWEXPANDSUB_IMPL TROWEXPANDSUB
#define TSTORE_IMPL TSTORE
