// A flag belongs to one buffer, so a loop that picks its buffer at run time is rewritten until each
// instruction names one.
//
//   before:  for i { t = buffers[i % 2]; load t; use t }
//   after:   for i step 2 { load t0; use t0;  if (i + 1 < n) { load t1; use t1 } }
//
// A loop is unrolled like this if its choices repeat from a known start. Where they go on from an
// outer loop, or from a value that is not known, the rest of the block is split instead:
//
//   after:   for i { if (slot == 0) { load t0; use t0 } else { load t1; use t1 } }
//
// That also joins several branches on one condition into one. When the code has grown enough, a
// tile that is still picked at run time stands for all that it could be.

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

#include "ascend/sync/specialize.h"
#include "ascend/sync/steps.h"
#include "chip/memories.h"
#include "ir/pto/open_ended.h"

namespace tw::ascend::sync {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
using mlir::Operation;
using mlir::Value;

constexpr int max_period = 6;
constexpr int max_rounds = 8;
constexpr size_t max_split_candidates = 24;
/// A rewrite is worth it from this weight of choices on.
constexpr int enough = 2;

bool is_tile(mlir::Type type) { return llvm::isa<pto::TileBufType>(type); }

int64_t size_of(Code code) {
  int64_t size = 0;
  for (Operation& op : code) op.walk([&](Operation*) { ++size; });
  return size;
}

/// A tile is a value, so a copy of it does not follow a change of its valid shape or its address.
bool can_be_copied(Operation* loop) {
  bool changes_tiles = false;
  bool copies_tiles = false;
  bool is_unique = false;
  loop->walk([&](Operation* op) {
    changes_tiles = changes_tiles || llvm::isa<pto::SetValidShapeOp, pto::TAssignOp>(op);
    copies_tiles = copies_tiles || (!llvm::isa<pto::PtoDialect>(op->getDialect()) &&
                                    llvm::any_of(op->getResultTypes(), is_tile));
    is_unique =
        is_unique ||
        llvm::isa<pto::ReserveBufferOp, pto::AicInitializePipeOp, pto::AivInitializePipeOp>(op) ||
        llvm::any_of(op->getRegions(),
                     [](auto& region) { return llvm::hasNItemsOrMore(region, 2); });
  });
  return !is_unique && !(changes_tiles && copies_tiles);
}

/// A value that decides which bytes or which flag an operation uses, or whether it runs.
struct Choice {
  enum class Kind : uint8_t {
    Address,
    /// The condition of a branch whose arms work on different buffers.
    Arms,
    /// That of any other branch with work in it.
    Guard,
  };

