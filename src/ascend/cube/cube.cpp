#include "ascend/cube/cube.h"

#include <llvm/ADT/MapVector.h>

#include "ascend/cube/factors.h"
#include "ascend/cube/halves.h"
#include "ascend/cube/lag.h"
#include "ascend/cube/part.h"
#include "ascend/cube/pieces.h"
#include "ir/pto/hidden_parameters.h"
#include "ir/tile/kernel.h"
#include "support/text.h"

namespace tw::ascend::cube {
namespace {

using mlir::Operation;
using mlir::func::FuncOp;
namespace arith = mlir::arith;

/// No two workspaces share a line of any cache.
constexpr int64_t workspace_alignment = 512;

mlir::Location name_at(FuncOp function, const std::string& name) {
  return mlir::NameLoc::get(mlir::StringAttr::get(function.getContext(), name), function.getLoc());
}

Value add_parameter(FuncOp function, mlir::Type type, const std::string& name) {
  const Value parameter = function.front().addArgument(type, name_at(function, name));
  function.setType(
      mlir::FunctionType::get(type.getContext(), function.front().getArgumentTypes(), {}));
  return parameter;
}

Extents extents_of(mlir::Type content) {
  return llvm::isa<tile::TileType>(content) ? matrix_of(tile::shape_of(content)) : Extents{1, 1};
}

/// An empty tile kernel with the parameters that `Part` expects.
mlir::OwningOpRef<FuncOp> make_part(FuncOp kernel, const Placement& placement) {
  FuncOp part = FuncOp::create(kernel.getLoc(), kernel.getName(), kernel.getFunctionType());
  mlir::OpBuilder ops = mlir::OpBuilder::atBlockEnd(part.addEntryBlock());
  mlir::func::ReturnOp::create(ops, kernel.getLoc());
  for (auto [copy, parameter] : llvm::zip_equal(part.getArguments(), kernel.getArguments())) {
    copy.setLoc(parameter.getLoc());
  }
  if (!placement.is_mixed()) return part;
  add_parameter(part, ops.getI64Type(), "blocks");
  for (const auto [index, content] : llvm::enumerate(placement.workspaces())) {
    const auto [rows, cols] = extents_of(content);
    add_parameter(part, tile::TensorType::get({rows, cols}, tile::element_of(content), {cols, 1}),
                  cat("shared", index));
  }
  return part;
}

/// Lowers what a part has beyond tile IR.
bool lower_foreign(Lowering& to, Operation* op, const CubeWork& work) {
  if (const auto found = work.placeholders.find(op); found != work.placeholders.end()) {
    found->second(to);
    return true;
  }
  if (!llvm::isa<pto::PtoDialect>(op->getDialect())) return false;
  Operation* copy = to.ops().clone(*op);
  for (const auto [result, lowered] : llvm::zip_equal(op->getResults(), copy->getResults())) {
    const Value core = Lowering::named(to.resize(lowered, to.ops().getIndexType()), "subblock");
    to.bounds().assume_range(core, 0, 1);
    to.bind(result, core);
  }
  return true;
}

/// A wait holds up all pipes, so little of such a loop overlaps with its next trip anyway.
void drop_hints_around_waits(FuncOp part) {
  part.walk([](pto::SyncWaitOp wait) {
    for (Operation* op = wait; op != nullptr; op = op->getParentOp()) {
      op->removeAttr(tile::buffers_attribute);
    }
  });
}

/// A function has a pointer for each workspace. They become places in one array for each type, of
/// which each started block has a share. Returns the bytes of those shares.
llvm::SmallVector<int64_t> merge_workspaces(FuncOp function, const Placement& placement) {
  struct Array {
    llvm::SmallVector<std::pair<Value, int64_t>> places;
    int64_t bytes = 0;
  };
  mlir::Block& entry = function.front();
  const unsigned count = placement.workspaces().size();
  const unsigned first = entry.getNumArguments() - count;
  llvm::MapVector<mlir::Type, Array> arrays;
  for (const auto [pointer, content] :
       llvm::zip_equal(entry.getArguments().take_back(count), placement.workspaces())) {
    Array& array = arrays[pointer.getType()];
    array.places.emplace_back(pointer, array.bytes);
    const auto [rows, cols] = extents_of(content);
    const int64_t bytes = rows * cols * size_of(tile::element_type_of(content));
    array.bytes += round_up(bytes, workspace_alignment);
  }

  mlir::OpBuilder ops = mlir::OpBuilder::atBlockBegin(&entry);
  const mlir::Location location = function.getLoc();
  const auto index = [&](int64_t value) {
    return arith::ConstantIndexOp::create(ops, location, value);
  };
  const Value core =
      arith::IndexCastOp::create(ops, name_at(function, "core"), ops.getIndexType(),
                                 pto::GetBlockIdxOp::create(ops, location, ops.getI64Type()));
  llvm::SmallVector<int64_t> shares;
  for (auto& [type, array] : arrays) {
    const ElementType element = tile::element_type_of(pto::element_of(type));
    const Value base = add_parameter(function, type, cat("workspace_", to_string(element)));
    const Value share =
        arith::MulIOp::create(ops, location, core, index(array.bytes / size_of(element)));
    for (auto [pointer, bytes] : array.places) {
      const Value offset =
          ops.createOrFold<arith::AddIOp>(location, share, index(bytes / size_of(element)));
      pointer.replaceAllUsesWith(pto::AddPtrOp::create(ops, pointer.getLoc(), type, base, offset));
    }
    shares.push_back(array.bytes);
  }
  entry.eraseArguments(first, count);
  function.setType(ops.getFunctionType(entry.getArgumentTypes(), {}));
  return shares;
}

void add_entry(FuncOp cube, FuncOp vector, llvm::ArrayRef<int64_t> shares) {
  mlir::OpBuilder ops(cube);
  const std::string name = cube.getName().str();
  auto entry = FuncOp::create(ops, cube.getLoc(), name, cube.getFunctionType());
  entry->setAttr(pto::entry_attribute, ops.getUnitAttr());
  ops.setInsertionPointToEnd(entry.addEntryBlock());
  const Values passed(entry.getArguments());
  for (auto [parameter, model] : llvm::zip_equal(entry.getArguments(), cube.getArguments())) {
    parameter.setLoc(model.getLoc());
  }
  const Value ffts =
      add_parameter(entry, pto::PtrType::get(ops.getContext(), ops.getI64Type()), "ffts");
  const size_t first = passed.size() - shares.size();
  entry.setArgAttr(first - 1, pto::blocks_attribute, ops.getUnitAttr());
  for (const auto [index, bytes] : llvm::enumerate(shares)) {
    entry.setArgAttr(first + index, pto::workspace_attribute, ops.getI64IntegerAttr(bytes));
  }
  entry.setArgAttr(passed.size(), pto::ffts_attribute, ops.getUnitAttr());

  pto::SetFftsOp::create(ops, entry.getLoc(), ffts);
  for (FuncOp half : {cube, vector}) {
    half.setName(name + (half == cube ? "_cube" : "_vector"));
    half.setPrivate();
    half->removeAttr(pto::entry_attribute);
    mlir::func::CallOp::create(ops, entry.getLoc(), half, passed);
  }
  mlir::func::ReturnOp::create(ops, entry.getLoc());
}

}  // namespace

bool has_matmul(FuncOp kernel) {
  return kernel.walk([](tile::MatmulOp) { return mlir::WalkResult::interrupt(); }).wasInterrupted();
}

void lower_with_cube(FuncOp kernel, const chip::Chip& chip, mlir::ModuleOp module, bool may_alias,
                     Thrift thrift) {
  legalize_factors(kernel);
  tile::simplify(kernel);
  cut_into_pieces(kernel, chip, may_alias);
  const Sums sums(kernel, may_alias);
  const Placement placement(kernel, sums, may_alias);
  const llvm::SmallVector<unsigned> changing = find_changing(kernel, may_alias);
  const Lookaheads lookaheads = find_lookaheads(kernel, sums, placement, may_alias);
  CubeWork work;
  const auto build_part = [&](Core core, FuncOp function, Operation* end) {
    Part(core, kernel, sums, placement, lookaheads, function, work).build_before(end);
  };
  const auto foreign = [&](Lowering& to, Operation* op) { return lower_foreign(to, op, work); };

  mlir::OwningOpRef<FuncOp> cube_part = make_part(kernel, placement);
  build_part(Core::Cube, *cube_part, cube_part->front().getTerminator());
  FuncOp cube = lower_kernel(*cube_part, chip, module, changing, foreign);
  cube->setAttr(pto::kernel_kind_attribute,
                pto::KernelKindAttr::get(kernel.getContext(), pto::KernelKind::Cube));
  if (!placement.is_mixed()) return;

  mlir::OwningOpRef<FuncOp> vector_part = make_part(kernel, placement);
  build_part(Core::Vector, *vector_part, vector_part->front().getTerminator());
  tile::simplify(*vector_part);
  if (may_alias || !share_rows(*vector_part)) {
    vector_part = make_part(kernel, placement);
    TileOps build(vector_part->front().getTerminator());
    const Value subblock = build.make<pto::GetSubblockIdxOp>(build.ops.getI64Type());
    const Value is_first = build.make<tile::CmpOp>(tile::Predicate::Eq, subblock, build.index(0));
    auto choice = build.make<mlir::scf::IfOp>(is_first, /*withElseRegion=*/true);
    build_part(Core::Vector, *vector_part, choice.thenYield());
    build_part(Core::Shadow, *vector_part, choice.elseYield());
  }
  if (thrift < Thrift::Strips) receive_late(*vector_part);
  if (thrift >= Thrift::HandOvers) drop_hints_around_waits(*vector_part);
  legalize(*vector_part, chip.family(), thrift);
  tile::simplify(*vector_part);
  const FuncOp vector = lower_kernel(*vector_part, chip, module, changing, foreign);

  merge_workspaces(vector, placement);
  add_entry(cube, vector, merge_workspaces(cube, placement));
}

std::string describe_hidden_parameters(mlir::ModuleOp module, const chip::Chip& chip) {
  std::string text;
  for (FuncOp function : module.getOps<FuncOp>()) {
    for (const mlir::BlockArgument parameter : function.getArguments()) {
      const unsigned index = parameter.getArgNumber();
      const auto named = llvm::dyn_cast<mlir::NameLoc>(parameter.getLoc());
      const std::string name = named ? named.getName().str() : cat("arg", index);
      if (function.getArgAttr(index, pto::blocks_attribute)) {
        text += cat("// It runs on cube and vector cores together. Start at most ", chip.cube_cores,
                    " blocks, and pass after its own arguments:\n//   ", name,
                    ": the number of blocks that the kernel is to see, which may be larger\n");
      } else if (const auto bytes = function.getArgAttrOfType<mlir::IntegerAttr>(
                     index, pto::workspace_attribute)) {
        text += cat("//   ", name, ": ", bytes.getInt(),
                    " bytes of global memory for each block that is started\n");
      } else if (function.getArgAttr(index, pto::ffts_attribute)) {
        text +=
            cat("//   ", name, ": the address for signals between cores, from rtGetC2cCtrlAddr\n");
      }
    }
  }
  return text;
}

}  // namespace tw::ascend::cube
