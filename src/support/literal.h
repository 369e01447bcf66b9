// Converts numbers from the host to element types, for kernels' constants and launches' arguments.
#pragma once

#include <optional>
#include <string>

#include "tilewright/operand.h"

namespace tw {

/// The literal's bits as an element of `type`. A float rounds to nearest; an integer or a mask
/// must hold the value exactly, or there is no result.
std::optional<uint64_t> literal_bits(const detail::Literal& literal, ElementType type);

std::string literal_text(const detail::Literal& literal);

}  // namespace tw
