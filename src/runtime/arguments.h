// Checks a launch's arguments against its kernel, and lays them out for generated code.
#pragma once

#include "cpu/abi.h"
#include "npu/card.h"
#include "runtime/program.h"

namespace tw::runtime {

/// For messages: "a tensor of f32", "a scalar of i64".
std::string describe(const Parameter& parameter);

/// Throws UsageError, which names the first argument that does not fit.
void check_arguments(const Program& program, std::span<const detail::Argument> arguments);

/// The same for one that is on another card than this, which may be none.
void check_places(const Program& program, std::span<const detail::Argument> arguments,
                  const npu::Card* card);

/// Nothing if the type cannot hold the number.
std::optional<uint64_t> scalar_bits(const Program& program, const detail::Literal& number,
                                    ElementType type);

/// From a view's lowest element to its highest.
std::span<std::byte> bytes_of(const detail::RawView& view);
std::byte* first_element(const detail::RawView& view);
bool is_row_major(const detail::RawView& view);
bool may_overlap_itself(const detail::RawView& view);

struct PackedArguments {
  llvm::SmallVector<cpu::abi::Argument, 6> words;
  /// Grows with whatever may make the launch longer: its blocks, elements and integer arguments.
  double size = 1;
};

/// The arguments must have been checked.
PackedArguments pack_arguments(const Program& program, std::span<const detail::Argument> arguments,
                               int64_t blocks);

}  // namespace tw::runtime
