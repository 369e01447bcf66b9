// Addresses, the operands of one instruction, and what buffers hold.
//
// A write through one buffer damages each other planned buffer that holds something in those bytes.
// That is a fault only if the damage is read before it is written over, so this needs no notion of
// lifetimes.

#include "ascend/check/placement.h"
#include "ascend/check/walker.h"
#include "ir/pto/ops.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

/// Whether its result is undefined wherever one input is.
bool spreads_undefined(const Step& step) {
  using enum chip::Form;
  using enum chip::Opcode;
  const chip::Instruction* row = pto::instruction_of(step.op);
  return row != nullptr && step.pipe == Pipe::V &&
         llvm::is_contained(
             {Unary, Binary, WithScalar, Ternary, ScalarBetween, Convert, Copy, Transpose,
              RowExpand, WithRowValues, ColExpand, WithColValues, RowReduce, ColReduce},
             row->form) &&
         !llvm::is_contained({TAnd, TOr, TAndS, TOrS, TShl, TShr, TShlS, TShrS, TXor, TXorS},
                             row->opcode);
}

}  // namespace

void Walker::allocate(const Step& step, Path& path) {
  const Buffer& buffer = program_.buffers[step.owner];
  if (!buffer.escapes) {
    path.contents.erase(step.owner);
    std::erase_if(path.damage, [&](const Path::Damage& each) { return each.victim == step.owner; });
  }

  const Poly address = evaluate_(step.values[0], path.bindings);
  if (address.is_constant()) {
    if (std::optional<Fault> fault = misplacement(step, buffer, address.constant, chip_)) {
      fault->ends_path = fault->key.kind == Finding::Kind::Capacity;
      report(std::move(*fault), path);
    }
    return;
  }
  if (trial_ != nullptr) return;
  Facts facts = path.facts;
  for (const Poly& guard : path.guards) solver_.assume(facts, guard);
  const auto doubt = [&](Finding::Kind kind, std::string_view what) {
    const Finding finding{kind, location_of(step.op), cat(name_of(buffer.value), " ", what)};
    report({{kind, step.op}, finding, "its address depends on run-time values"}, path);
  };
  if (!solver_.implies(facts, address) ||
      !solver_.implies(facts, capacity_of(buffer.memory, chip_) - buffer.bytes - address)) {
    doubt(Finding::Kind::Capacity, cat("lies inside ", to_string(buffer.memory)));
  }
  if (terms_.remainder(address, alignment_in(buffer.memory)) != 0) {
    doubt(Finding::Kind::Alignment, "is aligned");
  }
}

void Walker::require(const Step& step, Path& path) {
  if (evaluate_(step.values[0], path.bindings) != 0) return;
  report(outside_tile(step), path);
  path.has_ended = trial_ != nullptr;
}

/// A trial ends where its input turns out to be none that the kernel is meant for.
void Walker::check_window(const Access& window, Path& path) {
  if (window.memory < first_tensor_memory) return;
  if (const std::optional<size_t> axis = Geometry::axis_outside_view(window)) {
    Poly bytes = window.operand->spec.element_bytes();
    for (size_t each = 0; each < window.rank(); ++each)
      bytes = terms_.product(bytes, window.axis(each, Size));
    if (bytes == window.sure.length) report(outside_view(window, *axis), path);
    path.has_ended |= trial_ != nullptr;
  }
  if (trial_ == nullptr) return;
  const auto is_input = [&](size_t axis) {
    const ExprId stride = window.operand->parts[FirstAxis + (axis * AxisParts) + Stride];
    return program_.exprs[stride].op != Expr::Op::Constant;
  };
  path.has_ended |= window.hull.begin < 0 && window.is_constant();
  path.has_ended |= window.use() != Use::Read && !window.hull.empty() &&
                    llvm::any_of(llvm::seq(window.rank()), is_input) &&
                    !geometry_.has_distinct_elements(window, {});
}

std::optional<int64_t> Walker::owner_of(const Access& tile, const Path& path) {
  const Poly& owner = evaluate_(tile.operand->parts[Owner], path.bindings);
  return owner.is_constant() ? std::optional(owner.constant) : std::nullopt;
}

