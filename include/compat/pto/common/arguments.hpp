// How the arguments of an instruction reach the library.
//
// A call that ends in any number of events cannot also end in a default argument for its line. So
// its first tile converts to a `TileArgument`, whose constructor has one. That also erases the
// tile's type, so the types that kernels spell out, as in TADD<D, A, B>(d, a, b), are taken and
// ignored.
#pragma once

#include "pto/common/event.hpp"

namespace pto::detail {

struct TileArgument {
  const TileState& state;
  Where where;

  template <AnyTile T>
  TileArgument(const T& tile, Where where = {}) : state(tile.state), where(where) {
    T::Loc == TileType::Vec ? tw::compat::uses_vector() : tw::compat::uses_cube();
  }
  operator Operand() const { return {{.tile = &state}, Operand::Kind::Tile}; }
};

struct TensorArgument {
  const TensorState& state;
  Where where;

  template <Tensor T>
  TensorArgument(const T& tensor, Where where = {}) : state(tensor.state), where(where) {}
  operator Operand() const { return {{.tensor = &state}, Operand::Kind::Tensor}; }
};

/// Any number, converted to T.
template <class T>
struct ScalarArgument {
  T value;
  Where where;

  template <class Given>
    requires(!AnyTile<Given> && !Event<Given> && requires(Given given) { static_cast<T>(given); })
  ScalarArgument(const Given& given, Where where = {})
      : value(static_cast<T>(given)), where(where) {}
  operator Operand() const {
    return {{.bits = tw::compat::bits_of(value)}, Operand::Kind::Number, element_of<T>};
  }
};

template <class T>
using ScalarFor = ScalarArgument<typename T::DType>;
using Index = ScalarArgument<int64_t>;
/// The fixpipe's packed scale, offset and sign.
using ScaleWord = ScalarArgument<uint64_t>;

template <class... Events>
RecordEvent run(const char* form, Where where, std::initializer_list<Operand> operands,
                const Modes& modes, Events&... events) {
  (events.Wait(where), ...);
  issue(form, where, operands, modes);
  return {where};
}

inline constexpr Modes plain;

template <auto Algorithm>
inline constexpr Modes precision{.is_precise = static_cast<int>(Algorithm) != 0};

template <class>
inline constexpr bool never = false;

}  // namespace pto::detail

/// Declares a call of PTO that the model lacks, so that using it fails by name.
#define PTO_LACKING(name)                                                    \
  template <auto..., class First, class... Rest>                             \
  RecordEvent name(First&&, Rest&&...) {                                     \
    static_assert(detail::never<First>, "Tilewright's model has no " #name); \
    return {};                                                               \
  }
