// What all masked instructions share: their walk over repeats, their footprint and their cost.
//
// Any instruction can run a repeat at a time through registers, on the data or on the plane of
// undefined bits alike. So operands may overlap in any way, and no access is misaligned.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "chip/vector_costs.h"
#include "model/isa/cube.h"
#include "model/isa/vector.h"

namespace tw::model::vector_unit {

template <class T>
T read_as(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write_as(std::byte* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// The bits of a lane, with zeros above them.
inline uint64_t read_lane(const std::byte* lane, int64_t bytes) {
  switch (bytes) {
    case 1: return read_as<uint8_t>(lane);
    case 2: return read_as<uint16_t>(lane);
    case 4: return read_as<uint32_t>(lane);
    default: return read_as<uint64_t>(lane);
  }
}

inline void write_lane(std::byte* lane, int64_t bytes, uint64_t bits) {
  switch (bytes) {
    case 1: return write_as(lane, static_cast<uint8_t>(bits));
    case 2: return write_as(lane, static_cast<uint16_t>(bits));
    case 4: return write_as(lane, static_cast<uint32_t>(bits));
    default: return write_as(lane, bits);
  }
}

inline constexpr uint64_t all_bits = ~uint64_t{0};

/// Sets `count` lanes that lie together.
void fill_lanes(std::byte* lanes, int64_t count, int64_t lane_bytes, uint64_t bits);

/// The lanes of one repeat, side by side.
using Register = std::array<std::byte, repeat_bytes>;

/// One repeat of one call.
struct Step {
  int64_t call = 0;
  int64_t repeat = 0;
  /// No later lane is enabled.
  int64_t lanes = 0;

  Address in(const Strided& operand) const {
    return operand.address + ((call * operand.call_pitch) + (repeat * operand.repeat_pitch));
  }
};

/// A sweep over repeats of `width` lanes.
class Walk {
 public:
  Walk(const Sweep& sweep, int64_t width);

  /// Each call is `repeats()` of `lanes()`, and then one repeat of `rest()` if that is not 0.
  int64_t repeats() const { return repeats_; }
  int64_t lanes() const { return lanes_; }
  int64_t rest() const { return rest_; }
  bool has_gaps() const { return sweep_.mask == Sweep::Mask::Bitmap; }
  bool is_enabled(int64_t lane) const {
    return !has_gaps() || (lane < 128 && ((sweep_.bitmap[lane / 64] >> (lane % 64)) & 1) != 0);
  }

  template <class Visitor>
  void for_each_step(Visitor visit) const {
    for (int64_t call = 0; call < sweep_.calls; ++call) {
      for (int64_t repeat = 0; repeat < repeats_ + (rest_ > 0 ? 1 : 0); ++repeat) {
        visit(Step{call, repeat, repeat < repeats_ ? lanes_ : rest_});
      }
    }
  }

  /// These leave the lanes that are not enabled as they are.
  void load(Register& to, const Plane& plane, const Strided& from, int64_t size, Step step) const;
  void store(const Plane& plane, const Strided& to, const Register& from, int64_t size,
             Step step) const;
  void load_data(Register& to, const Memory& memory, const Input& from, int64_t size,
                 Step step) const;
  void load_undefined(Register& to, const Memory& memory, const Input& from, int64_t size,
                      Step step) const;

  /// Adds the enabled lanes of an operand.
  void cover(std::vector<Access>& accesses, const Strided& operand, int64_t size,
             int64_t alignment = chip::block_bytes) const;
  void cover(Footprint& footprint, const Input& input, int64_t size,
             int64_t alignment = chip::block_bytes) const;
  /// Adds an operand that has `bytes` for each `lanes` of a repeat, such as packed bits.
  void cover_packed(std::vector<Access>& accesses, const Strided& operand, int64_t lanes,
                    int64_t bytes, int64_t alignment) const;

  Cost cost(const chip::VectorFit& fit) const;
  int64_t enabled_lanes() const { return sweep_.calls * ((repeats_ * lanes_) + rest_); }

 private:
  template <class Visitor>
  void for_each_stretch(int64_t lanes, Visitor visit) const;
  template <class Visitor>
  void for_each_piece(const Strided& operand, int64_t size, Step step, Visitor visit) const;

  const Sweep& sweep_;
  int64_t width_;
  int64_t repeats_;
  int64_t lanes_;
  int64_t rest_ = 0;
};

/// For one instruction of so many repeats that sets no mask.
Cost cost_of_repeats(const chip::VectorFit& fit, double repeats);
Cost cost_of_scalar_loop(int64_t lanes);

}  // namespace tw::model::vector_unit