void Walker::check_operands(llvm::ArrayRef<Access> accesses, Path& path) {
  for (const Access& access : accesses) {
    if (access.is_global()) continue;
    const Poly& home = evaluate_(access.operand->parts[Home], path.bindings);
    // A misplaced buffer has been reported where it is allocated.
    const Poly rest = terms_.remainder(access.place[0] - home, chip::block_bytes);
    if (access.operand->needs_alignment && rest != 0 &&
        (trial_ == nullptr || !access.sure_bytes().empty())) {
      report(misaligned(access), path);
    }
    if (access.use() != Use::Write) continue;
    for (const Access& other : accesses) {
      const bool is_judged =
          access.operand->is_scratch ? !other.operand->is_scratch : other.use() == Use::Read;
      if (!is_judged || other.memory != access.memory || !other.hull.overlaps(access.hull))
        continue;
      const Sharing rule = judge_overlap(access, other);
      if (rule == Sharing::Freely || !geometry_.may_share(access, other, path.facts)) continue;
      if (geometry_.are_apart_in_one_row(access, other, path.bindings, path.facts)) continue;
      const std::optional<Span> bytes = Geometry::surely_shared(access, other);
      if (trial_ != nullptr && !bytes) continue;
      Fault fault = forbidden_overlap(access, other, bytes, rule);
      const auto [first, second] = std::pair(owner_of(access, path), owner_of(other, path));
      fault.blames_planner =
          first >= 0 && second >= 0 && first != second &&
          (program_.buffers[*first].is_planned || program_.buffers[*second].is_planned);
      report(std::move(fault), path);
    }
  }
}

void Walker::follow_contents(int32_t id, Path& path) {
  const Access& access = *accesses_[id];
  const std::optional<int64_t> named = owner_of(access, path);
  if (!named) return;
  const int64_t owner = *named;
  const auto concerns = [&](const Path::Damage& damage) {
    return (damage.victim == owner || damage.victim == hidden_scratch) &&
           accesses_[damage.by]->memory == access.memory;
  };
  // A trial claims only what is sure.
  const Runs sure = access.sure_bytes();
  const Span bytes =
      trial_ != nullptr
          ? Span{sure.begin, sure.is_dense() ? sure.hull().end : sure.begin + sure.length}
          : access.hull;
  if (access.use() == Use::Read) {
    for (const Path::Damage& damage : path.damage) {
      if (!concerns(damage) || !damage.bytes.overlaps(bytes)) continue;
      report(overwritten(access, *accesses_[damage.by], damage.bytes.common(bytes)), path);
    }
    return;
  }

  const Operand& tile = *access.operand;
  const bool fills_buffer =
      owner >= 0 && tile.value == program_.buffers[owner].value &&
      evaluate_(tile.sure.rows, path.bindings) == evaluate_(tile.parts[Rows], path.bindings) &&
      evaluate_(tile.sure.cols, path.bindings) == evaluate_(tile.parts[Cols], path.bindings);
  for (const Path::Damage& damage : std::exchange(path.damage, {})) {
    const bool is_own = damage.victim == owner && owner != hidden_scratch;
    if (!concerns(damage) || (!is_own && !damage.bytes.overlaps(access.hull))) {
      path.damage.insert(damage);
    } else if (trial_ == nullptr && !(is_own && fills_buffer)) {
      const Span mended = sure.is_dense() ? sure.hull() : Span{};
      for (const Span part : {Span{INT64_MIN, mended.begin}, Span{mended.end, INT64_MAX}}) {
        if (damage.bytes.overlaps(part))
          path.damage.insert({damage.victim, damage.bytes.common(part), damage.by});
      }
    }
  }
  if (bytes.empty()) return;
  if (owner == hidden_scratch) {
    path.damage.insert({hidden_scratch, bytes, id});
    return;
  }
  for (const auto& [other, held] : path.contents) {
    const bool is_hit = other != owner && held.overlaps(bytes) &&
                        program_.buffers[other].memory == tile.spec.memory;
    if (is_hit) path.damage.insert({other, held.common(bytes), id});
  }
  if (program_.buffers[owner].is_planned && !tile.is_scratch) {
    path.contents[owner] = path.contents[owner].covering(bytes);
  }
}

