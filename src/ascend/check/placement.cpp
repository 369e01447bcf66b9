#include "ascend/check/placement.h"

#include "ir/pto/ops.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

using Kind = Finding::Kind;

void find_misplaced(const Program& program, const Block& block, const chip::Chip& chip,
                    std::vector<Fault>& faults) {
  for (const Step& step : block) {
    find_misplaced(program, step.first, chip, faults);
    find_misplaced(program, step.second, chip, faults);
    if (step.kind != Step::Kind::Allocate) continue;
    const Expr& address = program.exprs[step.values[0]];
    if (address.op != Expr::Op::Constant) continue;
    std::optional<Fault> fault =
        misplacement(step, program.buffers[step.owner], address.value, chip);
    if (fault) faults.push_back(std::move(*fault));
  }
}

bool reduces(const Step& step) {
  using enum chip::Form;
  return llvm::is_contained({RowReduce, RowArgReduce, ColReduce},
                            pto::instruction_of(step.op)->form);
}

/// The distance between rows, as the instruction sees them.
int64_t row_pitch(const Access& tile) {
  return tile.operand->spec.is_row_major() ? tile.possible.pitch
                                           : tile.operand->spec.element_bytes();
}

}  // namespace

std::optional<Fault> misplacement(const Step& step, const Buffer& buffer, int64_t address,
                                  const chip::Chip& chip) {
  const auto fault = [&](Kind kind, std::string message, std::string fix) {
    return Fault{.key = {kind, step.op},
                 .finding = {kind, location_of(step.op), std::move(message), {}, std::move(fix)},
                 .blames_planner = buffer.is_planned};
  };
  const int64_t capacity = capacity_of(buffer.memory, chip);
  if (address < 0 || address > capacity - buffer.bytes) {
    const uint64_t excess = static_cast<uint64_t>(address) + buffer.bytes - capacity;
    return fault(
        Kind::Capacity,
        cat(name_of(buffer.value), ", of ", buffer.bytes, " bytes at address ", address, ", ",
            address < 0 ? "starts before the start" : cat("ends ", excess, " bytes past the end"),
            " of ", to_string(buffer.memory), ", which holds ", capacity),
        buffer.bytes > capacity ? "use a smaller tile"
                                : cat("give it an address from 0 to ", capacity - buffer.bytes));
  }
  const int64_t alignment = alignment_in(buffer.memory);
  if (address % alignment == 0 || llvm::isa<pto::ReserveBufferOp>(step.op)) return std::nullopt;
  const int64_t below = address - (address % alignment);
  return fault(
      Kind::Alignment,
      cat(name_of(buffer.value), " is at ", address, " in ", to_string(buffer.memory),
          ", which is not ", alignment, "-byte aligned"),
      cat("use a multiple of ", alignment, ", such as ", below, " or ", below + alignment));
}

std::vector<Fault> find_misplaced(const Program& program, const chip::Chip& chip) {
  std::vector<Fault> faults;
  find_misplaced(program, program.body, chip, faults);
  return faults;
}

Sharing judge_overlap(const Access& written, const Access& other) {
  const bool has_same_start =
      written.place[0] + written.possible.begin == other.place[0] + other.possible.begin;
  if (written.operand->is_scratch) {
    if (!has_same_start || !reduces(*written.step)) return Sharing::Never;
    return other.use() == Use::Write ? Sharing::Freely : Sharing::Disputed;
  }
  const Sharing rule = other.operand->sharing;
  if (!has_same_start) return rule;
  const pto::TileSpec& to = written.operand->spec;
  const pto::TileSpec& from = other.operand->spec;
  const bool is_one_line = written.possible.count == 1;
  bool is_allowed = rule == Sharing::SameAddress;
  if (rule == Sharing::SameAddressIfOneRow) is_allowed = is_one_line;
  if (rule == Sharing::SameLanes) {
    const bool is_one_row =
        to.is_row_major() ? is_one_line : written.possible.length == to.element_bytes();
    is_allowed =
        to.element_bytes() == from.element_bytes() && to.box_order == from.box_order &&
        (to.order == from.order ? is_one_line || written.possible.pitch == other.possible.pitch
                                : is_one_row);
  }
  if (rule == Sharing::StaysBehind) {
    is_allowed = reduces(*written.step) && !to.is_row_major()
                     ? row_pitch(written) <= row_pitch(other)
                     : written.possible.length <= other.possible.length &&
                           (is_one_line || written.possible.pitch <= other.possible.pitch);
  }
  return is_allowed ? Sharing::Freely : rule;
}

}  // namespace tw::ascend::checking
