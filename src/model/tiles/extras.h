// The vector instructions that only PTO's C++ library has, so that the instruction table lacks
// them.
#pragma once

#include "model/tiles/recipes.h"
#include "model/tiles/types.h"

namespace tw::model::tiles {

struct Extra {
  /// Its name, and then perhaps which of its forms it is.
  std::string_view form;
  /// One for each operand: inputs, scratch, outputs.
  std::span<const chip::Role> roles;
  TypeRule types;
  recipes::Recipe* recipe;
  Function function = Function::Move;
};

std::span<const Extra> extras();

/// The call's opcode is ignored. All its tiles are in UB.
void issue(const Extra& extra, const Call& call);

}  // namespace tw::model::tiles