/// Knows only which bytes no path can have defined.
void Walker::follow_undefined(llvm::ArrayRef<Access> accesses) {
  const Access* origin = nullptr;
  for (const Access& access : accesses) {
    if (access.is_global() || access.use() != Use::Read || access.sure_bytes().empty()) continue;
    const std::set<Span>& defined = defined_[access.memory];
    spend(*access.step, std::ssize(defined) / 256);
    if (llvm::any_of(defined, [&](Span bytes) { return bytes.overlaps(access.hull); })) continue;
    const auto earlier = origins_.find({access.memory, access.hull.begin});
    origin = earlier != origins_.end() ? &earlier->second : &access;
  }
  for (const Access& access : accesses) {
    if (access.use() == Use::Read || access.operand->is_scratch) continue;
    if (access.is_global()) {
      spend(*access.step, std::ssize(undefined_stores_) / 64);
      std::erase_if(undefined_stores_, [&](const auto& each) {
        return each.first.memory != access.memory ? access.memory < first_tensor_memory
                                                  : each.first.hull.overlaps(access.hull);
      });
      const bool is_sure = guesses_ == 0 && access.memory >= first_tensor_memory &&
                           access.is_constant() && !access.sure.empty();
      if (origin != nullptr && is_sure && accesses.size() == 2)
        undefined_stores_.emplace_back(access, *origin);
    } else if (origin != nullptr && spreads_undefined(*access.step)) {
      origins_.insert_or_assign({access.memory, access.hull.begin}, Access(*origin));
    } else {
      defined_[access.memory].insert(access.hull);
    }
  }
}

void Walker::work(const Step& step, Path& path) {
  llvm::SmallVector<Access, 4> accesses;
  for (const Operand& operand : step.operands) {
    Access access = geometry_.access_of(step, operand, path.bindings);
    if (operand.is_global) check_window(access, path);
    const int64_t tensor = access.memory - first_tensor_memory;
    const bool can_race =
        !operand.is_global || (tensor >= 0 ? program_.is_written[tensor] : tensor == any_tensor);
    if (access.hull.empty() || !can_race) continue;
    if (!access.is_constant()) {
      llvm::copy_if(path.guards, std::back_inserter(access.guards),
                    std::not_fn(&Poly::is_constant));
    }
    access.trips = trips_;
    accesses.push_back(std::move(access));
  }
  if (path.has_ended) return;
  spend(step, std::ssize(accesses));
  check_operands(accesses, path);
  if (trial_ != nullptr && program_.cross_core == nullptr) follow_undefined(accesses);

  // A proof takes a result to be as short as it can be, and a trial as long.
  Span result;
  int64_t bytes = 0;
  for (const Access& access : accesses) {
    if (access.use() != Use::Write || access.operand->is_scratch || access.is_global()) continue;
    const Runs& runs = trial_ != nullptr ? access.possible : access.sure;
    result = result.covering(access.hull);
    bytes += runs.length * runs.count;
  }
  if (step.pipe == Pipe::M) {
    const Interval sums = terms_.range(evaluate_(step.values[0], path.bindings));
    bytes = trial_ != nullptr ? sums.high : sums.low;
  }
  if (bytes < chip::same_pipe_rule(chip_.family(), step.pipe).long_bytes) result = {};

  Command command{&step};
  for (Access& access : accesses) {
    access.long_result = result;
    command.accesses.push_back(number(std::move(access)));
  }
  drop_dead(path, step.position);
  for (const Use use : {Use::Read, Use::Write}) {
    for (const int32_t id : command.accesses) {
      if (!accesses_[id]->is_global() && accesses_[id]->use() == use) follow_contents(id, path);
    }
  }
  issue(std::move(command), path);
}

}  // namespace tw::ascend::checking
