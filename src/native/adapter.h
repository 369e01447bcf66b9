// What the functions behind the compatible headers stand on.
//
// A kernel in C++ runs natively, as the scalar unit of the core whose fiber it is on. All of this
// is about that core, and throws UsageError in host code.
#pragma once

#include <memory>

#include "model/core.h"
#include "tw/call.h"

namespace tw::native {

using compat::Where;

model::Core& core();

/// The same for the same line and name, for the rest of the process. `name` is a literal.
const model::Site& site(Where where, const char* name);

/// What the kernel has set for the instructions that follow.
struct Registers {
  /// A bit for each lane of a repeat, low word first; or with `counts_lanes`, a count in all.
  std::array<uint64_t, 2> mask{~uint64_t{0}, ~uint64_t{0}};
  bool counts_lanes = false;
  model::Atomic atomic = model::Atomic::None;
  ElementType atomic_type = ElementType::F32;
  uint64_t control = 0;

  static constexpr uint64_t hf32_bit = uint64_t{1} << 46;
  static constexpr uint64_t hf32_ties_away_bit = uint64_t{1} << 47;

  void set_control(uint64_t bit, bool is_on) { control = is_on ? control | bit : control & ~bit; }
  model::Hf32 hf32() const {
    if ((control & hf32_bit) == 0) return model::Hf32::Off;
    return (control & hf32_ties_away_bit) != 0 ? model::Hf32::NearestAway
                                               : model::Hf32::NearestEven;
  }
};

Registers& registers();

/// Whether CANN's compiler would add its sync to Ascend C.
bool auto_sync();

/// A pointer that is outside every tensor is taken relative to the nearest.
model::Address global_address(const void* pointer);

inline model::Address local_address(model::Space space, uint64_t pointer_or_offset) {
  return {.space = space, .offset = compat::local_offset(pointer_or_offset)};
}

/// Of a `pipe_t`. Ends the run if there is no such pipe, so it belongs inside a `call`.
chip::Pipe pipe_of(int pipe);

namespace detail {

struct Block;

/// Marks the time that a kernel spends in the library.
class Visit {
 public:
  Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  model::Core& core() const;
  const model::Site& site(Where where, const char* name) const;
  /// From a handler: keeps the exception for `leave_kernel`.
  void keep_exception() const;
  /// Throws that exception from the start of the kernel, or to the visit around this one.
  [[noreturn]] void leave_kernel() const;

 private:
  Block& block_;
};

void* state(const void* key, size_t bytes, std::shared_ptr<void> (*make)());

}  // namespace detail

/// Runs `body(core, site)`. Whatever a kernel calls must do its work on the core in here: the end
/// of a run is an exception, which cannot pass through a kernel's destructors. So the kernel's
/// frames are dropped, as on the chip, and not unwound.
template <class Body>
decltype(auto) call(Where where, const char* name, Body body) {
  const detail::Visit visit;
  try {
    return body(visit.core(), visit.site(where, name));
  } catch (...) {
    visit.keep_exception();
  }
  visit.leave_kernel();
}

/// One for each core and block, made when it is first asked for.
template <class T>
T& state() {
  static const char key = 0;
  const auto make = []() -> std::shared_ptr<void> { return std::make_shared<T>(); };
  return *static_cast<T*>(detail::state(&key, sizeof(T), make));
}

}  // namespace tw::native
