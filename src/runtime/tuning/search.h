// Finds the best of a kernel's configurations.
#pragma once

#include "runtime/stream.h"
#include "tilewright/detail/tuning.h"

namespace tw::runtime::tuning {

/// The types and layouts, but no number's value: "f32[4x8], f32[4x8, strides 1x4], number".
std::string describe(std::span<const detail::Argument> arguments);

/// The device's options that can change which candidates run, or their cost. Empty by default.
std::string conditions_of(const Device& device);

/// As `detail::tune`.
std::vector<detail::Score> tune(const std::shared_ptr<const Device>& device,
                                const detail::Search& search);

}  // namespace tw::runtime::tuning
