// Functions of one or two operands, lane by lane.

#include "chip/timing.h"
#include "model/units/vector_math.h"

namespace tw::model {
namespace {

using namespace vector_unit;
namespace costs = chip::vector_costs;

/// Which bits of a result are undefined.
enum class Taint : uint8_t {
  Lane,     ///< All, if any bit of an operand is.
  Bits,     ///< Those that are in an operand.
  And,      ///< The same, but a defined 0 decides its bit.
  Or,       ///< The same, but a defined 1 decides its bit.
  Shifted,  ///< Those of `a`, moved.
};

struct Row {
  Function function;
  Taint taint;
  chip::VectorFit of_tiles;
  chip::VectorFit with_immediate;
};

/// A function of one operand always has an immediate, as its `b`.
constexpr Row rows[] = {
    {Function::Move, Taint::Bits, {}, costs::move},
    {Function::Abs, Taint::Lane, {}, costs::abs},
    {Function::Relu, Taint::Lane, {}, costs::max_scalar},
    {Function::Exp, Taint::Lane, {}, costs::exp},
    {Function::Log, Taint::Lane, {}, costs::log},
    {Function::Sqrt, Taint::Lane, {}, costs::sqrt},
    {Function::Rsqrt, Taint::Lane, {}, costs::rsqrt},
    {Function::Not, Taint::Bits, {}, costs::bitwise},
    {Function::Add, Taint::Lane, costs::add, costs::add_scalar},
    {Function::Sub, Taint::Lane, costs::add, costs::add_scalar},
    {Function::Mul, Taint::Lane, costs::mul, costs::mul_scalar},
    {Function::Div, Taint::Lane, costs::div, costs::div},
    {Function::Max, Taint::Lane, costs::max, costs::max_scalar},
    {Function::Min, Taint::Lane, costs::max, costs::max_scalar},
    {Function::LeakyRelu, Taint::Lane, costs::mul, costs::mul_scalar},
    {Function::Fmod, Taint::Lane, costs::fmod, costs::fmod},
    {Function::Remainder, Taint::Lane, costs::remainder, costs::remainder},
    {Function::Power, Taint::Lane, costs::power, costs::power},
    {Function::And, Taint::And, costs::bitwise, costs::bitwise},
    {Function::Or, Taint::Or, costs::bitwise, costs::bitwise},
    {Function::Xor, Taint::Bits, costs::bitwise, costs::bitwise},
    {Function::ShiftLeft, Taint::Shifted, costs::bitwise, costs::bitwise},
    {Function::ShiftRight, Taint::Shifted, costs::bitwise, costs::bitwise},
};

static_assert(std::size(rows) == function_count &&
              std::ranges::is_sorted(rows, {}, &Row::function));

const Row& row_of(const VectorOp& op) { return rows[static_cast<size_t>(op.function)]; }

template <class Wide>
void compute_as(Function function, ElementType type, Register& a, const Register& b,
                int64_t lanes) {
  Wide wide_a;
  Wide wide_b;
  // Floats are computed in whole blocks.
  const int64_t padded = whole_units(lanes, 8);
  const int64_t widened = std::min(padded, lanes_per_repeat(type));
  widen(wide_a, a, type, widened);
  widen(wide_b, b, type, widened);
  compute(function, wide_a, wide_b, lanes);
  narrow(a, wide_a, type, lanes);
}

void execute_step(const VectorOp& op, Memory& memory, const Walk& walk, Step step) {
  const int64_t size = size_of(op.type);
  Register a{};
  walk.load_data(a, memory, op.a, size, step);
  if (op.function != Function::Move) {
    Register b{};
    walk.load_data(b, memory, op.b, size, step);
    (is_float(op.type) ? compute_as<WideFloats> : compute_as<WideIntegers>)(op.function, op.type, a,
                                                                            b, step.lanes);
  }
  walk.store(memory.data, op.to, a, size, step);
}

/// Whether a call may write each block as soon as it has read it, and change no result by that.
bool may_go_by_blocks(const Strided& to, const Input& input, const Walk& walk, int64_t call) {
  const auto* from = std::get_if<Strided>(&input);
  if (from == nullptr || from->address.space != to.address.space) return true;
  const auto hull = [&](const Strided& operand) {
    return Region{Step{call}.in(operand),
                  chip::block_bytes,
                  {walk.lanes() / 8, operand.block_pitch},
                  {walk.repeats(), operand.repeat_pitch}}
        .hull();
  };
  const Range written = hull(to);
  const Range read = hull(*from);
  if (!written.overlaps(read)) return true;
  // Side by side, the writes must stay behind the reads, or a whole repeat ahead.
  const int64_t lead = written.begin - read.begin;
  return to.block_pitch == from->block_pitch && to.repeat_pitch == from->repeat_pitch &&
         to.block_pitch > 0 && (lead <= 0 || lead >= 8 * to.block_pitch);
}

/// Whole blocks of f32 are computed where they lie.
void execute_blocks(const VectorOp& op, Memory& memory, const Walk& walk) {
  using Block = std::array<std::byte, chip::block_bytes>;
  Block immediates[2];
  const auto blocks_of = [&](const Input& input, Block& immediate,
                             int64_t call) -> Blocks<const std::byte> {
    if (const auto* strided = std::get_if<Strided>(&input)) {
      return {memory.data.at(Step{call}.in(*strided)), strided->block_pitch, strided->repeat_pitch};
    }
    if (call == 0) fill_lanes(immediate.data(), 8, sizeof(float), std::get<Immediate>(input).bits);
    return {immediate.data(), 0, 0};
  };
  for (int64_t call = 0; call < op.sweep.calls; ++call) {
    FloatLoop loop{{memory.data.at(Step{call}.in(op.to)), op.to.block_pitch, op.to.repeat_pitch},
                   blocks_of(op.a, immediates[0], call),
                   blocks_of(op.b, immediates[1], call),
                   walk.lanes() / 8,
                   walk.repeats()};
    const auto runs_on = [&](const auto& operand) {
      return operand.repeat_pitch == loop.blocks * operand.block_pitch;
    };
    if (runs_on(loop.to) && runs_on(loop.a) && runs_on(loop.b)) {
      loop.blocks *= std::exchange(loop.repeats, 1);
    }
    if (may_go_by_blocks(op.to, op.a, walk, call) && may_go_by_blocks(op.to, op.b, walk, call)) {
      compute(op.function, loop);
    } else {
      for (int64_t repeat = 0; repeat < walk.repeats(); ++repeat) {
        execute_step(op, memory, walk, {call, repeat, walk.lanes()});
      }
    }
    if (walk.rest() > 0) execute_step(op, memory, walk, {call, walk.repeats(), walk.rest()});
  }
}

bool is_one_run(const Strided& operand) { return operand.block_pitch == chip::block_bytes; }

/// A copy or a fill needs no registers if each repeat is one run of bytes.
bool try_to_move_runs(const VectorOp& op, Memory& memory, const Walk& walk) {
  const auto* from = std::get_if<Strided>(&op.a);
  if (walk.has_gaps() || !is_one_run(op.to) || (from != nullptr && !is_one_run(*from)))
    return false;
  const int64_t size = size_of(op.type);
  Register filler{};
  if (from == nullptr) walk.load_data(filler, memory, op.a, size, {.lanes = walk.lanes()});
  walk.for_each_step([&](Step step) {
    std::memmove(memory.data.at(step.in(op.to)),
                 from != nullptr ? memory.data.at(step.in(*from)) : filler.data(),
                 step.lanes * size);
  });
  return true;
}

/// Where `lanes` has an undefined bit, so is all of that lane of `result`.
void taint_lanes(Register& result, const Register& lanes, int64_t size) {
  const auto taint_as = [&]<class T>(T) {
    for (size_t at = 0; at < result.size(); at += sizeof(T)) {
      const T spread = read_as<T>(&lanes[at]) != 0 ? static_cast<T>(all_bits) : 0;
      write_as<T>(&result[at], read_as<T>(&result[at]) | spread);
    }
  };
  switch (size) {
    case 1: return taint_as(uint8_t{});
    case 2: return taint_as(uint16_t{});
    case 4: return taint_as(uint32_t{});
    default: return taint_as(uint64_t{});
  }
}

}  // namespace

void describe(const VectorOp& op, Footprint& footprint) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  const int64_t alignment = op.is_scalar_loop ? size : chip::block_bytes;
  walk.cover(footprint, op.a, size, alignment);
  walk.cover(footprint, op.b, size, alignment);
  walk.cover(footprint.writes, op.to, size, alignment);
}

