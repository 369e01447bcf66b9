#include "cpu/schedule.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/Iterators.h>

#include "support/text.h"

namespace tw::cpu {
namespace {

using mlir::Operation;
using mlir::Value;

/// Computing this much again is no dearer than a store and a load.
constexpr int recompute_limit = 2;
/// Bounds the depth of recursion and the size of one loop body.
constexpr int max_fused_cost = 400;
/// The largest block that a transpose turns in registers.
constexpr int64_t max_turned_side = 16;
/// Each sink holds registers.
constexpr size_t max_sinks = 6;

bool only_adds_or_drops_unit_axes(tile::ReshapeOp op) {
  const auto proper = [](Value value) {
    return llvm::make_filter_range(tile::shape_of(value), [](int64_t n) { return n != 1; });
  };
  return llvm::equal(proper(op.getSource()), proper(op.getResult()));
}

std::optional<int> reduced_axis(Operation* op) {
  if (auto reduce = llvm::dyn_cast<tile::ReduceOp>(op)) return reduce.getAxis();
  if (auto reduce = llvm::dyn_cast<tile::ArgReduceOp>(op)) return reduce.getAxis();
  return std::nullopt;
}

/// The tile that a store, scatter or reduction consumes; null for anything else.
Value sunk_tile(Operation* op) {
  if (reduced_axis(op)) return op->getOperand(0);
  return llvm::isa<tile::StoreOp, tile::ScatterOp>(op) ? op->getOperands().back() : nullptr;
}

/// Whether this is the left operand of a matmul in an inner loop, which could read it from scratch
/// memory as it is.
bool is_packed_in_each_trip(mlir::OpOperand& use) {
  auto matmul = llvm::dyn_cast<tile::MatmulOp>(use.getOwner());
  return matmul && use.getOperandNumber() == 0 &&
         tile::element_type_of(use.get()) == tile::element_type_of(matmul) &&
         matmul->getBlock() != use.get().getParentBlock() &&
         llvm::isa<mlir::scf::ForOp>(matmul->getParentOp());
}

bool is_read_along_rows(Value loaded) {
  llvm::SetVector<Value> tiles;
  tiles.insert(loaded);
  for (size_t next = 0; next < tiles.size(); ++next) {
    const Value each = tiles[next];
    const llvm::ArrayRef<int64_t> shape = tile::shape_of(each);
    for (Operation* user : each.getUsers()) {
      if (floats(user) && (tile::is_lanewise(user) || llvm::isa<tile::ReshapeOp>(user))) {
        tiles.insert(user->getResult(0));
      } else if (auto transpose = llvm::dyn_cast<tile::TransposeOp>(user)) {
        const bool has_whole_blocks = shape[lane_axis_of(shape)] % max_turned_side == 0;
        if (!is_read_along_depth(transpose) && !(turns_in_registers(transpose) && has_whole_blocks))
          return false;
      } else if (!sunk_tile(user) && !llvm::isa<tile::MatmulOp, tile::GatherOp>(user)) {
        return false;
      }
    }
  }
  return true;
}

/// A step reads a tile: lane for lane with its own loops, or else through some operation.
using Read = std::pair<Step*, Operation*>;
using Reads = llvm::SmallSetVector<Read, 2>;

}  // namespace

int lane_axis_of(llvm::ArrayRef<int64_t> shape) {
  int axis = static_cast<int>(shape.size()) - 1;
  while (axis > 0 && shape[axis] == 1) --axis;
  return axis;
}

bool is_read_along_depth(tile::TransposeOp op) {
  if (!op->hasOneUse() || op.getOrder()[0] == 0) return false;
  auto matmul = llvm::dyn_cast<tile::MatmulOp>(*op->user_begin());
  return matmul && matmul.getRhs() == op && tile::shape_of(matmul.getLhs())[0] <= max_thin_rows;
}

// Each way to multiply reads a lane of the accumulator before it writes that lane.
bool is_accumulated_in_place(mlir::BlockArgument carried, Value next) {
  auto matmul = next.getDefiningOp<tile::MatmulOp>();
  if (!matmul || matmul->getBlock() != carried.getOwner()) return false;
  for (Value tile = carried; tile.hasOneUse(); tile = tile.user_begin()->getResult(0)) {
    if (tile == matmul.getAcc()) return true;
    if (!tile::is_lanewise(*tile.user_begin())) break;
  }
  return false;
}

Value tile_updated_by(mlir::OpResult result) {
  Operation* branch = result.getOwner();
  const auto only_feeds_result = [&](Value old) {
    llvm::SetVector<Value> tiles;
    tiles.insert(old);
    for (size_t next = 0; next < tiles.size(); ++next) {
      for (mlir::OpOperand& use : tiles[next].getUses()) {
        Operation* user = use.getOwner();
        // A floating tile from in front of the branch might be computed inside it.
        if (!branch->isAncestor(user) && !floats(user)) continue;
        if (user->getParentOp() != branch) return false;
        if (tile::is_lanewise(user)) {
          tiles.insert(user->getResult(0));
        } else if (!llvm::isa<mlir::scf::YieldOp>(user) ||
                   use.getOperandNumber() != result.getResultNumber()) {
          return false;
        }
      }
    }
    return true;
  };
  for (mlir::Region& arm : branch->getRegions()) {
    const Value old = arm.front().getTerminator()->getOperand(result.getResultNumber());
    Operation* source = old.getDefiningOp();
    // A load may lie in its tensor.
    if (source != nullptr && source->getBlock() == branch->getBlock() &&
        !llvm::isa<tile::LoadOp, tile::PrefetchOp>(source) && only_feeds_result(old)) {
      return old;
    }
  }
  return nullptr;
}

bool turns_in_registers(tile::TransposeOp op) {
  if (is_read_along_depth(op)) return false;
  const llvm::ArrayRef<int64_t> from = tile::shape_of(op.getSource());
  const int64_t new_lane_axis = op.getOrder()[lane_axis_of(tile::shape_of(op.getResult()))];
  return new_lane_axis != lane_axis_of(from) &&
         std::min(from[new_lane_axis], from[lane_axis_of(from)]) >= 4;
}

bool floats(Operation* op) {
  if (op->getNumResults() != 1 || !tile::is_tile(op->getResult(0))) return false;
  if (auto reshape = llvm::dyn_cast<tile::ReshapeOp>(op))
    return only_adds_or_drops_unit_axes(reshape);
  if (auto transpose = llvm::dyn_cast<tile::TransposeOp>(op)) return !turns_in_registers(transpose);
  return tile::is_lanewise(op) ||
         llvm::isa<tile::SplatOp, tile::IotaOp, tile::BroadcastOp, tile::SliceOp>(op);
}

int instruction_cost(Operation* op) {
  using namespace tile;
  if (llvm::isa<TanhOp, ErfOp, SinOp, CosOp, LogOp, GatherOp, ScatterOp>(op)) return 30;
  if (llvm::isa<ExpOp, TransposeOp>(op)) return 14;
  if (llvm::isa<DivOp, RemOp, SqrtOp, RsqrtOp>(op)) return 6;
  return is_lanewise(op) ? 1 : 0;
}

class Scheduler {
 public:
  explicit Scheduler(Schedule& schedule) : schedule_(schedule) {}

