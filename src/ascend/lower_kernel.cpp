// Lowers a kernel's signature, and hands each operation to its family.
//
//   before: @f(%x: !tile.tensor<?x64xf32, strides = [?, 1]>, %k: f32)
//   after:  @f(%x: !pto.ptr<f32>, %x_size0: index, %x_stride0: index, %k: f32)

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/strips.h"
#include "ascend/window.h"
#include "chip/rules.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

using mlir::func::FuncOp;

Granules find_granules(FuncOp kernel, chip::Family family) {
  Granules granules;
  const auto meets = [&](Value tile, ElementType lane) {
    if (!tile::is_tile(tile)) return;
    int64_t& granule = granules[layout_of(tile::shape_of(tile)).cols];
    granule = std::max<int64_t>(granule, chip::block_bytes / size_of(lane));
  };
  const auto is_converted = [&](Value tile) {
    meets(tile, lane_element(tile::element_type_of(tile)));
  };
  kernel.walk([&](mlir::Operation* op) {
    if (goes_in_strips(op)) {
      // Its casts and comparisons are yet to be made. The last strip of a long row has a length of
      // its own.
      llvm::for_each(op->getOperands(), is_converted);
      is_converted(op->getResult(0));
      if (family == chip::Family::A5) meets(op->getResult(0), ElementType::I8);
      const int64_t cols = layout_of(tile::shape_of(op->getResult(0))).cols;
      if (cols > strip_lanes) granules[cols] = granules[cols % strip_lanes] = chip::block_bytes;
    } else if (llvm::isa<tile::TransposeOp>(op) && family == chip::Family::A2A3) {
      // The transposer writes 16 lanes of a row at once, and the library otherwise goes without it.
      meets(op->getResult(0), ElementType::I16);
    } else if (llvm::isa<tile::CastOp, tile::SortOp>(op)) {
      is_converted(op->getOperand(0));
      is_converted(op->getResult(0));
    } else if (auto take = llvm::dyn_cast<tile::TakeOp>(op)) {
      is_converted(take.getIndices());
      is_converted(take);
    } else if (llvm::isa<tile::LoadOp, tile::PrefetchOp, tile::StoreOp>(op)) {
      // A mask is a byte in memory.
      if (tile::element_type_of(tile_of(op)) == ElementType::Mask)
        meets(tile_of(op), ElementType::I8);
    } else if (auto cmp = llvm::dyn_cast<tile::CmpOp>(op); cmp && family == chip::Family::A5) {
      // The bits of a comparison between two tiles are bytes, allocated like the lanes.
      if (!cmp.getRhs().getDefiningOp<tile::SplatOp>()) meets(cmp, ElementType::I8);
    }
  });
  return granules;
}

std::string parameter_name(mlir::BlockArgument parameter) {
  if (const auto given = llvm::dyn_cast<mlir::NameLoc>(parameter.getLoc())) {
    return given.getName().str();
  }
  return cat("arg", parameter.getArgNumber());
}

Value add_parameter(Lowering& to, mlir::Type type, const std::string& name) {
  return Lowering::named(to.ops().getBlock()->addArgument(type, to.ops().getUnknownLoc()), name);
}

void lower_tensor_parameter(Lowering& to, mlir::BlockArgument parameter, bool changes) {
  const auto type = llvm::cast<tile::TensorType>(parameter.getType());
  mlir::MLIRContext* context = type.getContext();
  Tensor& tensor = to.tensor(parameter);
  tensor.name = parameter_name(parameter);
  tensor.element = tile::element_type_of(type);
  tensor.is_written = changes || tile::is_written(parameter);

  const mlir::Type element =
      tensor.element == ElementType::Mask ? to.ops().getI8Type() : type.getElementType();
  tensor.pointer = add_parameter(to, pto::PtrType::get(context, element), tensor.name);
  const auto fixed_or_passed = [&](int64_t fixed, std::string_view what, size_t axis) {
    if (fixed != pto::dynamic) return to.index(fixed);
    return add_parameter(to, to.ops().getIndexType(), cat(tensor.name, what, axis));
  };
  for (const auto [axis, size] : llvm::enumerate(type.getShape())) {
    tensor.sizes.push_back(fixed_or_passed(size, "_size", axis));
    if (size == pto::dynamic)
      to.bounds().assume_range(tensor.sizes.back(), 0, tile::max_tensor_extent);
  }
  for (const auto [axis, stride] : llvm::enumerate(type.getStrides().drop_back())) {
    tensor.strides.push_back(fixed_or_passed(stride, "_stride", axis));
  }
  const int64_t innermost = type.getStrides().back();
  tensor.strides.push_back(to.index(innermost == pto::dynamic ? 1 : innermost));

  tensor.view = make_view(to, tensor.pointer, tensor.sizes, tensor.strides);
  Lowering::named(tensor.view, tensor.name + "_view");
}