  Kind kind;
  Value value;
  Operation* op;
};

llvm::SmallDenseSet<Value, 8> buffers_in(mlir::Region& region) {
  llvm::SmallDenseSet<Value, 8> buffers;
  region.walk([&](Operation* op) {
    for (const Value operand : op->getOperands()) {
      if (is_tile(operand.getType())) buffers.insert(operand);
    }
  });
  return buffers;
}

std::vector<Choice> choices_in(Operation* loop, const Scalars& scalars) {
  std::vector<Choice> choices;
  loop->walk([&](Operation* op) {
    const auto add = [&](Value value, Choice::Kind kind = Choice::Kind::Address) {
      if (value && !scalars.constant(value)) choices.push_back({kind, value, op});
    };
    llvm::TypeSwitch<Operation*>(op)
        .Case<pto::AllocTileOp, pto::AllocMultiTileOp>([&](auto alloc) { add(alloc.getAddress()); })
        .Case([&](pto::MultiTileGetOp pick) { add(pick.getSlot()); })
        .Case<pto::SetFlagDynOp, pto::WaitFlagDynOp>([&](auto flag) { add(flag.getEventId()); })
        .Case([&](pto::SubviewOp part) {
          add(part.getRow());
          add(part.getCol());
        })
        .Case([&](arith::SelectOp select) {
          if (is_tile(select.getType())) add(select.getCondition());
        })
        .Case([&](scf::ForOp inner) {
          for (const Value carried : inner.getRegionIterArgs()) {
            if (op == loop && is_tile(carried.getType()) && !carried.use_empty()) add(carried);
          }
        })
        .Case([&](scf::IfOp branch) {
          const auto first = buffers_in(branch.getThenRegion());
          const auto second = buffers_in(branch.getElseRegion());
          if (first.empty() && second.empty()) return;
          const bool differ =
              !llvm::set_is_subset(first, second) && !llvm::set_is_subset(second, first);
          const bool picks_tile = llvm::any_of(branch.getResults(), [](Value result) {
            return is_tile(result.getType()) &&
                   llvm::any_of(result.getUsers(),
                                [](Operation* user) { return !llvm::isa<scf::YieldOp>(user); });
          });
          add(branch.getCondition(), picks_tile ? Choice::Kind::Address
                                     : differ   ? Choice::Kind::Arms
                                                : Choice::Kind::Guard);
        });
  });
  return choices;
}

/// Whether a number is one that the operation can take.
bool is_legal(const Choice& choice, int64_t number, const chip::Chip& chip) {
  const auto fits = [&](const pto::TileSpec& spec, int64_t count) {
    const auto place = static_cast<chip::Place>(spec.memory);
    return number <= chip::capacity_of(place, chip) - (count * spec.bytes()) &&
           number % chip::alignment_of(place) == 0;
  };
  return number >= 0 &&
         llvm::TypeSwitch<Operation*, bool>(choice.op)
             .Case([&](pto::AllocTileOp alloc) { return fits(pto::spec_of(alloc), 1); })
             .Case([&](pto::AllocMultiTileOp row) {
               return fits(row.getType().getSlot().getSpec(), row.getType().getCount());
             })
             .Case([&](pto::MultiTileGetOp pick) {
               return number < pick.getSource().getType().getCount();
             })
             .Case([&](pto::SubviewOp part) {
               if (pto::is_open_ended(part.getSource())) return true;
               const pto::TileSpec whole = pto::spec_of(part.getSource());
               const auto axis =
                   choice.value == part.getRow() ? &pto::Extents::rows : &pto::Extents::cols;
               return number <= whole.shape.*axis - pto::spec_of(part).shape.*axis &&
                      number % whole.box().*axis == 0;
             })
             .Default(true);
}

struct Rewrite {
  Operation* loop = nullptr;
  /// What to split on. Null to unroll the loop.
  Value value;
  std::vector<Assumption> cases;
  /// The numbers with which the code is sure to name bytes that do not exist.
  llvm::SmallVector<int64_t, 2> faults;
  bool is_exact = false;
  int weight = 0;
};

class Planner {
 public:
  Planner(const Scalars& scalars, const chip::Chip& chip, Operation* loop)
      : scalars_(scalars), chip_(chip), loop_(loop), choices_(choices_in(loop, scalars)) {}

  Rewrite unrolling() const {
    auto loop = llvm::dyn_cast<scf::ForOp>(loop_);
    Rewrite best;
    if (!loop || choices_.empty() || loop.getUnsignedCmp()) return best;
    // A wider step, or a counter past the bound, must not overflow.
    const mlir::Type type = loop.getStep().getType();
    if ((!type.isIndex() && type.getIntOrFloatBitWidth() < 32) ||
        scalars_.range(loop.getStep()).low > (1 << 24)) {
      return best;
    }
    const Interval trips = scalars_.trips(loop);
    for (int period = 2; period <= std::min<int64_t>(max_period, trips.high); ++period) {
      Rewrite next{.loop = loop,
                   .cases = phases(loop, period, false),
                   .is_exact = trips.is_point() && trips.low % period == 0};
      next.weight = weigh(next.cases, enough, 1);
      if (next.weight > best.weight) best = std::move(next);
    }
    if (best.weight >= enough || !trips.is_point() || trips.low < 2 || trips.low > 4) return best;
    best = {
        .loop = loop, .cases = phases(loop, static_cast<int>(trips.low), true), .is_exact = true};
    best.weight = weigh(best.cases, enough, 0);
    return best;
  }