  void run() {
    anchor(schedule_.kernel_.front());
    // Backwards, so that where a tile's users are computed is known when the tile is placed.
    schedule_.kernel_->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([&](Operation* op) {
      for (const Value result : op->getResults()) {
        if (tile::is_tile(result)) place(result);
      }
    });
    for (Step& step : schedule_.storage_) schedule_.blocks_[step.block].push_back(&step);
    for (auto& [block, steps] : schedule_.blocks_) llvm::sort(steps, comes_before);
    for (const auto& [load, last] : loads_) find_use(load, last);
  }

 private:
  static bool comes_before(const Step* a, const Step* b) { return a->position < b->position; }

  Step& add_step(mlir::Block* block, std::pair<int, int> position) {
    return schedule_.storage_.emplace_back(Step{.block = block, .position = position});
  }

  static bool can_join(const Step& nest, Operation* sink) {
    const std::optional<int> axis = reduced_axis(sink);
    return nest.sinks.size() < max_sinks && nest.shape == tile::shape_of(sunk_tile(sink)) &&
           (!axis || !nest.reduced_axis || axis == nest.reduced_axis) &&
           !llvm::isa<tile::ScatterOp>(sink) && !llvm::isa<tile::ScatterOp>(nest.sinks.front());
  }

  /// Gives each anchored operation a step. A nest stays open to further sinks, and moves down to
  /// each, until something needs its results or could observe its stores.
  void anchor(mlir::Block& block) {
    Step* open = nullptr;
    llvm::DenseSet<Value> pending;
    for (auto [index, op] : llvm::enumerate(block)) {
      const std::pair<int, int> position(index, 0);
      const bool needs_open =
          llvm::any_of(op.getOperands(), [&](Value v) { return pending.contains(v); });
      if (floats(&op)) {
        estimate_cost(&op);
        if (needs_open) pending.insert(op.getResult(0));
        continue;
      }

      const Value sunk = sunk_tile(&op);
      if (open != nullptr) {
        const bool observes = !mlir::isPure(&op) && llvm::any_of(open->sinks, tile::writes_tensor);
        if (needs_open || op.getNumRegions() != 0 || (sunk ? !can_join(*open, &op) : observes)) {
          open = nullptr;
          pending.clear();
        }
      }

      Step* step = sunk && open != nullptr ? open : &add_step(&block, position);
      step_of_[&op] = step;
      if (sunk) {
        open = step;
        step->position = position;
        step->shape = tile::shape_of(sunk);
        step->sinks.push_back(&op);
        if (const auto axis = reduced_axis(&op)) step->reduced_axis = axis;
        pending.insert_range(op.getResults());
      } else if (auto gather = llvm::dyn_cast<tile::GatherOp>(op)) {
        step->shape = tile::shape_of(gather.getResult());
        step->kept.push_back(gather);
      } else {
        step->op = &op;
      }
      if (tile::writes_tensor(&op)) written_.insert(tile::root_of(op.getOperand(0)));
      for (mlir::Region& region : op.getRegions()) {
        if (!region.empty()) anchor(region.front());
      }
    }
  }

