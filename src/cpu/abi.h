// The interface between a compiled kernel and the host. It needs neither MLIR nor LLVM.
//
// Code is cached under the identity of the build that made it, so this may change freely.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <string>

#include "support/pages.h"
#include "tilewright/element_type.h"
#include "tilewright/error.h"

namespace tw {
class Console;
}

namespace tw::cpu::abi {

inline constexpr int max_rank = 5;
using tw::cache_line;

/// One argument of a launch. Generated code reads it as 64-bit words.
struct Argument {
  /// A tensor's first element, or a scalar's bits.
  uint64_t data;
  int64_t sizes[max_rank];
  int64_t strides[max_rank];
  /// The bytes that the tensor spans. Empty if it has no elements.
  uint64_t first_byte;
  uint64_t end_byte;
  /// Nonzero if two of its elements may share an address.
  int64_t overlaps_itself;
  /// Nonzero if the launch moves too much data for this tensor to stay in the caches.
  int64_t is_streamed;
};

/// A tile's type and shape, and its place in a tensor.
struct Window {
  int64_t element;  ///< An ElementType.
  int64_t rank;
  int64_t extents[max_rank];
  int64_t offsets[max_rank];

  ElementType type() const { return static_cast<ElementType>(element); }
  /// The product of the extents from `first` up to `end`.
  int64_t count(int64_t first, int64_t end) const {
    return std::accumulate(extents + first, extents + end, int64_t{1}, std::multiplies());
  }
};

enum class Combine : uint8_t { Add, Max, Min };
enum class Function : uint8_t { Exp, Log, Tanh, Erf, Sin, Cos };

/// A place in the kernel's source, in the constants of its code.
struct Place {
  const char* file = "";
  int64_t line = 0;
  int64_t column = 0;

  Location location() const {
    return {file, static_cast<unsigned>(line), static_cast<unsigned>(column)};
  }
};

/// The state of the thread or fiber that runs some blocks. Generated code only passes it on.
struct Worker {
  /// Null means that of the thread.
  Console* console = nullptr;
  /// A failed assertion, after which the kernel returns at once.
  std::optional<KernelError> failure;
  int64_t failed_block = 0;
  /// The line being printed.
  std::string line;
  /// Returns true once every block has called it, or false if that can no longer happen.
  std::function<bool()> barrier;
  Place last_barrier;
};

/// Runs the blocks from `first` up to `end`. `scratch` is aligned to a cache line.
using Entry = void(const Argument* arguments, Worker* worker, std::byte* scratch, int64_t first,
                   int64_t end, int64_t block_count);

/// What the host must know to run a kernel.
struct Needs {
  int64_t scratch_bytes;
  int64_t has_barrier;
};

inline constexpr const char* entry_symbol = "tilewright_kernel";
inline constexpr const char* needs_symbol = "tilewright_needs";

// Services: work that is rare, or that gains nothing from being compiled for each kernel. A `tile`
// is dense and row-major.
extern "C" {
/// Copies a window of any strides into a tile, with `pad` outside the tensor. The first `skipped`
/// lanes of each row, which must be inside, are left out.
void tilewright_read(const Argument* tensor, const Window* window, std::byte* tile, uint64_t pad,
                     int64_t skipped);
/// Copies the part of a tile that is inside the tensor, less the `skipped` lanes.
void tilewright_write(const Argument* tensor, const Window* window, const std::byte* tile,
                      int64_t skipped);
void tilewright_atomic(const Argument* tensor, const Window* window, const std::byte* tile,
                       int64_t combine);
void tilewright_prefetch(const Argument* tensor, const Window* window);
/// Sorts `values` in place.
void tilewright_sort(const Window* shape, std::byte* values, int32_t* indices, int64_t axis,
                     int64_t descending);
/// Copies the lanes of `source` at `count` indices, which are clamped.
void tilewright_take(const Window* shape, const std::byte* source, const int32_t* indices,
                     std::byte* result, int64_t count);
/// Replaces the results of those arguments that are too large for the inline range reduction.
void tilewright_sin_cos(const float* arguments, float* results, int64_t count, int64_t is_cosine);
/// Replaces each value with the C library's Function of it.
void tilewright_apply(int64_t function, double* values, int64_t count);
void tilewright_print_text(Worker* worker, const char* text, int64_t ends_line);
void tilewright_print_tile(Worker* worker, const Window* shape, const std::byte* tile);
/// A byte that another thread sets if the kernel should return.
const void* tilewright_stop_flag(const Worker* worker);
/// Returns 0 if the kernel should return at once.
int64_t tilewright_barrier(Worker* worker, const char* file, int64_t line, int64_t column);
/// The message ends whatever has been printed of a line.
void tilewright_fail(Worker* worker, int64_t block, const char* message, const char* file,
                     int64_t line, int64_t column);
}

/// A shorter run has too few whole cache lines to be worth writing past the caches.
inline constexpr int64_t min_streamed_run_bytes = 1024;

/// Above this, `tilewright_sin_cos` takes over.
inline constexpr float sin_cos_inline_limit = 1e5F;

}  // namespace tw::cpu::abi