  Rewrite splitting() const {
    llvm::SmallSetVector<Value, 16> candidates;
    for (const Choice& choice : choices_) {
      if (choice.kind != Choice::Kind::Guard) add_inputs(choice.value, candidates);
    }
    Rewrite best;
    for (Value value : candidates) {
      const llvm::SmallVector<int64_t, 4> numbers = scalars_.few_values(value);
      if (numbers.size() < 2) continue;
      Rewrite next{loop_, value};
      for (const int64_t number : llvm::reverse(numbers)) {
        Assumption each(scalars_, loop_);
        each.assume_throughout(value, number);
        each.follow(code_after(value));
        const bool is_fault = llvm::any_of(choices_, [&](const Choice& choice) {
          return choice.op->getBlock() == value.getParentBlock() && breaks(each, choice);
        });
        if (is_fault) {
          next.faults.push_back(number);
        } else {
          next.cases.push_back(std::move(each));
        }
      }
      // One branch on it is already what a split would make.
      next.weight = weigh(next.cases, 1, 0);
      const auto merit = [](const Rewrite& each) {
        return std::pair(each.weight, -std::ssize(each.cases));
      };
      if (merit(next) >= merit(best)) best = std::move(next);
    }
    return best;
  }

 private:
  bool breaks(const Assumption& assumption, const Choice& choice) const {
    const std::optional<Constant> constant = assumption.find(choice.value);
    const auto* number = constant ? std::get_if<int64_t>(&*constant) : nullptr;
    return number != nullptr && !is_legal(choice, *number, chip_);
  }

  /// Of the choices that each case decides, and not all alike. An address is enough by itself.
  /// Nothing if a case, which may never arise, would put an illegal constant into the text.
  int weigh(llvm::ArrayRef<Assumption> cases, int arms, int guard) const {
    int weight = 0;
    for (const Choice& choice : choices_) {
      const auto is_broken = [&](const Assumption& each) { return breaks(each, choice); };
      const auto decides = [&](const Assumption& each) { return each.decides(choice.value); };
      const auto agrees = [&](const Assumption& each) {
        return each.find(choice.value) == cases[0].find(choice.value);
      };
      if (llvm::any_of(cases, is_broken)) return 0;
      if (!llvm::all_of(cases, decides) || llvm::all_of(cases, agrees)) continue;
      weight += choice.kind == Choice::Kind::Address ? enough
                : choice.kind == Choice::Kind::Arms  ? arms
                                                     : guard;
    }
    return weight;
  }

  void add_inputs(Value value, llvm::SmallSetVector<Value, 16>& found) const {
    if (found.size() >= max_split_candidates || !is_integer(value.getType()) ||
        scalars_.constant(value) || !loop_->isAncestor(value.getParentBlock()->getParentOp()) ||
        value.getParentBlock()->empty() ||
        !value.getParentBlock()->back().hasTrait<mlir::OpTrait::IsTerminator>() ||
        !found.insert(value)) {
      return;
    }
    Operation* op = value.getDefiningOp();
    if (op == nullptr || !llvm::isa<arith::ArithDialect, scf::SCFDialect>(op->getDialect())) return;
    for (const Value operand : op->getOperands()) add_inputs(operand, found);
  }

