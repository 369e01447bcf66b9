// Prints finished PTO as Ascend C, in its style with static tensors: no queues, and its own flags.
//
//   before: %t = pto.alloc_tile addr = %c256 : !pto.tile_buf<vec, 1x100xf32>
//           pto.tload ins(%w) outs(%t);  pto.texp ins(%t) outs(%t)
//   after:  LocalTensor<float> t(TPosition::VECCALC, 256, 104);
//           DataCopyPad(t, x_gm[i * 100], DataCopyExtParams(1, 400, 0, 0, 0), {});
//           Exp(t, t, 100);
//
// A `LocalTensor` has no shape, so the emitter keeps each tile's pitch and valid extents. Tested in
// tests/ascendc_output.
#pragma once

#include "ascend/emit/emitter.h"
#include "support/rounding.h"

namespace tw::ascend::emit::asc {

// Each family returns false for an operation that is not its own.
bool emit_sync(Emitter& to, mlir::Operation* op);
bool emit_transfer(Emitter& to, mlir::Operation* op);
bool emit_vector(Emitter& to, mlir::Operation* op);

// language.cpp

std::string element_text(mlir::Type element);
/// "tensor[offset]", or just the tensor.
std::string advanced(const std::string& tensor, const Expr& offset);
/// "tensor.ReinterpretCast<type>()", unless it has that type already.
std::string reinterpreted(const std::string& tensor, mlir::Type from, mlir::Type type);
/// Prints `body` once, or in a loop if it may be needed more or less often. Its argument counts
/// from 0 to `end` by `step`.
void for_each(Emitter& to, const Expr& end, int64_t step, llvm::StringRef wish,
              llvm::function_ref<void(const Expr&)> body);
/// Prints `body` for when all of `extents` are positive.
void unless_empty(Emitter& to, llvm::ArrayRef<Expr> extents, llvm::function_ref<void()> body);

// transfers.cpp

/// A `GlobalTensor` that starts where the view does.
std::string global_tensor(Emitter& to, const View& view);

/// Stores are atomic while this lives, if `op` asks for that.
class Atomics {
 public:
  Atomics(Emitter& to, mlir::Operation* op);
  Atomics(const Atomics&) = delete;
  Atomics& operator=(const Atomics&) = delete;
  ~Atomics();

 private:
  Emitter& to_;
  bool is_set_ = false;
};

// helpers.cpp

/// C++ functions and types that emitted code may use, as `tiles::Name`. Blank lines part them. One
/// whose first line is "$ Add Max" stands for one copy for each of those words, with that word in
/// the place of every `$`.
using Helpers = const char* const;

extern Helpers basic_helpers, transfer_helpers, lanewise_helpers, comparison_helpers,
    reduction_helpers, search_helpers, move_helpers, fill_helpers, matrix_helpers, operand_helpers,
    fixpipe_helpers, queue_helpers, block_helpers;

/// The helpers that some code needs, in two parts, so that a reader soon gets to the kernel.
struct HelperText {
  /// Before the code: the types that it uses, and the heads of the functions that it calls.
  std::string declarations;
  /// After it: their bodies, and all that only those need.
  std::string definitions;
};
HelperText helpers_for(const File& file, llvm::StringRef code);

// spare.cpp

/// `user` calls helpers that use so many bytes from `tiles::Spare` on.
void claim_spare(File& file, mlir::Operation* user, int64_t bytes);
bool has_claimed_spare(mlir::Operation* user);
/// The constants that say which bytes of UB and which flag the helpers may use, as far as `code`
/// needs them. Throws NoRoom.
std::string spare_constants(const File& file, llvm::StringRef code);

}  // namespace tw::ascend::emit::asc