  /// The cost of computing the tile from tiles that are likely to be in memory.
  void estimate_cost(Operation* op) {
    int cost = instruction_cost(op);
    int chain = 0;
    for (const Value operand : op->getOperands()) {
      const int theirs = costs_.lookup(operand);
      const bool is_shared = !operand.hasOneUse() && theirs > recompute_limit;
      if (!is_shared && !llvm::isa<tile::BroadcastOp>(op)) cost += theirs;
      chain = std::max(chain, chains_.lookup(operand));
    }
    chain += std::max(instruction_cost(op), 1);
    if (std::max(cost, chain) > max_fused_cost) {
      too_long_.insert(op);
      cost = chain = 0;
    }
    costs_[op->getResult(0)] = cost;
    chains_[op->getResult(0)] = chain;
  }

  Reads find_reads(Value tile) {
    Reads reads;
    for (Operation* user : tile.getUsers()) {
      Step* step = step_of_.lookup(user);
      const bool is_view = floats(user) && !tile::is_lanewise(user);
      if (step != nullptr) {
        reads.insert({step, is_view || step->op != nullptr ? user : nullptr});
        continue;
      }
      for (const auto& [reader, through] : reads_[user->getResult(0)]) {
        const bool repeats = llvm::isa_and_present<tile::BroadcastOp>(through);
        reads.insert({reader, is_view && !repeats ? user : through});
      }
    }
    return reads;
  }