void lower_scalar_parameter(Lowering& to, mlir::BlockArgument parameter) {
  const ElementType type = tile::element_type_of(parameter);
  if (type == ElementType::Mask) {
    to.bind(parameter, add_parameter(to, parameter.getType(), parameter_name(parameter)));
  } else {
    const Value passed = add_parameter(to, to.lane_type(type), parameter_name(parameter));
    to.bind(parameter, to.lane_to_scalar(passed, type));
  }
}

void lower(Lowering& to, tile::ConstantOp op) {
  const std::optional<int64_t> integer = tile::constant_integer(op);
  to.bind(op, integer ? to.number(to.scalar_type(tile::element_type_of(op.getType())), *integer)
                      : to.constant(op.getValue()));
}

void lower(Lowering& to, tile::DimOp op) {
  to.bind(op, to.tensor(op.getTensor()).sizes[op.getAxis()]);
}

template <class PtoOp>
void lower_grid(Lowering& to, mlir::Operation* op, int64_t min, int64_t max) {
  const Value number = to.resize(to.create<PtoOp>(to.ops().getI64Type()), to.ops().getIndexType());
  to.bounds().assume_range(number, min, max);
  to.bind(op->getResult(0), Lowering::named(number, op->getName().stripDialect()));
}

void lower(Lowering& to, tile::BlockIdxOp op) {
  lower_grid<pto::GetBlockIdxOp>(to, op, 0, chip::max_blocks - 1);
}

void lower(Lowering& to, tile::BlockNumOp op) {
  lower_grid<pto::GetBlockNumOp>(to, op, 1, chip::max_blocks);
}

void lower(Lowering& to, tile::BarrierOp /*op*/) {
  to.create<pto::SyncAllOp>(Value(), Value(), pto::SyncAllMode::Hard, pto::SyncCores::VectorOnly);
}

void lower_operation(Lowering& to, mlir::Operation* op) {
  using namespace tile;
  // Of all that it becomes, only its result is to have its name.
  const auto name = llvm::dyn_cast<mlir::NameLoc>(op->getLoc());
  to.set_location(name ? name.getChildLoc() : op->getLoc());
  if (to.extension() && to.extension()(to, op)) return;
  if (is_lanewise(op) && !is_tile(op->getResult(0))) {
    const Value result = compute_scalar(to, op, to[op->getOperands()]);
    to.bind(op->getResult(0), name ? Lowering::named(result, name.getName().strref()) : result);
    return;
  }
  if (goes_in_strips(op)) return lower_in_strips(to, op);
  if (is_lanewise(op) && lower_by_lanes(to, op)) return;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case<ConstantOp, DimOp, BlockIdxOp, BlockNumOp, BarrierOp, CmpOp, SelectOp, CastOp,
            BitcastOp, FloorOp, CeilOp, SplatOp, IotaOp, BroadcastOp, ReshapeOp, TransposeOp,
            SliceOp, ConcatOp, TakeOp, ItemOp, ReduceOp, ArgReduceOp, SortOp, ViewOp, ClipOp,
            LoadOp, PrefetchOp, StoreOp, AtomicOp, LoadScalarOp, StoreScalarOp, GatherOp, ScatterOp,
            PrintOp, AssertOp, mlir::scf::ForOp, mlir::scf::WhileOp, mlir::scf::IfOp>(
          [&](auto typed) { lower(to, typed); })
      .Default([&](mlir::Operation*) { lower_elementwise(to, op); });
}

}  // namespace

void lower_block(Lowering& to, mlir::Block& block) {
  const mlir::Location outer = to.location();
  const size_t narrowings = to.bounds().narrowings();
  for (mlir::Operation& op : block.without_terminator()) lower_operation(to, &op);
  to.bounds().forget_narrowings_after(narrowings);
  to.set_location(outer);
}

FuncOp lower_kernel(FuncOp kernel, const chip::Chip& chip, mlir::ModuleOp module,
                    llvm::ArrayRef<unsigned> changing, Extension extension) {
  mlir::OpBuilder ops = mlir::OpBuilder::atBlockEnd(module.getBody());
  auto function =
      FuncOp::create(ops, kernel.getLoc(), kernel.getName(), ops.getFunctionType({}, {}));
  function->setAttr(pto::entry_attribute, ops.getUnitAttr());
  function->setAttr(pto::kernel_kind_attribute,
                    pto::KernelKindAttr::get(ops.getContext(), pto::KernelKind::Vector));

  mlir::Block& entry = *function.addEntryBlock();
  Lowering to(entry, chip, find_granules(kernel, chip.family()), Tails(kernel));
  to.extension() = extension;
  for (const mlir::BlockArgument parameter : kernel.getArguments()) {
    if (llvm::isa<tile::TensorType>(parameter.getType())) {
      lower_tensor_parameter(to, parameter, llvm::is_contained(changing, parameter.getArgNumber()));
    } else {
      lower_scalar_parameter(to, parameter);
    }
  }
  function.setFunctionType(ops.getFunctionType(entry.getArgumentTypes(), {}));
  lower_block(to, kernel.front());
  to.create<mlir::func::ReturnOp>();
  return function;
}

}  // namespace tw::ascend
