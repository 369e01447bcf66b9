// A set of element types, small enough to be a cell in a constant table.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "tilewright/element_type.h"

namespace tw::chip {

class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(std::initializer_list<ElementType> types) {
    for (const ElementType type : types) bits_ |= bit(type);
  }

  constexpr bool contains(ElementType type) const { return (bits_ & bit(type)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

  /// "i16, i32, f16, f32".
  std::string text() const {
    std::string names;
    for (unsigned index = 0; (bits_ >> index) != 0; ++index) {
      const auto type = static_cast<ElementType>(index);
      if (contains(type)) names.append(names.empty() ? "" : ", ").append(to_string(type));
    }
    return names;
  }

 private:
  static constexpr uint32_t bit(ElementType type) { return 1U << static_cast<unsigned>(type); }

  uint32_t bits_ = 0;
};

}  // namespace tw::chip
