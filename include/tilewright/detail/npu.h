// What the `tilewright` command and the Python package need for cards. Not for programs.
#pragma once

#include "tilewright/buffer.h"
#include "tilewright/kernel.h"

namespace tw::detail {

/// Throws UsageError, which says what is missing, if there is none.
TILEWRIGHT_API int count_cards();

/// Memory that another framework has on this card.
TILEWRIGHT_API std::shared_ptr<runtime::Allocation> borrow_on_card(int card, void* address);

/// `save_kernels`, with each kernel's source for the chip, and its binary if CANN is there. If no
/// chip is named, a kernel that the default one cannot run is saved without. Returns a line for each
/// kernel that says what the file has of it.
TILEWRIGHT_API std::vector<std::string> build_kernels(const std::string& path,
                                                      const std::vector<AnyKernel>& kernels,
                                                      std::string_view soc,
                                                      const EmitOptions& options);

/// `tilewright cc --npu`. Returns false if a compiler has refused a file, and has printed why.
TILEWRIGHT_API bool cc_for_npu(std::span<const std::string> arguments);

}  // namespace tw::detail
