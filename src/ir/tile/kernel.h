// A module of tile kernels as a whole: reading it, checking it and printing it.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <memory>
#include <string>
#include <string_view>

namespace tw::tile {

/// Loops and branches nest at most this deep.
inline constexpr int max_nesting = 64;

/// A single-threaded context that knows the dialects of tile IR.
std::unique_ptr<mlir::MLIRContext> make_context();

/// Checks what single operations cannot: that each function is a kernel, and uses only the
/// operations and types of the language. The back ends rely on this.
mlir::LogicalResult verify_kernels(mlir::ModuleOp module);

/// Reads and verifies tile IR. Throws CompileError, which names `file`.
mlir::OwningOpRef<mlir::ModuleOp> parse(mlir::MLIRContext& context, std::string_view text,
                                        std::string_view file);

enum class Locations : uint8_t { Omit, Keep };

/// A module that holds this kernel alone, as text with a format version.
std::string print(mlir::func::FuncOp kernel, Locations locations);

/// Merges repeated operations and drops unused ones. Every back end starts with this.
void simplify(mlir::func::FuncOp kernel);

}  // namespace tw::tile
