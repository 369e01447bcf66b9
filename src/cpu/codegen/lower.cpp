#include "cpu/codegen/lower.h"

#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "cpu/codegen/casts.h"
#include "cpu/codegen/nest.h"
#include "cpu/codegen/operations.h"
#include "ir/diagnostics.h"
#include "support/text.h"

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace scf = mlir::scf;
namespace LLVM = mlir::LLVM;  // NOLINT(readability-identifier-naming)

/// The parameters of `abi::Entry`.
enum EntryParameter : uint8_t { Arguments, Worker, Scratch, FirstBlock, EndBlock, BlockCount };

class Lowering {
 public:
  Lowering(LLVM::LLVMFuncOp entry, const Schedule& schedule, const Target& target)
      : code_(entry, target),
        frame_(code_, entry.getArgument(Scratch)),
        schedule_(schedule),
        entry_(entry) {}

  /// Returns the scratch memory that the kernel needs.
  int64_t emit(mlir::func::FuncOp kernel) {
    for (const mlir::BlockArgument parameter : kernel.getArguments()) bind(parameter);
    stop_flag_ =
        code_.call("tilewright_stop_flag", {entry_.getArgument(Worker)}, code_.pointer_type());
    const Value first = entry_.getArgument(FirstBlock);
    code_.loop(code_.sub(entry_.getArgument(EndBlock), first), 1, {}, [&](Value n, const Values&) {
      block_ = {entry_.getArgument(Worker), code_.add(first, n), entry_.getArgument(BlockCount)};
      emit_steps(kernel.front());
      exit_if_stopped();
      return Values();
    });
    LLVM::ReturnOp::create(code_, mlir::ValueRange());
    return frame_.scratch_bytes();
  }

  /// The first step after which the tiles took too much memory, if any did.
  std::optional<mlir::Location> overflow() const { return overflow_; }

 private:
  void bind(mlir::BlockArgument parameter) {
    const Value descriptor = code_.advance_bytes(
        entry_.getArgument(Arguments), parameter.getArgNumber() * int64_t{sizeof(abi::Argument)});
    if (auto type = llvm::dyn_cast<tile::TensorType>(parameter.getType())) {
      frame_.set_tensor(parameter, Tensor(code_, descriptor, type));
      return;
    }
    const ElementType element = tile::element_type_of(parameter);
    frame_.set_scalar(parameter, Memory{descriptor, element, {}}.read(code_, {}));
  }

  /// Ends each block and each trip of a loop, so that even an endless kernel can be interrupted.
  void exit_if_stopped() {
    const Value flag = LLVM::LoadOp::create(code_, code_.getI8Type(), stop_flag_, /*alignment=*/1,
                                            /*isVolatile=*/true);
    code_.branch(code_.test(IntTest::ne, flag, 0), [&] { code_.exit(); });
  }

  /// Emits all but the terminator, whose operands stay alive.
  void emit_steps(mlir::Block& block) {
    for (const Step* step : schedule_.steps(block).drop_back()) {
      if (step->op == nullptr) {
        emit_nest(frame_, *step);
      } else if (auto loop = llvm::dyn_cast<scf::ForOp>(step->op)) {
        emit_loop(loop);
      } else if (auto repetition = llvm::dyn_cast<scf::WhileOp>(step->op)) {
        emit_loop(repetition);
      } else if (auto branch = llvm::dyn_cast<scf::IfOp>(step->op)) {
        emit_branch(branch, *step);
      } else {
        emit_operation(frame_, block_, step->op, schedule_.use_of(step->op));
      }
      end_step(*step);
    }
  }

  void end_step(const Step& step) {
    if (!overflow_ && frame_.scratch_bytes() > max_scratch_bytes) {
      const bool only_keeps = step.op == nullptr && step.sinks.empty();
      overflow_ = only_keeps ? step.kept.front().getLoc()
                             : (step.op != nullptr ? step.op : step.sinks.front())->getLoc();
    }
    frame_.end_step();
    for (const Value tile : step.last_reads) frame_.release(tile);
  }

  /// Emits a region that yields. Its tiles go to `destinations`; its scalars are returned.
  Values emit_body(mlir::Block& body, llvm::ArrayRef<Memory> destinations) {
    const mlir::ValueRange yielded = body.getTerminator()->getOperands();
    auto tiles = llvm::to_vector(llvm::make_filter_range(yielded, tile::is_tile));
    for (auto [tile, memory] : llvm::zip_equal(tiles, destinations)) {
      if (tile.getParentBlock() == &body) frame_.suggest_home(tile, memory);
    }
    emit_steps(body);
    for (const auto [tile, memory] : llvm::zip_equal(tiles, destinations))
      fill(frame_, memory, tile);
    end_step(*schedule_.steps(body).back());
    return frame_.scalars(
        llvm::to_vector(llvm::make_filter_range(yielded, std::not_fn(tile::is_tile))));
  }

