// One `tcvt`, for whoever has buffers of their own. lower_cast.cpp chains them for tiles.
#pragma once

#include "ascend/lowering.h"

namespace tw::ascend {

/// Whether one instruction converts as `tile.cast` does.
bool is_one_conversion(const Lowering& to, ElementType from, ElementType target,
                       tile::Rounding rounding);

/// Its attributes.
llvm::SmallVector<mlir::NamedAttribute> conversion_settings(Lowering& to, ElementType from,
                                                            ElementType target,
                                                            tile::Rounding rounding);

}  // namespace tw::ascend
