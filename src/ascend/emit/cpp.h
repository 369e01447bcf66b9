// Prints PTO as C++, for people to read and for CANN to compile: for the PTO library, as below, or
// as Ascend C (asc/asc.h).
//
//   before: %w = pto.partition_view %x_view, offsets = [%i, %c0], sizes = [%c1, %c64]
//           %t = pto.alloc_tile addr = %c256 : !pto.tile_buf<vec, 1x64xf32>
//           pto.tload ins(%w) outs(%t)
//   after:  VecF32_1x64 t;
//           TASSIGN(t, 256);
//           GmF32_1x64 w(x + i * 64);
//           TLOAD(t, w);
//
// Tested in tests/lit/emit.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string>

#include "chip/chip.h"

namespace tw::ascend {

struct CppOptions {
  enum Library : uint8_t { Pto, AscendC };

  Library language = Pto;
  /// The module came from a tile kernel, so its `index` parameters are sizes and strides of
  /// tensors.
  bool is_tile_kernel = false;
  /// Its sync is right only for arguments that do not overlap, which the head comment then says.
  bool forbids_overlap = false;
  /// A view that states no layout gets one from its shape and strides. Otherwise it is ND.
  bool infers_layouts = true;
};

/// `module` must be verified, and have its addresses and scratch tiles. Throws CompileError for
/// what has no C++ form.
std::string emit_cpp(mlir::ModuleOp module, const chip::Chip& chip, const CppOptions& options = {});

}  // namespace tw::ascend