void execute(const VectorOp& op, Memory& memory) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  if (op.function == Function::Move && try_to_move_runs(op, memory, walk)) return;
  if (op.type == ElementType::F32 && op.function != Function::Move && !walk.has_gaps() &&
      walk.lanes() % 8 == 0) {
    execute_blocks(op, memory, walk);
  } else {
    walk.for_each_step([&](Step step) { execute_step(op, memory, walk, step); });
  }
}

void follow_undefined(const VectorOp& op, Memory& memory) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  const int64_t size = size_of(op.type);
  const Taint taint = row_of(op).taint;
  Register a{};
  Register b{};
  Register a_data{};
  Register b_data{};
  walk.for_each_step([&](Step step) {
    walk.load_undefined(a, memory, op.a, size, step);
    walk.load_undefined(b, memory, op.b, size, step);
    if (taint != Taint::Lane && taint != Taint::Bits) {
      walk.load_data(a_data, memory, op.a, size, step);
      walk.load_data(b_data, memory, op.b, size, step);
    }
    if (taint == Taint::Shifted) {
      compute_as<WideIntegers>(op.function, op.type, a, b_data, step.lanes);
      taint_lanes(a, b, size);
    } else if (taint == Taint::And || taint == Taint::Or) {
      const std::byte flip{taint == Taint::Or ? uint8_t{0xff} : uint8_t{0}};
      for (size_t at = 0; at < a.size(); ++at) {
        const std::byte open = (a[at] | (a_data[at] ^ flip)) & (b[at] | (b_data[at] ^ flip));
        a[at] = (a[at] | b[at]) & open;
      }
    } else {
      for (size_t at = 0; at < a.size(); ++at) a[at] |= b[at];
      if (taint == Taint::Lane) taint_lanes(a, Register(a), size);
    }
    walk.store(memory.undefined, op.to, a, size, step);
  });
}

Cost cost_of(const VectorOp& op, const chip::Chip& chip) {
  const Walk walk(op.sweep, lanes_per_repeat(op.type));
  if (op.is_fused) return {};
  const auto* a = std::get_if<Strided>(&op.a);
  const auto* b = std::get_if<Strided>(&op.b);
  if (op.is_scalar_loop) {
    // It reads and writes each lane, as a kernel's own loop would.
    const chip::Delays delays = chip::delays_of(chip);
    const int64_t accesses = walk.enabled_lanes() * (a != nullptr && b != nullptr ? 3 : 2);
    return {costs::scalar_round_trip +
            (static_cast<double>(accesses) * (delays.issue + delays.element))};
  }
  if (a == nullptr || b == nullptr) return walk.cost(row_of(op).with_immediate);
  chip::VectorFit fit = row_of(op).of_tiles;
  if (b->address.offset - a->address.offset == repeat_bytes && a->repeat_pitch == b->repeat_pitch &&
      a->call_pitch == b->call_pitch && a->address.space == b->address.space) {
    fit.per_repeat -= costs::saved_by_neighbours;
  }
  return walk.cost(fit);
}

}  // namespace tw::model
