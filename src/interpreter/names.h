// What messages call tiles and tensors.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <string_view>

namespace tw::interpreter {

/// MLIR forgets the names of values. This finds them again in the text that the module was read
/// from, and puts them in the values' locations.
void restore_names(mlir::ModuleOp module, std::string_view text, std::string_view file);

/// "%a". A view with no name of its own goes by its tile's.
std::string name_of(mlir::Value value);

}  // namespace tw::interpreter
