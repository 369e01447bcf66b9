// What the `tilewright` command needs to compile a whole .pto file. Not for programs.
#pragma once

#include "tilewright/kernel.h"

namespace tw::detail {

/// What only the flags of ptoas ask for.
struct PtoasOptions {
  /// Which tiles must have an address in the text. ptoas wants all at level 3, and else none.
  enum class Addresses : uint8_t { Any, None, All };

  Addresses addresses = Addresses::Any;
  /// The inserted sync drains all pipes before each instruction.
  bool barriers_only = false;
  /// A view that states no layout gets one from its shape and strides. Otherwise it is ND.
  bool infers_layouts = true;
};

/// All functions of a .pto text at a stage, with the scratch tiles and addresses that they lack.
/// `file` is for errors. An empty `soc` means TILEWRIGHT_SOC, else the text's own chip.
TILEWRIGHT_API std::string compile_pto(std::string_view text, const std::string& file, Stage stage,
                                       std::string_view soc, const EmitOptions& options,
                                       const PtoasOptions& ptoas = {});

/// A chip of the architecture that a .pto text names. Empty if it names none.
TILEWRIGHT_API std::string_view soc_named_in(std::string_view pto_text);

}  // namespace tw::detail
