// What the `tilewright` command and the Python package need for cards. Not for programs.
#pragma once

#include "tilewright/stream.h"

namespace tw::detail {

/// Throws UsageError, which says what is missing, if there is none.
TILEWRIGHT_API int count_cards();

/// Memory that another framework has on this card.
TILEWRIGHT_API std::shared_ptr<runtime::Allocation> borrow_on_card(int card, void* address);

/// Launches at least one block, and waits. On a card, the time is the kernel's own by the card's
/// clock, without the host's delays.
TILEWRIGHT_API std::chrono::duration<double> time_launch(const Stream& stream,
                                                         const AnyKernel& kernel, int64_t blocks,
                                                         std::span<const Argument> arguments);

/// `save_kernels`, with each kernel's source for the chip, and its binary if CANN is there. If no
/// chip is named, it is the first card's or the default one, and a kernel that it cannot run is
/// saved without. Returns a line for each kernel that says what the file has of it.
TILEWRIGHT_API std::vector<std::string> build_kernels(const std::string& path,
                                                      const std::vector<AnyKernel>& kernels,
                                                      std::string_view soc,
                                                      const EmitOptions& options);

/// `tilewright cc --npu`. Returns false if a compiler has refused a file, and has printed why.
TILEWRIGHT_API bool cc_for_npu(std::span<const std::string> arguments);

}  // namespace tw::detail
