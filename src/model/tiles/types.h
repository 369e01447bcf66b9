// The element types that an instruction's operands must have.
//
// The library trusts them. The dialect's verifier vouches for a .pto file, and these checks for
// C++, where the library also takes some operands that ptoas does not.
#pragma once

#include "model/tiles/library.h"

namespace tw::model::tiles {

struct TypeRule {
  /// A letter for each input that is a tile or a window, '>', and one for each output. The last
  /// letter of each side stands for any further ones.
  ///
  ///   T  the data's type      w  any type as wide as that   R  one of `results`   f  f32
  ///   i  any integers         1  8-bit integers             4  32-bit integers    x  16 or 32 bits
  ///   -  anything
  std::string_view letters;
  /// What the first T may be.
  chip::TypeSet data;
  chip::TypeSet results;
};

TypeRule type_rule(const Call& call);

/// Ends the run with a finding that says what was expected. There is a role for each operand.
void check_types(const Call& call, std::span<const chip::Role> roles, const TypeRule& rule);

}  // namespace tw::model::tiles