  bool is_worth_keeping(Value tile, const Reads& reads) const {
    if (too_long_.contains(tile.getDefiningOp())) return true;
    auto transpose = tile.getDefiningOp<tile::TransposeOp>();
    if (transpose && is_read_along_depth(transpose)) return false;
    if (llvm::any_of(tile.getUses(), is_packed_in_each_trip)) return true;
    const int cost = costs_.lookup(tile);
    const bool is_broadcast = llvm::any_of(reads, [](const Read& read) {
      return llvm::isa_and_present<tile::BroadcastOp>(read.second);
    });
    if (is_broadcast) return cost > 0;
    // These hold many vectors at once, and would get a copy of the code for each.
    const bool is_unrolled = llvm::any_of(reads, [](const Read& read) {
      return llvm::isa_and_present<tile::TransposeOp, tile::MatmulOp>(read.first->op);
    });
    return cost > recompute_limit &&
           (is_unrolled || reads.size() > 1 || reads.front().first->block != tile.getParentBlock());
  }

  /// The step of `block` that is, or contains, this one.
  Step* enclosing(Step* step, mlir::Block* block) const {
    while (step->block != block) step = step_of_.at(step->block->getParentOp());
    return step;
  }

  void place(Value tile) {
    Operation* op = tile.getDefiningOp();
    const Reads reads = find_reads(tile);
    const auto readers = llvm::map_to_vector(
        reads, [&](const Read& read) { return enclosing(read.first, op->getBlock()); });

    if (floats(op)) {
      if (reads.empty() || !is_worth_keeping(tile, reads)) {
        reads_[tile] = reads;
        return;
      }
      step_of_[op] = keep(tile, reads, *llvm::min_element(readers, comes_before));
      note_next_stores(*step_of_[op], reads);
    }
    Step* last = readers.empty() ? step_of_.at(op) : *llvm::max_element(readers, comes_before);
    last->last_reads.push_back(tile);
    if (llvm::isa<tile::LoadOp, tile::PrefetchOp>(op)) {
      loads_.emplace_back(op, last);
      reads_[tile] = reads;
    }
    if (auto load = llvm::dyn_cast<tile::LoadOp>(op); load && reads_lane_for_lane(last, reads)) {
      last->last_loads.emplace_back(load, reads.size() > 1);
      // The pass before the last finds its data in the cache, which leaves memory idle.
      Step* before = nullptr;
      for (Step* reader : readers) {
        if (reader != last && (before == nullptr || comes_before(before, reader))) before = reader;
      }
      if (before != nullptr && reads_lane_for_lane(before, reads)) note_next_stores(*before, reads);
    }
  }

  static bool reads_lane_for_lane(const Step* step, const Reads& reads) {
    return step->op == nullptr && llvm::none_of(reads, [&](const Read& read) {
             return read.first == step && read.second != nullptr;
           });
  }

  /// Has the first reader keep the tile as it goes, or else adds a nest in front of it.
  Step* keep(Value tile, const Reads& reads, Step* first) {
    if (!reads_lane_for_lane(first, reads) || too_long_.contains(tile.getDefiningOp())) {
      first = &add_step(first->block, {first->position.first, -++inserted_});
      first->shape = tile::shape_of(tile);
    }
    first->kept.push_back(tile);
    return first;
  }

  void note_next_stores(Step& keeper, const Reads& reads) {
    const auto is_known = [&](Value index) {
      Operation* op = index.getDefiningOp();
      return op == nullptr || op->getBlock() != keeper.block ||
             comes_before(step_of_.at(op), &keeper);
    };
    for (const auto& [reader, through] : reads) {
      if (reader == &keeper || reader->block != keeper.block || through != nullptr) continue;
      for (Operation* sink : reader->sinks) {
        auto store = llvm::dyn_cast<tile::StoreOp>(sink);
        if (store && llvm::all_of(store->getOperands().drop_back(), is_known) &&
            !llvm::is_contained(keeper.next_stores, store)) {
          keeper.next_stores.push_back(store);
        }
      }
    }
  }