  /// Binds the scalars among `values` to the first registers, and returns the other registers.
  llvm::ArrayRef<Value> bind_scalars(mlir::ValueRange values, llvm::ArrayRef<Value> registers) {
    for (const Value value : values) {
      if (!tile::is_tile(value)) frame_.set_scalar(value, registers.consume_front());
    }
    return registers;
  }

  Memory dense_at(Value base, Value tile) {
    return Memory::dense(code_, base, tile::element_type_of(tile), tile::shape_of(tile));
  }

  /// Counts trips, since an index that steps past its end could overflow.
  Value trip_count(scf::ForOp op) {
    const Value begin = frame_.scalar(op.getLowerBound());
    const Value end = frame_.scalar(op.getUpperBound());
    const Value step = frame_.scalar(op.getStep());
    const Value has_trips = code_.test(IntTest::slt, begin, end);
    if (!tile::constant_integer(op.getStep()) && !op.getStep().getDefiningOp<tile::BlockNumOp>()) {
      const Value is_valid =
          code_.bit_or(code_.test(IntTest::sgt, step, 0), code_.test(IntTest::eq, begin, end));
      emit_check(code_, block_, is_valid, tile::bad_step_message, op.getLoc());
    }
    const Value after_first = code_.make<arith::DivUIOp>(code_.sub(code_.sub(end, begin), 1),
                                                         code_.make<arith::MaxSIOp>(step, 1));
    const int64_t most = std::numeric_limits<int64_t>::max() - 1;
    return code_.select(has_trips, code_.add(code_.make<arith::MinUIOp>(after_first, most), 1), 0);
  }

  // A carried tile has two buffers, which swap after each trip. The body writes one while it reads
  // the other, so it may combine and reorder the carried tiles as it likes. A loop's state is its
  // scalars, and then these pairs. An accumulator, which may be large, uses only the first.
  Values start_state(mlir::ValueRange starts, mlir::ValueRange results) {
    Values state;
    Values buffers;
    for (const auto [start, result] : llvm::zip(starts, results)) {
      if (!tile::is_tile(start)) {
        state.push_back(frame_.scalar(start));
        continue;
      }
      const auto reserve = [&] {
        return frame_.reserve(result, tile::element_type_of(result), tile::shape_of(result));
      };
      const Memory current = reserve();
      fill(frame_, current, start);
      buffers.append({current.base, reserve().base});
    }
    state.append(buffers);
    return state;
  }

  /// Returns the pairs of buffers.
  llvm::ArrayRef<Value> bind_state(mlir::ValueRange carried, llvm::ArrayRef<Value> state) {
    const llvm::ArrayRef<Value> pairs = bind_scalars(carried, state);
    for (const auto [n, tile] : llvm::enumerate(llvm::make_filter_range(carried, tile::is_tile))) {
      frame_.set_memory(tile, dense_at(pairs[2 * n], tile));
    }
    return pairs;
  }

  /// Returns the next state.
  Values emit_trip(mlir::Block& body, mlir::ValueRange carried, const Values& state) {
    llvm::ArrayRef<Value> pairs = bind_state(carried, state);
    llvm::SmallVector<Memory> destinations;
    Values swapped;
    for (const auto [tile, yielded] : llvm::zip(carried, body.getTerminator()->getOperands())) {
      if (!tile::is_tile(tile)) continue;
      Value current = pairs.consume_front();
      Value next = pairs.consume_front();
      if (is_accumulated_in_place(llvm::cast<mlir::BlockArgument>(tile), yielded))
        std::swap(current, next);
      destinations.push_back(dense_at(next, tile));
      swapped.append({next, current});
    }
    Values next = emit_body(body, destinations);
    exit_if_stopped();
    next.append(swapped);
    return next;
  }

  void emit_loop(scf::ForOp op) {
    const Values initial = start_state(op.getInitArgs(), op.getResults());
    const auto body = [&](Value trip, const Values& state) {
      frame_.set_scalar(op.getInductionVar(),
                        code_.add(frame_.scalar(op.getLowerBound()),
                                  code_.mul(trip, frame_.scalar(op.getStep()))));
      return emit_trip(*op.getBody(), op.getRegionIterArgs(), state);
    };
    std::ignore = bind_state(op.getResults(), code_.loop(trip_count(op), 1, initial, body));
  }

