// One call of Ascend C on the core: its operands, its checks, and the operation that it issues.
#pragma once

#include "native/adapter.h"
#include "native/asc/implied_sync.h"
#include "support/text.h"
#include "tw/asc/library.h"

namespace tw::compat::asc {

using chip::block_bytes;
using chip::Family;
using model::Address;
using model::CoreKind;
using model::Operation;
using model::Space;
using model::Strided;
using model::Sweep;
using model::units_for;
using model::whole_units;
using Kind = Finding::Kind;

/// Registers that instructions write, and room for the steps of a call, in the private space.
inline constexpr Address comparison_register{Space::Private, 0, 0, "the comparison register"};
inline constexpr Address sum_register{Space::Private, 0, 32, "the accumulator"};
inline constexpr Address results{Space::Private, 0, 64};
inline constexpr Address staging{Space::Private, 0, 1024};
inline constexpr Address more_staging{Space::Private, 0, model::private_bytes / 2};

const char* name_of(Name name);
std::string type_text(const Operand& operand);
std::pair<Pipe, Pipe> pipes_of(HardEvent event);
Space space_of(TPosition position, Family family);
model::Rounding rounding_of(AscendC::RoundMode mode);
model::Reduction reduction_of(AscendC::ReduceType type);

class Call {
 public:
  /// Ends the run if the chip lacks the call.
  Call(model::Core& core, const model::Site& site, Name name);

  model::Core& core;
  const model::Site& site;
  const Name name;
  const Family family;
  ImpliedSync& sync;

  Space space_of(TPosition position) const { return asc::space_of(position, family); }
  Space space_of(const Operand& operand) const { return space_of(operand.position); }
  /// `role` is what findings call it. The call must stay inside the tensor.
  Address address_of(const Operand& operand, const char* role);
  Address address_in(Space space, const Operand& operand, const char* role);
  /// An operand in UB, with `lanes` in each repeat.
  Strided strided(const Operand& operand, const char* role, int64_t lanes);
  model::Input input(const Operand& operand, const char* role, int64_t lanes);
  /// Also leaves the mask register as the call would.
  Sweep sweep_of(const Lanes& lanes, int64_t width);

  /// Both kinds of core run all of a mixed kernel, and each passes over the other's calls.
  bool skips(CoreKind owner) const;
  bool skips(Space space) const;
  bool skips(Pipe pipe) const;

  void require_type(ElementType type);
  /// Ends the run: "Ascend910B1 has no Cast `what`".
  [[noreturn]] void chip_lacks(std::string_view what, std::string_view fix);
  /// Ends the run: "Tilewright lacks Gather `what`".
  [[noreturn]] void model_lacks(std::string_view what, std::string_view fix);
  /// Ends the run unless a parameter is in the range that the hardware's field takes.
  void require_range(std::string_view parameter, int64_t value, int64_t lowest, int64_t highest);

  Operation& operation(Pipe pipe) { return core.operation(site, pipe); }
  void issue(const Operation& operation);
  void issue(Pipe pipe, const model::Instruction& instruction);
  /// Checks the bounds of an access by the scalar unit. With `is_seen`, the compiler syncs it.
  void precede_element(const model::Region& region, bool writes, bool is_seen);

  void order(Pipe from, Pipe to) { sync.order(core, site, from, to); }
  void barrier(Pipe pipe) { sync.barrier(core, site, pipe); }
  /// An element that the vector unit is about to read, where the footprint depends on it.
  uint64_t foresee(const Address& address, int64_t bytes);

 private:
  struct Bound {
    const char* role;
    int64_t end;
  };

  void precede(Pipe pipe, const model::Footprint& footprint, bool is_seen);
  void check_bounds(const model::Region& region, const char* verb);

  std::array<Bound, 8> bounds_{};
  size_t bound_count_ = 0;
};

template <class Body>
decltype(auto) run(At at, Body body) {
  return native::call(at.where, name_of(at.name), [&](model::Core& core, const model::Site& site) {
    Call call(core, site, at.name);
    return body(call);
  });
}

/// The same for a call of one kind of core.
template <class Body>
void run_on(CoreKind owner, At at, Body body) {
  run(at, [&](Call& call) {
    if (!call.skips(owner)) body(call);
  });
}

/// Lanes that lie together from `address` on, `lanes` of them in each repeat.
inline Strided dense(Address address, ElementType type, int64_t lanes) {
  return {address, lanes * size_of(type)};
}

/// How many repeats a sweep has, and how many lanes they span.
int64_t repeats_of(const Sweep& sweep, int64_t width);
int64_t span_of(const Sweep& sweep, int64_t width);

}  // namespace tw::compat::asc
