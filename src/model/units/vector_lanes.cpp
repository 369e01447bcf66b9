#include "model/units/vector_lanes.h"

namespace tw::model::vector_unit {
namespace {

using chip::block_bytes;
namespace costs = chip::vector_costs;

/// Adds a run that is repeated at three levels, in as few regions as can hold it.
void add(std::vector<Access>& accesses, Address start, int64_t run, std::array<Repeat, 3> levels,
         int64_t alignment) {
  if (run <= 0) return;
  size_t used = 0;
  for (const Repeat level : levels) {
    if (level.count <= 0) return;
    if (level.count == 1 || level.pitch == 0) continue;
    if (level.pitch <= run) {
      run += (level.count - 1) * level.pitch;
    } else {
      levels[used++] = level;
    }
  }
  std::fill(levels.begin() + used, levels.end(), Repeat{});
  for (int64_t i = 0; i < levels[2].count; ++i) {
    const Region region{start + (i * levels[2].pitch), run, levels[0], levels[1]};
    accesses.push_back({used == 0 ? region : region.simplified(), alignment});
  }
}

}  // namespace

void fill_lanes(std::byte* lanes, int64_t count, int64_t lane_bytes, uint64_t bits) {
  std::array<std::byte, sizeof bits> word{};
  for (size_t at = 0; at < word.size(); at += lane_bytes) write_lane(&word[at], lane_bytes, bits);
  const int64_t bytes = count * lane_bytes;
  const int64_t whole = bytes / 8 * 8;
  for (int64_t at = 0; at < whole; at += 8) write_as(lanes + at, word);
  if (whole < bytes) std::memcpy(lanes + whole, word.data(), bytes - whole);
}

Walk::Walk(const Sweep& sweep, int64_t width)
    : sweep_(sweep), width_(width), repeats_(sweep.repeats), lanes_(width) {
  switch (sweep.mask) {
    case Sweep::Mask::Prefix: lanes_ = std::min(sweep.lanes, width); break;
    case Sweep::Mask::Bitmap:
      while (lanes_ > 0 && !is_enabled(lanes_ - 1)) --lanes_;
      break;
    case Sweep::Mask::Count:
      repeats_ = sweep.lanes / width;
      rest_ = sweep.lanes % width;
      break;
  }
  if (lanes_ <= 0) repeats_ = 0;
}

/// Visits each range of enabled lanes below `lanes`.
template <class Visitor>
void Walk::for_each_stretch(int64_t lanes, Visitor visit) const {
  for (int64_t begin = 0; begin < lanes; ++begin) {
    int64_t end = has_gaps() ? begin : lanes;
    while (end < lanes && is_enabled(end)) ++end;
    if (end > begin) visit(begin, end);
    begin = end;
  }
}

/// Visits each run of enabled bytes: its address, its place in a register and its length.
template <class Visitor>
void Walk::for_each_piece(const Strided& operand, int64_t size, Step step, Visitor visit) const {
  const Address base = step.in(operand);
  for_each_stretch(step.lanes, [&](int64_t first, int64_t last) {
    const int64_t end = last * size;
    for (int64_t at = first * size; at < end;) {
      const int64_t block = at / block_bytes;
      const int64_t next =
          operand.block_pitch == block_bytes ? end : std::min(end, (block + 1) * block_bytes);
      visit(base + ((block * operand.block_pitch) + (at % block_bytes)), at, next - at);
      at = next;
    }
  });
}

void Walk::load(Register& to, const Plane& plane, const Strided& from, int64_t size,
                Step step) const {
  for_each_piece(from, size, step, [&](const Address& address, int64_t at, int64_t bytes) {
    std::memcpy(&to[at], plane.at(address), bytes);
  });
}

void Walk::store(const Plane& plane, const Strided& to, const Register& from, int64_t size,
                 Step step) const {
  for_each_piece(to, size, step, [&](const Address& address, int64_t at, int64_t bytes) {
    std::memcpy(plane.at(address), &from[at], bytes);
  });
}

void Walk::load_data(Register& to, const Memory& memory, const Input& from, int64_t size,
                     Step step) const {
  if (const auto* strided = std::get_if<Strided>(&from)) {
    load(to, memory.data, *strided, size, step);
  } else {
    fill_lanes(to.data(), step.lanes, size, std::get<Immediate>(from).bits);
  }
}

void Walk::load_undefined(Register& to, const Memory& memory, const Input& from, int64_t size,
                          Step step) const {
  if (const auto* strided = std::get_if<Strided>(&from)) {
    load(to, memory.undefined, *strided, size, step);
  } else {
    fill_lanes(to.data(), step.lanes, size, std::get<Immediate>(from).undefined ? all_bits : 0);
  }
}

void Walk::cover(std::vector<Access>& accesses, const Strided& operand, int64_t size,
                 int64_t alignment) const {
  const auto cover_repeats = [&](Step first, int64_t count) {
    const Repeat repeats{count, operand.repeat_pitch};
    const Repeat calls{sweep_.calls, operand.call_pitch};
    const int64_t bytes = first.lanes * size;
    if (!has_gaps() && bytes % block_bytes == 0) {
      const Repeat blocks{bytes / block_bytes, operand.block_pitch};
      add(accesses, first.in(operand), block_bytes, {blocks, repeats, calls}, alignment);
      return;
    }
    for_each_piece(operand, size, first, [&](const Address& address, int64_t at, int64_t run) {
      add(accesses, address, run, {Repeat{}, repeats, calls}, at % alignment == 0 ? alignment : 1);
    });
  };
  if (rest_ > 0 && operand.block_pitch == block_bytes && operand.repeat_pitch == width_ * size) {
    add(accesses, operand.address, sweep_.lanes * size, {Repeat{sweep_.calls, operand.call_pitch}},
        alignment);
    return;
  }
  cover_repeats({0, 0, lanes_}, repeats_);
  if (rest_ > 0) cover_repeats({0, repeats_, rest_}, 1);
}

void Walk::cover(Footprint& footprint, const Input& input, int64_t size, int64_t alignment) const {
  if (const auto* strided = std::get_if<Strided>(&input)) {
    cover(footprint.reads, *strided, size, alignment);
  } else if (const Origin undefined = std::get<Immediate>(input).undefined) {
    footprint.undefined_scalar = undefined;
  }
}

void Walk::cover_packed(std::vector<Access>& accesses, const Strided& operand, int64_t lanes,
                        int64_t bytes, int64_t alignment) const {
  const Repeat calls{sweep_.calls, operand.call_pitch};
  add(accesses, operand.address, units_for(lanes_, lanes) * bytes,
      {Repeat{repeats_, operand.repeat_pitch}, calls}, alignment);
  add(accesses, Step{0, repeats_}.in(operand), units_for(rest_, lanes) * bytes, {calls},
      repeats_ == 0 ? alignment : 1);
}

Cost Walk::cost(const chip::VectorFit& fit) const {
  const int64_t passes = fit.is_bound_by_lanes ? units_for(width_, repeat_bytes / 4) : 1;
  const int64_t repeats = sweep_.calls * (repeats_ + (rest_ > 0 ? 1 : 0));
  Cost cost = cost_of_repeats(fit, static_cast<double>(repeats * passes));
  if (sweep_.is_chained) {
    cost.busy += static_cast<double>(sweep_.calls - 1) * cost.tail;
    cost.head = 0;
  } else if (sweep_.mask != Sweep::Mask::Prefix || lanes_ < width_) {
    cost.head += costs::set_mask;
  }
  return cost;
}

Cost cost_of_repeats(const chip::VectorFit& fit, double repeats) {
  return {fit.per_repeat * repeats, costs::dispatch, fit.fixed - costs::dispatch};
}

Cost cost_of_scalar_loop(int64_t lanes) {
  return {costs::scalar_round_trip + (costs::scalar_lane * static_cast<double>(lanes))};
}

}  // namespace tw::model::vector_unit
