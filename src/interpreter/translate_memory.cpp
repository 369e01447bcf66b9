// Pointers, views, tiles and their aliases.

#include "interpreter/translator.h"
#include "ir/pto/memory_ops.h"
#include "ir/pto/open_ended.h"

namespace tw::interpreter {
namespace {

/// Emits a step whose result names its first operand's bytes.
void derive(Translator& to, Action action, std::vector<Register> operands, mlir::Value value,
            int64_t immediate = 0) {
  const Register result = to.define(value);
  to.dataflow.join(operands.front(), result);
  to.emit(action, std::move(operands), result, immediate);
}

void check_rank(mlir::Operation* op, size_t rank) {
  if (rank == 0 || rank > View::rank) refuse(op->getLoc(), "a view of no or more than 5 axes");
}

void translate(Translator& to, pto::MakeTensorViewOp op) {
  check_rank(op, op.getShape().size());
  const std::vector<Register> operands = to[op->getOperands()];
  const bool is_fixed = llvm::all_of(llvm::drop_begin(operands),
                                     [&](Register at) { return to.constant_in(at).has_value(); });
  int64_t layout = is_fixed ? steps::AnyLayout : steps::NdOrDn;
  static_assert(static_cast<int>(pto::Layout::Nz) == static_cast<int>(model::tiles::Layout::Nz));
  if (const std::optional<pto::Layout> stated = op.getLayout())
    layout = static_cast<int64_t>(*stated);
  derive(to, steps::make_view, operands, op, layout);
}

void translate(Translator& to, pto::PartitionViewOp op) {
  check_rank(op, op.getSizes().size());
  derive(to, steps::make_window, to[op->getOperands()], op);
}

void translate_axis(Translator& to, Action action, mlir::Operation* op) {
  const mlir::Type type = op->getOperand(0).getType();
  const auto view = llvm::dyn_cast<pto::ViewType>(type);
  const size_t rank =
      (view ? view.getShape() : llvm::cast<pto::WindowType>(type).getShape()).size();
  check_rank(op, rank);
  to.emit(action, to[op->getOperands()], to.define(op->getResult(0)), static_cast<int64_t>(rank));
}

void translate(Translator& to, pto::GetTensorViewDimOp op) {
  translate_axis(to, steps::view_size, op);
}

void translate(Translator& to, pto::GetTensorViewStrideOp op) {
  translate_axis(to, steps::view_stride, op);
}

void translate(Translator& to, pto::AddPtrOp op) {
  derive(to, steps::advance_pointer, to[op->getOperands()], op);
}

void translate(Translator& to, pto::CastPtrOp op) {
  const Register source = to[op.getSource()];
  derive(to, steps::cast_pointer, {source}, op);
  if (source.file != Register::File::Scalar) return;
  for (const Parameter& parameter : to.program.parameters) {
    to.dataflow.join(parameter.target, to[op.getResult()]);
  }
}

/// The operand that gives the address of `count` tiles in a row.
Register address_of(Translator& to, Register tile, mlir::Value buffer, mlir::Value given,
                    int64_t count = 1) {
  if (!given) refuse(buffer.getLoc(), "a tile that has not been given an address");
  const std::optional<int64_t> fixed = to.constant_in(to[given]);
  if (!fixed) {
    to.add_roaming_tile(tile);
    return to[given];
  }
  const model::tiles::Tile& form = to.program.initial.tiles[tile.index];
  const int64_t bytes = (steps::pitch_of(form) * (count - 1)) + steps::bytes_of(form);
  const Register address = to.add_buffer(buffer, form.address.space, bytes, *fixed);
  to.add_tile(tile, buffer);
  return address;
}

template <class Op>
void allocate(Translator& to, Op op, const pto::TileSpec& spec, int64_t count) {
  const Register tile = to.define(op);
  const auto [rows, cols] = valid_shape(to, spec, op.getValidRows(), op.getValidCols());
  to.emit(steps::allocate_tile, {address_of(to, tile, op, op.getAddress(), count), rows, cols},
          tile);
}

void translate(Translator& to, pto::AllocTileOp op) {
  if (!pto::is_open_ended(op) || !op.getAddress()) return allocate(to, op, pto::spec_of(op), 1);
  const Register tile = to.define(op);
  to.add_roaming_tile(tile);
  std::vector<Register> operands = {to[op.getAddress()], to[op.getValidCols()]};
  for (auto earlier : op->getBlock()->getOps<pto::AllocTileOp>()) {
    if (earlier == op) break;
    if (pto::is_open_ended(earlier)) operands.push_back(to[earlier.getResult()]);
  }
  to.emit(steps::allocate_open_ended, operands, tile, pto::limit_of(op).value_or(INT64_MAX));
}

void translate(Translator& to, pto::AllocMultiTileOp op) {
  allocate(to, op, op.getType().getSlot().getSpec(), op.getType().getCount());
}

void translate(Translator& to, pto::MultiTileGetOp op) {
  derive(to, steps::pick_tile, to[op->getOperands()], op, op.getSource().getType().getCount());
}

void translate(Translator& to, pto::DeclareTileOp op) {
  const Register tile = to.define(op);
  const auto [rows, cols] = valid_shape(to, pto::spec_of(op), nullptr, nullptr);
  to.add_roaming_tile(tile);
  to.emit(steps::allocate_tile, {to.constant(0), rows, cols}, tile);
}

void translate(Translator& to, pto::TAssignOp op) {
  const Register tile = to[op.getSource()];
  to.bind(op, tile);
  to.emit(steps::assign_tile, {address_of(to, tile, op, op.getAddress())}, tile);
}

void translate_alias(Translator& to, mlir::Value source, mlir::Value result) {
  const auto operand = [&](int64_t extent) {
    return to.constant(extent == pto::dynamic ? steps::inherited : extent);
  };
  const pto::Extents valid = pto::spec_of(result).valid;
  derive(to, steps::alias_tile, {to[source], operand(valid.rows), operand(valid.cols)}, result);
}

void translate(Translator& to, pto::TReshapeOp op) { translate_alias(to, op.getSource(), op); }
void translate(Translator& to, pto::BitcastOp op) { translate_alias(to, op.getSource(), op); }

void translate(Translator& to, pto::SubviewOp op) {
  // A fixed extent of the type is the given one, cut to the subview's size.
  const pto::TileSpec spec = pto::spec_of(op);
  const auto [rows, cols] =
      valid_shape(to, spec, spec.valid.rows == pto::dynamic ? op.getValidRows() : nullptr,
                  spec.valid.cols == pto::dynamic ? op.getValidCols() : nullptr);
  derive(to, pto::is_open_ended(op.getSource()) ? steps::cut_open_ended : steps::subview,
         {to[op.getSource()], to[op.getRow()], to[op.getCol()], rows, cols}, op);
}

void translate(Translator& to, pto::SetValidShapeOp op) {
  to.emit(steps::set_valid, to[op->getOperands()]);
}

void translate(Translator& to, pto::GetValidShapeOp op) {
  to.emit(steps::valid_extent, {to[op.getSource()]}, to.define(op.getValidRows()), 0);
  to.emit(steps::valid_extent, {to[op.getSource()]}, to.define(op.getValidCols()), 1);
}

void translate(Translator& to, pto::TileValidRowsOp op) {
  to.emit(steps::valid_extent, {to[op.getSource()]}, to.define(op), 0);
}

void translate(Translator& to, pto::TileValidColsOp op) {
  to.emit(steps::valid_extent, {to[op.getSource()]}, to.define(op), 1);
}

}  // namespace

std::array<Register, 2> valid_shape(Translator& to, const pto::TileSpec& spec, mlir::Value rows,
                                    mlir::Value cols) {
  const auto operand = [&](mlir::Value given, int64_t fixed, int64_t whole) {
    return given ? to[given] : to.constant(fixed == pto::dynamic ? whole : fixed);
  };
  return {operand(rows, spec.valid.rows, spec.shape.rows),
          operand(cols, spec.valid.cols, spec.shape.cols)};
}

bool translate_memory(Translator& to, mlir::Operation* op) {
  return pto::visit_memory_op(op, [&](auto typed) { translate(to, typed); });
}

}  // namespace tw::interpreter