  void emit_loop(scf::WhileOp op) {
    const Values initial = start_state(op.getInits(), op.getResults());
    // The loop is filled once it has its place: the evaluator asks which regions enclose it.
    const auto leave_empty = [](mlir::OpBuilder&, mlir::Location, mlir::ValueRange) {};
    auto loop = scf::WhileOp::create(code_, mlir::ValueRange(initial).getTypes(), initial,
                                     leave_empty, leave_empty);
    code_.setInsertionPointToEnd(loop.getBeforeBody());
    const Values tested(loop.getBeforeArguments());
    std::ignore = bind_state(op.getBeforeArguments(), tested);
    emit_steps(*op.getBeforeBody());
    scf::ConditionOp::create(code_, frame_.scalar(op.getConditionOp().getCondition()), tested);

    code_.setInsertionPointToEnd(loop.getAfterBody());
    const Values state(loop.getAfterArguments());
    scf::YieldOp::create(code_, emit_trip(*op.getAfterBody(), op.getAfterArguments(), state));
    code_.setInsertionPointAfter(loop);
    std::ignore = bind_state(op.getResults(), Values(loop.getResults()));
  }

  void emit_branch(scf::IfOp op, const Step& step) {
    llvm::SmallVector<mlir::Type> scalar_types;
    llvm::SmallVector<Memory> destinations;
    for (const mlir::OpResult result : op.getResults()) {
      if (tile::is_tile(result)) {
        const Value old = tile_updated_by(result);
        if (!old || !llvm::is_contained(step.last_reads, old) || !frame_.hand_over(old, result))
          frame_.set_memory(result, frame_.home_for(result));
        destinations.push_back(*frame_.memory(result));
      } else {
        scalar_types.push_back(register_type(code_, tile::element_type_of(result)));
      }
    }
    const auto arm = [&](mlir::Region& region) {
      return region.empty() ? Values() : emit_body(region.front(), destinations);
    };
    std::ignore = bind_scalars(op.getResults(), code_.branch(
                                                    frame_.scalar(op.getCondition()), scalar_types,
                                                    [&] { return arm(op.getThenRegion()); },
                                                    [&] { return arm(op.getElseRegion()); }));
  }

  Code code_;
  Frame frame_;
  const Schedule& schedule_;
  LLVM::LLVMFuncOp entry_;
  RunningBlock block_;
  Value stop_flag_;
  std::optional<mlir::Location> overflow_;
};

}  // namespace

mlir::OwningOpRef<mlir::ModuleOp> lower(mlir::func::FuncOp kernel, const Schedule& schedule,
                                        const Target& target) {
  mlir::MLIRContext* context = kernel.getContext();
  context->loadDialect<LLVM::LLVMDialect, mlir::math::MathDialect, mlir::vector::VectorDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(mlir::UnknownLoc::get(context));
  auto builder = mlir::ImplicitLocOpBuilder::atBlockEnd(module->getLoc(), module->getBody());

  const mlir::Type pointer = LLVM::LLVMPointerType::get(context);
  const mlir::Type i64 = builder.getI64Type();
  auto entry = LLVM::LLVMFuncOp::create(
      builder, abi::entry_symbol,
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context),
                                  {pointer, pointer, pointer, i64, i64, i64}));
  entry.setNoUnwind(true);
  entry.setArgAttr(
      Arguments, LLVM::LLVMDialect::getDereferenceableAttrName(),
      builder.getI64IntegerAttr(kernel.getNumArguments() * int64_t{sizeof(abi::Argument)}));
  entry.setArgAttr(Arguments, LLVM::LLVMDialect::getAlignAttrName(),
                   builder.getI64IntegerAttr(alignof(abi::Argument)));

  Lowering lowering(entry, schedule, target);
  const int64_t scratch_bytes = lowering.emit(kernel);
  if (const auto location = lowering.overflow()) {
    throw CompileError(
        cat("the tiles that are alive at once take ", llvm::divideCeil(scratch_bytes, 1 << 20),
            " MiB, and the limit of ", max_scratch_bytes >> 20,
            " MiB is passed here; use smaller tiles, or fewer at a time"),
        ir::to_location(*location));
  }

  const bool has_barrier =
      kernel.walk([](tile::BarrierOp) { return mlir::WalkResult::interrupt(); }).wasInterrupted();
  LLVM::GlobalOp::create(builder, LLVM::LLVMArrayType::get(i64, 2), /*isConstant=*/true,
                         LLVM::Linkage::External, abi::needs_symbol,
                         builder.getI64TensorAttr({scratch_bytes, has_barrier ? 1 : 0}));
  return module;
}

}  // namespace tw::cpu