  /// What a remainder is in each trip of a period, if it repeats with that.
  std::optional<int64_t> remainder_at(Operation* op, int period, int phase) const {
    const int64_t modulus = scalars_.modulus_of(op).value_or(0);
    if (modulus == 0) return std::nullopt;
    const Linear& dividend = scalars_[op->getOperand(0)];
    int64_t value = dividend.constant;
    for (const auto& [index, factor] : dividend.terms) {
      const Atom& atom = scalars_.atom(index);
      const bool counts_trips = atom.loop == loop_ && atom.advance == Linear{1};
      if (factor * (counts_trips ? period : 1) % modulus != 0) return std::nullopt;
      if (counts_trips) value += factor % modulus * phase;
    }
    return llvm::mod(value, modulus);
  }

  /// What is known in each trip of a period. A carried value counts only if it is back at its
  /// start after one, unless the period is the whole loop.
  std::vector<Assumption> phases(scf::ForOp loop, int period, bool is_whole) const {
    const Assumption outside(scalars_, loop);
    std::vector<std::optional<Constant>> start;
    for (const Value initial : loop.getInitArgs()) start.push_back(outside.find(initial));
    const std::optional<int64_t> first = scalars_.constant(loop.getLowerBound());
    const std::optional<int64_t> step = scalars_.constant(loop.getStep());
    while (true) {
      std::vector<Assumption> result;
      std::vector<std::optional<Constant>> carried = start;
      for (int phase = 0; phase < period; ++phase) {
        Assumption& each = result.emplace_back(outside);
        if (is_whole && first && step)
          each.assume(loop.getInductionVar(), *first + (phase * *step));
        for (const auto& [argument, constant] : llvm::zip(loop.getRegionIterArgs(), carried)) {
          if (constant) each.assume(argument, *constant);
        }
        loop.getBody()->walk([&](Operation* op) {
          if (const auto number = remainder_at(op, period, phase))
            each.assume(op->getResult(0), *number);
        });
        each.follow(*loop.getBody());
        for (auto [constant, next] : llvm::zip(carried, loop.getYieldedValues())) {
          constant = each.find(next);
        }
      }
      bool repeats = true;
      for (auto [before, after] : llvm::zip(start, carried)) {
        if (is_whole || !before || before == after) continue;
        before.reset();
        repeats = false;
      }
      if (repeats) return result;
    }
  }

  const Scalars& scalars_;
  const chip::Chip& chip_;
  Operation* loop_;
  std::vector<Choice> choices_;
};

/// Plans a rewrite for each innermost loop that gains from one, then makes them. False if none
/// does.
bool rewrite_loops(mlir::func::FuncOp function, const chip::Chip& chip,
                   Rewrite (Planner::*plan)() const, int64_t& budget) {
  const Scalars scalars(function);
  std::vector<Rewrite> rewrites;
  function.walk([&](Operation* loop) {
    if (!is_loop(loop) || (!rewrites.empty() && loop->isAncestor(rewrites.back().loop))) return;
    Rewrite rewrite = (Planner(scalars, chip, loop).*plan)();
    if (rewrite.weight < enough || !can_be_copied(loop)) return;
    const Code code = rewrite.value ? code_after(rewrite.value) : loop->getRegion(0).front();
    const int64_t growth = size_of(code) * (std::ssize(rewrite.cases) - 1);
    if (growth > budget) return;
    budget -= growth;
    rewrites.push_back(std::move(rewrite));
  });
  for (const Rewrite& rewrite : rewrites) {
    if (rewrite.value) {
      split(rewrite.value, rewrite.cases, rewrite.faults);
    } else {
      unroll(llvm::cast<scf::ForOp>(rewrite.loop), rewrite.cases, rewrite.is_exact);
    }
  }
  return !rewrites.empty();
}

}  // namespace

void name_slots(mlir::func::FuncOp function, const chip::Chip& chip) {
  int64_t budget = 400 + (3 * size_of(function.front()));
  for (int round = 0; round < max_rounds; ++round) {
    if (!rewrite_loops(function, chip, &Planner::unrolling, budget) &&
        !rewrite_loops(function, chip, &Planner::splitting, budget)) {
      return;
    }
  }
}

}  // namespace tw::ascend::sync
