#include "native/asc/call.h"

#include <cstring>
#include <utility>

#include "chip/rules.h"

namespace tw::compat::asc {
namespace {

using chip::TypeSet;
using enum ElementType;
using model::Complaint;

#define TW_TYPES(name, ...) constexpr TypeSet name{__VA_ARGS__};
#include "tw/asc/calls.def"

struct Row {
  const char* name;
  /// In the order of `Family`.
  TypeSet types[3];
};

constexpr Row rows[] = {
#define TW_CALL(name, ...) {#name, {__VA_ARGS__}},
#include "tw/asc/calls.def"
};

TypeSet types_of(Name name, Family family) {
  return rows[static_cast<size_t>(name)].types[static_cast<size_t>(family)];
}

std::array<uint64_t, 2> lowest_bits(uint64_t count) {
  const auto word = [](uint64_t bits) {
    return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
  };
  return {word(count), count > 64 ? word(count - 64) : 0};
}

}  // namespace

const char* name_of(Name name) { return rows[static_cast<size_t>(name)].name; }

std::string type_text(const Operand& operand) {
  return operand.bits == 4 ? "i4" : std::string(to_string(operand.type));
}

std::pair<Pipe, Pipe> pipes_of(HardEvent event) {
  // NOLINTBEGIN(readability-identifier-naming): as `HardEvent` spells them
  constexpr Pipe S = Pipe::S, V = Pipe::V, M = Pipe::M, MTE1 = Pipe::Mte1, MTE2 = Pipe::Mte2,
                 MTE3 = Pipe::Mte3, FIX = Pipe::Fix;
  // NOLINTEND(readability-identifier-naming)
#define TW_PAIR(from, to) {from, to},
  static constexpr std::pair<Pipe, Pipe> pairs[] = {TW_HARD_EVENTS(TW_PAIR)};
  if (event >= HardEvent::MAX) unsupported("a flag between those two pipes", Where::unknown());
  return pairs[static_cast<size_t>(event)];
}

model::Rounding rounding_of(AscendC::RoundMode mode) {
  using enum model::Rounding;
  constexpr model::Rounding roundings[] = {NearestEven, NearestEven, Floor, Ceil,
                                           NearestAway, Trunc,       Odd};
  return roundings[static_cast<size_t>(mode) % std::size(roundings)];
}

void set_mask_prefix(int64_t lanes) {
  native::Registers& registers = native::registers();
  const auto count = static_cast<uint64_t>(std::max<int64_t>(lanes, 0));
  registers.mask = registers.counts_lanes ? std::array{count, uint64_t{0}} : lowest_bits(count);
}

void require(At at, ElementType type) {
  run(at, [&](Call& call) { call.require_type(type); });
}

int64_t repeats_of(const Sweep& sweep, int64_t width) {
  return sweep.mask == Sweep::Mask::Count ? units_for(sweep.lanes, width) : sweep.repeats;
}

int64_t span_of(const Sweep& sweep, int64_t width) {
  return sweep.mask == Sweep::Mask::Count ? sweep.lanes : sweep.repeats * width;
}

Call::Call(model::Core& core, const model::Site& site, Name name)
    : core(core),
      site(site),
      name(name),
      family(core.chip().family()),
      sync(native::state<ImpliedSync>()) {
  if (types_of(name, family).empty())
    chip_lacks("", "do without it, or build for a chip that has it");
}

Space space_of(TPosition position, Family family) {
  const bool is_310p = family == Family::Ascend310P;
  switch (position) {
    case TPosition::GM: return Space::Global;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::SPM:
    case TPosition::TSCM: return Space::L1;
    case TPosition::A2: return Space::L0A;
    case TPosition::B2: return Space::L0B;
    case TPosition::C1: return is_310p ? Space::Ub : Space::L1;
    case TPosition::C2: return is_310p ? Space::L0C : Space::Bias;
    case TPosition::CO1: return Space::L0C;
    case TPosition::CO2: return is_310p ? Space::Ub : Space::Global;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL: return Space::Scaling;
    default: return Space::Ub;
  }
}

Address Call::address_of(const Operand& operand, const char* role) {
  if (operand.kind == Operand::Kind::Global) {
    return native::global_address(reinterpret_cast<const void*>(operand.address));
  }
  const Space space = space_of(operand);
  if (operand.kind != Operand::Kind::Local || space == Space::Global) {
    core.fail(Kind::OutOfBounds, site,
              {cat(site.name, ": ", role, " has been given no memory"),
               "call SetGlobalBuffer on a global tensor; get a local one from AllocTensor, DeQue "
               "or Get"});
  }
  if (bound_count_ < bounds_.size())
    bounds_[bound_count_++] = {role, whole_units(operand.end, block_bytes)};
  return {space, 0, operand.address, role};
}

Address Call::address_in(Space space, const Operand& operand, const char* role) {
  const Address address = address_of(operand, role);
  if (address.space != space) {
    chip_lacks(cat("whose ", role, " is in ", to_string(address.space)),
               cat("put it in ", to_string(space)));
  }
  return address;
}

Strided Call::strided(const Operand& operand, const char* role, int64_t lanes) {
  require_range("block stride", operand.block_stride, 0, 65535);
  require_range("repeat stride", operand.repeat_stride, -1, 65535);
  return {.address = address_in(Space::Ub, operand, role),
          .repeat_pitch = operand.repeat_stride < 0 ? lanes * operand.bits / 8
                                                    : operand.repeat_stride * block_bytes,
          .block_pitch = operand.block_stride * block_bytes};
}

model::Input Call::input(const Operand& operand, const char* role, int64_t lanes) {
  if (operand.kind != Operand::Kind::Scalar) return strided(operand, role, lanes);
  return model::Immediate{static_cast<uint64_t>(operand.address)};
}

Sweep Call::sweep_of(const Lanes& lanes, int64_t width) {
  native::Registers& registers = native::registers();
  switch (lanes.form) {
    case Lanes::Form::Count:
      registers.counts_lanes = false;
      registers.mask = lowest_bits(128);
      return Sweep::count(static_cast<int64_t>(lanes.low));
    case Lanes::Form::Prefix:
      if (!registers.counts_lanes && std::cmp_greater(lanes.low, width)) {
        core.warn(Kind::OutOfBounds, site, [&] {
          return Complaint{cat(site.name, ": the mask is ", lanes.low, ", but a repeat has only ",
                               width, " lanes"),
                           "use more repeats, or the count form"};
        });
      }
      set_mask_prefix(static_cast<int64_t>(lanes.low));
      break;
    case Lanes::Form::Bitmap: registers.mask = {lanes.low, lanes.high}; break;
    case Lanes::Form::Register: break;
  }
  if (registers.counts_lanes) return Sweep::count(static_cast<uint32_t>(registers.mask[0]));
  const std::array<uint64_t, 2> all = lowest_bits(width);
  const std::array<uint64_t, 2> bits{registers.mask[0] & all[0], registers.mask[1] & all[1]};
  const int enabled = std::popcount(bits[0]) + std::popcount(bits[1]);
  const int64_t repeats = std::max<int64_t>(lanes.repeats, 0);
  return bits == lowest_bits(enabled) ? Sweep::prefix(enabled, repeats)
                                      : Sweep::of_bits(bits, repeats);
}

bool Call::skips(CoreKind owner) const {
  return core.block_shape().vector_cores > 0 && core.kind() != owner;
}

bool Call::skips(Space space) const {
  return space != Space::Global && skips(space == Space::Ub ? CoreKind::Vector : CoreKind::Cube);
}

bool Call::skips(Pipe pipe) const {
  return (!chip::cube_core_has(pipe) && skips(CoreKind::Vector)) ||
         (!chip::vector_core_has(pipe) && skips(CoreKind::Cube));
}

void Call::require_type(ElementType type) {
  const TypeSet types = types_of(name, family);
  if (types.contains(type)) return;
  chip_lacks(type == Mask ? "of that type" : cat("of ", to_string(type)),
             cat("it takes ", types.text()));
}

void Call::chip_lacks(std::string_view what, std::string_view fix) {
  core.fail(Kind::Unsupported, site,
            {cat(core.chip().name, " has no ", site.name, what.empty() ? "" : " ", what),
             std::string(fix)});
}

void Call::model_lacks(std::string_view what, std::string_view fix) {
  core.fail(Kind::Unsupported, site,
            {cat("Tilewright lacks ", site.name, " ", what), std::string(fix)});
}

void Call::require_range(std::string_view parameter, int64_t value, int64_t lowest,
                         int64_t highest) {
  if (value >= lowest && value <= highest) return;
  chip_lacks(cat("whose ", parameter, " is ", value),
             cat("keep it from ", std::max<int64_t>(lowest, 0), " to ", highest));
}

void Call::issue(const Operation& operation) {
  auto& footprint = native::state<model::Footprint>();
  footprint.clear();
  for (const Operation::Part& part : operation.parts) {
    std::visit([&](const auto& each) { describe(each, footprint); }, part.instruction);
  }
  precede(operation.pipe, footprint, /*is_seen=*/true);
  core.issue(operation);
}

void Call::issue(Pipe pipe, const model::Instruction& instruction) {
  Operation& single = operation(pipe);
  single.add(instruction);
  issue(single);
}

void Call::precede_element(const model::Region& region, bool writes, bool is_seen) {
  auto& footprint = native::state<model::Footprint>();
  footprint.clear();
  (writes ? footprint.writes : footprint.reads).push_back({region});
  precede(Pipe::S, footprint, is_seen);
}

void Call::precede(Pipe pipe, const model::Footprint& footprint, bool is_seen) {
  for (const model::Access& access : footprint.writes) check_bounds(access.region, " writes ");
  for (const model::Access& access : footprint.reads) check_bounds(access.region, " reads ");
  if (is_seen && core.kind() != CoreKind::Cube && native::auto_sync())
    sync.precede(core, site, pipe, footprint);
}

/// The chip goes on into whatever lies next, and so does the model.
void Call::check_bounds(const model::Region& region, const char* verb) {
  const auto known = std::span(bounds_).first(bound_count_);
  const auto bound = std::ranges::find(known, region.start.name, &Bound::role);
  const model::Range hull = region.hull();
  if (bound == known.end() || hull.end <= bound->end) return;
  const auto complain = [&] {
    return Complaint{
        cat(site.name, verb, "bytes ", hull.begin, " to ", hull.end - 1, " of ",
            to_string(region.start.space), ", ", count_text(hull.end - bound->end, "byte"),
            " past the end of ", bound->role),
        "check the count and the strides, or give the tensor more memory"};
  };
  // The cube works on whole fractals, and kernels often declare only the elements that they use.
  if (region.start.space >= Space::L0A && region.start.space <= Space::L0C) {
    core.warn(Kind::OutOfBounds, site, complain);
  } else {
    core.report(Kind::OutOfBounds, site, complain);
  }
}

uint64_t Call::foresee(const Address& address, int64_t bytes) {
  if (!core.has_caught_up(Pipe::V)) order(Pipe::V, Pipe::S);
  uint64_t bits = 0;
  if (const std::byte* data = core.peek(address, bytes)) std::memcpy(&bits, data, bytes);
  return bits;
}

}  // namespace tw::compat::asc
