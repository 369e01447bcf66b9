// What passes between the cores of a block. Each function builds one core's side of it.

#include "ascend/cube/part.h"
#include "ascend/sync/narrow_signal.h"
#include "ascend/tile_names.h"

namespace tw::ascend::cube {

using namespace tile;
using chip::Pipe;

enum class Part::Flag : uint8_t {
  SumReady,
  SumFree,
  PanelReady,
  PanelFree,
  Arrived,
  Released,
  EarlyReady,
  EarlyFree
};

namespace {

/// Little enough to fit beside the kernel's own tiles.
constexpr int64_t max_strip_bytes = 4 * chip::kib;

}  // namespace

void Part::signal(Flag flag, Pipe pipe) {
  auto set = build_.make<pto::SyncSetOp>(pto::PipeAttr::get(build_.ops.getContext(), pipe),
                                         build_.ops.getI32IntegerAttr(static_cast<int>(flag)),
                                         mlir::IntegerAttr(), Value());
  // The others are each about one transfer to or from a workspace.
  if (flag != Flag::Arrived && flag != Flag::Released) {
    set->setAttr(narrow_signal_attribute, build_.ops.getUnitAttr());
  }
}

/// On A2 and A3 a wait holds up all pipes, whichever it names.
void Part::wait(Flag flag) {
  build_.make<pto::SyncWaitOp>(pto::PipeAttr::get(build_.ops.getContext(), Pipe::S),
                               build_.ops.getI32IntegerAttr(static_cast<int>(flag)),
                               mlir::IntegerAttr(), Value());
}

void Part::open_flags() {
  const bool is_cube = core_ == Core::Cube;
  if (placement_.sends_tiles_to(core_))
    signal(is_cube ? Flag::PanelFree : Flag::SumFree, Pipe::Mte2);
  if (!is_cube && !lookaheads_.empty()) signal(Flag::EarlyFree, Pipe::Mte2);
}

void Part::close_flags() {
  const bool is_cube = core_ == Core::Cube;
  if (placement_.sends_tiles_to(is_cube ? Core::Vector : Core::Cube)) {
    wait(is_cube ? Flag::SumFree : Flag::PanelFree);
  }
  if (is_cube && !lookaheads_.empty()) wait(Flag::EarlyFree);
}

/// What any core has done before, all see after.
void Part::meet() {
  if (core_ != Core::Shadow)
    build_.make<pto::BarrierOp>(pto::PipeAttr::get(build_.ops.getContext(), Pipe::All));
  if (core_ == Core::Cube) {
    wait(Flag::Arrived);
    signal(Flag::Released, Pipe::Fix);
  } else {
    signal(Flag::Arrived, Pipe::Mte3);
    wait(Flag::Released);
  }
}

Part::Region Part::workspace(size_t index) {
  const Value tensor = function_.getArgument(kernel_.getNumArguments() + 1 + index);
  const Value zero = build_.index(0);
  return {tensor,
          {zero, zero},
          llvm::to_vector<5>(llvm::cast<TensorType>(tensor.getType()).getShape()),
          0};
}

/// Everything is handed over where it is defined.
void Part::hand_over(Value value) {
  if (placement_.is_handed_over(value)) hand_over_scalar(value);
  if (const Sum* sum = sums_.find(value); sum != nullptr && sum->result == value)
    hand_over_sum(*sum);
  const Panel* panel = placement_.panel(value);
  if (panel != nullptr && panel->from == Panel::From::VectorCore) hand_over_panel(value);
}

void Part::hand_over_scalar(Value scalar) {
  const Region place = workspace(placement_.workspace_to_cube(scalar));
  if (core_ == Core::Vector)
    build_.make<StoreScalarOp>(place.tensor, place.starts, values_.lookup(scalar));
  meet();
  if (core_ == Core::Cube) {
    build_.make<pto::CacheInvalidOp>(
        Value(), pto::AddressSpaceAttr::get(build_.ops.getContext(), pto::AddressSpace::Global));
  }
  if (core_ != Core::Vector && placement_.has(core_, scalar)) {
    const Value pad = build_.number(scalar.getType(), 0);
    values_.map(scalar,
                build_.make<LoadScalarOp>(scalar.getType(), place.tensor, place.starts, pad));
    if (core_ == Core::Shadow)
      build_.make<pto::BarrierOp>(pto::PipeAttr::get(build_.ops.getContext(), Pipe::All));
  }
  meet();
}

void Part::hand_over_sum(const Sum& sum) {
  if (core_ == Core::Cube) {
    defer([&work = work_, &sum, is_empty = values_.lookup(sum.result)](Lowering& to) {
      CubeBuilder(to).finish(work.blocks[&sum], to[is_empty]);
    });
  }
  const Lookahead* ahead = lookahead_in(sum.result.getDefiningOp()->getParentOp());
  const auto [ready, free] = ahead != nullptr && ahead->sum == &sum
                                 ? std::pair(Flag::EarlyReady, Flag::EarlyFree)
                                 : std::pair(Flag::SumReady, Flag::SumFree);
  for (const Drain& drain : placement_.drains(sum)) {
    const Panel* panel = placement_.panel(drain.value);
    if (panel != nullptr && panel->from == Panel::From::Sum) {
      allocate_panel(drain.value, "product");
      defer([&work = work_, drain](Lowering& to) {
        CubeBuilder(to).move(work.blocks[drain.sum], to[drain.value], drain.has_relu);
      });
    }
    if (!placement_.has(Core::Vector, drain.value)) continue;

    const Region place = workspace(placement_.workspace_to_vector(drain.value));
    if (core_ == Core::Cube) {
      wait(free);
      store_sum(drain, place, /*adds=*/false, /*checks_starts=*/false);
      signal(ready, Pipe::Fix);
      continue;
    }
    wait(ready);
    if (core_ == Core::Vector) {
      const mlir::Type element = element_of(drain.value.getType());
      const Value matrix = build_.make<LoadOp>(TileType::get(place.shape, element), place.tensor,
                                               place.starts, build_.number(element, 0));
      values_.map(drain.value, build_.reshape(matrix, shape_of(drain.value)));
    }
    signal(free, Pipe::Mte2);
  }
}

const Lookahead* Part::lookahead_in(mlir::Operation* loop) const {
  const auto found = lookaheads_.find(loop);
  return found == lookaheads_.end() ? nullptr : &found->second;
}

/// In place of the last step towards a sum that it makes early, the cube core makes the next
/// trip's. Other work may need the steps that are scalars.
bool Part::is_done_early(mlir::Operation* op) {
  const Lookahead* ahead = core_ == Core::Cube ? lookahead_in(op->getParentOp()) : nullptr;
  if (ahead == nullptr || !llvm::is_contained(ahead->steps, op)) return false;
  if (op == ahead->steps.back()) {
    auto loop = llvm::cast<mlir::scf::ForOp>(op->getParentOp());
    const Value index = values_.lookup(loop.getInductionVar());
    const Value next = build_.make<AddOp>(index, values_.lookup(loop.getStep()));
    const Value has_not_wrapped = less(index, next);
    const Value is_inside = less(next, values_.lookup(loop.getUpperBound()));
    hand_over_early(loop, build_.make<AndOp>(has_not_wrapped, is_inside), next);
  }
  return is_tile(op->getResult(0));
}

/// Makes and sends the sum of the trip at `index`, if that exists.
void Part::hand_over_early(mlir::scf::ForOp loop, Value exists, Value index) {
  const Lookahead& ahead = *lookahead_in(loop);
  const mlir::IRMapping of_this_trip = values_;
  values_.map(loop.getInductionVar(), index);
  const auto make_and_send = [&] {
    for (mlir::Operation* step : ahead.steps) {
      build_.location = step->getLoc();
      copy(step);
    }
    hand_over_sum(*ahead.sum);
  };
  branch(exists, make_and_send, [] {});
  values_ = of_this_trip;
  build_.location = loop.getLoc();
}

void Part::hand_over_panel(Value source) {
  const Region place = workspace(placement_.workspace_to_cube(source));
  if (core_ == Core::Cube) {
    allocate_panel(source, "received");
    wait(Flag::PanelReady);
    load_panel(source, place, /*checks_starts=*/false);
    signal(Flag::PanelFree, Pipe::Mte2);
    return;
  }
  wait(Flag::PanelFree);
  if (core_ == Core::Vector) {
    build_.make<StoreOp>(place.tensor, place.starts,
                         build_.reshape(values_.lookup(source), place.shape));
  }
  signal(Flag::PanelReady, Pipe::Mte3);
}

/// A load of a panel, or a store of a sum.
void Part::access_tensor(const Access& access, Value matrix) {
  const bool loads = !writes_tensor(access.op);
  const bool is_always_direct = access.is_always_direct();
  const auto transfer = [&](const Region& region, bool is_tensor) {
    if (loads) {
      load_panel(matrix, region, is_always_direct);
    } else if (const std::optional<Drain> drain = sums_.drain_of(matrix)) {
      store_sum(*drain, region, is_tensor && llvm::isa<AtomicOp>(access.op), is_always_direct);
    }
  };
  const auto directly = [&] {
    if (core_ == Core::Cube) transfer(region_of(access), /*is_tensor=*/true);
  };
  const std::string tensor = name_or(access.tensor, "").str();
  if (loads) allocate_panel(matrix, tensor.empty() ? "panel" : tensor + "_panel");
  if (is_always_direct) {
    directly();
    return;
  }
  branch(is_direct(access), directly, [&] {
    const Region place = workspace(placement_.workspace_of(access));
    if (!loads) transfer(place, /*is_tensor=*/false);
    meet();
    if (core_ == Core::Vector) copy_in_strips(access, place);
    meet();
    if (loads) transfer(place, /*is_tensor=*/false);
  });
}

Value Part::is_direct(const Access& access) {
  const Region region = region_of(access);
  const Value zero = build_.index(0);
  Value holds = truth(true);
  const auto unless = [&](Value fails) {
    holds = build_.make<SelectOp>(fails, truth(false), holds);
  };
  for (const auto [axis, start, extent] : llvm::enumerate(region.starts, region.shape)) {
    if (!access.pads_with_zeros()) {
      const Value size = build_.make<DimOp>(region.tensor, axis);
      unless(less(build_.make<SubOp>(size, build_.index(extent)), start));
    }
    if (extent != 1 || !access.pads_with_zeros()) unless(less(start, zero));
  }
  return holds;
}

/// The vector core makes the access, a few rows at a time.
void Part::copy_in_strips(const Access& access, const Region& workspace) {
  const Region region = region_of(access);
  const mlir::Type element = element_of(region.tensor.getType());
  const auto [rows, cols] = access.extents();
  int64_t height =
      std::clamp<int64_t>(max_strip_bytes / (cols * size_of(element_type_of(element))), 1, rows);
  while (rows % height != 0) --height;

  loop(build_.index(0), build_.index(rows), build_.index(height), [&](Value row) {
    Region strip = region;
    if (const std::optional<size_t> axis = region.row_axis) {
      strip.starts[*axis] = build_.make<AddOp>(region.starts[*axis], row);
      strip.shape[*axis] = height;
    }
    const Values staged{row, build_.index(0)};
    const int64_t matrix[] = {height, cols};
    if (!writes_tensor(access.op)) {
      const Value pad = values_.lookup(access.op->getOperands().back());
      const Value lanes =
          build_.make<LoadOp>(TileType::get(strip.shape, element), strip.tensor, strip.starts, pad);
      build_.make<StoreOp>(workspace.tensor, staged, build_.reshape(lanes, matrix));
      return;
    }
    const Value loaded = build_.make<LoadOp>(TileType::get(matrix, element), workspace.tensor,
                                             staged, build_.number(element, 0));
    const Value lanes = build_.reshape(loaded, strip.shape);
    if (llvm::isa<AtomicOp>(access.op)) {
      build_.make<AtomicOp>(strip.tensor, strip.starts, lanes, Combiner::Add);
    } else {
      build_.make<StoreOp>(strip.tensor, strip.starts, lanes);
    }
  });
}

}  // namespace tw::ascend::cube