  bool stores_back(Operation* load, const Step* step, Operation* sink) {
    return llvm::isa<tile::StoreOp>(sink) && step->sinks.size() == 1 &&
           llvm::equal(load->getOperands().drop_back(), sink->getOperands().drop_back()) &&
           reads_lane_for_lane(step, reads_[load->getResult(0)]);
  }

  void find_use(Operation* load, Step* last) {
    LoadUse& use = schedule_.uses_[load];
    use.is_read_along_rows = is_read_along_rows(load->getResult(0));
    const auto add = [&](Value tensor) {
      // A view that is made later lies inside what it is made from.
      while (!dominance_.properlyDominates(tensor, load)) tensor = tile::source_of(tensor);
      use.overwriters.insert(tensor);
    };
    const auto note = [&](Operation* op) {
      if (tile::writes_tensor(op)) add(op->getOperand(0));
      if (llvm::isa<tile::BarrierOp>(op)) use.overwriters.insert_range(written_);
    };
    const llvm::ArrayRef<Step*> steps = schedule_.steps(*load->getBlock());
    for (const auto* next = llvm::upper_bound(steps, step_of_.at(load), comes_before);
         next != steps.end() && !comes_before(last, *next); ++next) {
      if ((*next)->op != nullptr) (*next)->op->walk(note);
      for (Operation* sink : (*next)->sinks) {
        if (*next == last && stores_back(load, last, sink)) {
          use.is_updated_in_place = true;
        } else {
          note(sink);
        }
      }
    }
  }

  Schedule& schedule_;
  mlir::DominanceInfo dominance_;
  /// For anchored operations, and for floating ones whose tile is kept.
  llvm::DenseMap<Operation*, Step*> step_of_;
  llvm::DenseMap<Value, Reads> reads_;
  llvm::DenseMap<Value, int> costs_;
  /// The cost of the longest chain of floating operations that ends in a tile.
  llvm::DenseMap<Value, int> chains_;
  llvm::DenseSet<Operation*> too_long_;
  llvm::SmallSetVector<Value, 4> written_;
  /// Each load, with the last step that reads it.
  llvm::SmallVector<std::pair<Operation*, Step*>> loads_;
  int inserted_ = 0;
};

Schedule::Schedule(mlir::func::FuncOp kernel) : kernel_(kernel) { Scheduler(*this).run(); }

std::string Schedule::describe() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  mlir::func::FuncOp kernel = kernel_;
  mlir::AsmState names(kernel);
  const auto name = [&](Value value) {
    out << " ";
    value.printAsOperand(out, names);
  };
  const std::function<void(mlir::Block&, int)> print = [&](mlir::Block& block, int depth) {
    for (const Step* step : steps(block)) {
      Operation* op = step->op;
      if (op != nullptr && mlir::isPure(op) && op->getNumRegions() == 0 &&
          llvm::none_of(op->getResults(), tile::is_tile)) {
        continue;
      }
      out.indent(2 * depth) << (op != nullptr ? op->getName().stripDialect().str()
                                              : "nest " + shape_text(step->shape) + ":");
      for (const Value tile : step->kept) out << " keep", name(tile);
      for (Operation* sink : step->sinks)
        out << " " << sink->getName().stripDialect(), name(sunk_tile(sink));
      if (op != nullptr) llvm::for_each(op->getResults(), name);
      for (const Value tensor : use_of(op).overwriters)
        out << ", copied if it overlaps", name(tensor);
      out << "\n";
      if (op == nullptr) continue;
      for (mlir::Region& region : op->getRegions()) {
        if (!region.empty()) print(region.front(), depth + 1);
      }
    }
  };
  print(kernel.front(), 0);
  return text;
}

}  // namespace tw::cpu
