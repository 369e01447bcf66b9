// An expansion's operands and its room, and its work on the scalar unit.

#include "ascend/emit/asc/expansion.h"

#include <mlir/IR/Matchers.h>

#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

/// Temporaries outside a scratch tile are kept to this size, where rows can go in batches.
constexpr int64_t usual_spare_bytes = 8 * chip::kib;

/// Whether earlier calls may still be using the spare bytes when `op` starts.
bool may_share_spare(mlir::Operation* op) {
  while ((op = op->getPrevNode()) != nullptr) {
    if (auto barrier = llvm::dyn_cast<pto::BarrierOp>(op)) {
      const chip::Pipe pipe = barrier.getPipe().getValue();
      if (pipe == chip::Pipe::V || pipe == chip::Pipe::All) return false;
    }
    if (has_claimed_spare(op) || op->getNumRegions() != 0 || llvm::isa<mlir::func::CallOp>(op))
      break;
  }
  return true;
}

/// Of the batch that starts with `first`.
Expr batch_length(Emitter& to, const Expr& all, const Expr& first, int64_t most) {
  if (most == 1 || (all.constant() && all.range.low % most == 0)) return literal(most);
  Expr count = to.shorten(least(literal(most), exact(all, '-', first)), "count");
  count.range = {1, most};
  return count;
}

}  // namespace

Expr typed(const Expr& value, mlir::Type element) {
  const std::string type = element_text(element);
  const bool has_type = value.constant()
                            ? element.isSignlessInteger(32) && !value.is_wide
                            : value.binding == Binding::Call && value.text.starts_with(type + "(");
  return has_type ? value : call(type, value);
}

bool has_fresh_result(mlir::Operation* op) {
  const mlir::Value result = op->getOperands().back();
  mlir::Operation* made = result.getDefiningOp();
  if (!llvm::isa_and_present<pto::AllocTileOp, pto::MultiTileGetOp>(made)) return false;
  return made->getBlock() == op->getBlock() &&
         llvm::all_of(result.getUsers(), [&](mlir::Operation* user) {
           return !op->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(op);
         });
}

Expansion::Expansion(Emitter& emitter, mlir::Operation* instruction)
    : to(emitter),
      op(instruction),
      row(*pto::instruction_of(instruction)),
      follows_barrier_(!may_share_spare(instruction)) {
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    switch (pto::role_of(operand)) {
      case chip::Role::Read: inputs_.push_back(operand.get()); break;
      case chip::Role::Scratch: scratch_ = operand.get(); break;
      default: outputs_.push_back(operand.get());
    }
  }
}

Tile Expansion::unboxed(mlir::Value value) const {
  if (!llvm::isa<pto::TileBufType>(value.getType())) refuse("of anything but a tile");
  Tile tile = to.tile(value);
  if (tile.spec.memory != pto::Memory::Vec) refuse("outside UB");
  if (tile.spec.box_order != pto::BoxOrder::None) refuse("of a boxed tile", "use slayout=none_box");
  return tile;
}

Matrix Expansion::rows(const Tile& tile) const {
  if (!tile.spec.is_row_major()) refuse("of a column-major tile", "use blayout=row_major");
  return matrix_of(tile);
}

Source Expansion::source(size_t input, const Matrix& like) const {
  if (!is_tile(input)) return scalar(input, like.element);
  return matrix(input, like);
}

Matrix Expansion::matrix(size_t input, const Matrix& like) const {
  if (tile(input).spec.order != destination().spec.order) {
    refuse("between tiles of two layouts", "give both one blayout");
  }
  return matrix_of(tile(input)).corner(like.rows, like.cols);
}

Expr Expansion::scalar(size_t input, mlir::Type element, bool is_negated) const {
  const mlir::Value given = inputs_[input];
  const mlir::Type type = given.getType();
  Expr value = to[given];
  if (element.isInteger()) {
    if (!type.isIntOrIndex()) refuse("of integers with a float");
    if (!is_negated) return typed(value, element);
    return typed(
        wrapped(value.constant()
                    ? literal(static_cast<int64_t>(-static_cast<uint64_t>(value.range.low)))
                    : call("arith::sub", {literal(0), value}),
                element),
        element);
  }
  if (type == element && !is_negated) return value;
  llvm::APFloat known(0.0F);
  if (type == element && mlir::matchPattern(given, mlir::m_ConstantFloat(&known))) {
    return float_literal(-known, element);
  }
  value = type.isIntOrIndex() ? call("float", value) : as_float(value, type);
  if (is_negated) value = prefix("-", value);
  if (element.isF32()) return value;
  return call(element.isF16() ? "half" : "arith::to_bf16", value);
}

Expr Expansion::number(int64_t value, mlir::Type element) const {
  if (element.isInteger()) return typed(literal(value), element);
  return float_literal(llvm::APFloat(static_cast<float>(value)), element);
}

bool Expansion::has_our_tiles() const {
  return to.file.options.is_tile_kernel && !pto::is_open_ended(pto::underlying_buffer(outputs_[0]));
}

bool Expansion::flag(llvm::StringRef attribute) const {
  const auto value = op->getAttrOfType<mlir::IntegerAttr>(attribute);
  return value && !value.getValue().isZero();
}

mlir::Type Expansion::integer(int64_t bytes, bool is_unsigned) const {
  return mlir::IntegerType::get(
      op->getContext(), bytes * 8,
      is_unsigned ? mlir::IntegerType::Unsigned : mlir::IntegerType::Signless);
}

mlir::Type Expansion::real(int64_t bytes) const {
  mlir::Builder builder(op->getContext());
  return bytes == 2 ? builder.getF16Type() : builder.getF32Type();
}

bool Expansion::is_scalar_work() const {
  return row.pipe_for(to.file.chip.family(), pto::places_of(op->getOperandTypes())) ==
         chip::Pipe::S;
}

/// Most of the 950's scratch tiles are placeholders, and some others may lie over an operand.
int64_t Expansion::scratch_bytes() const {
  const bool is_used_on_a5 =
      row.opcode == chip::Opcode::TGather || row.opcode == chip::Opcode::TColSum;
  if (!scratch_ || (is_a5() && !is_used_on_a5)) return 0;
  const Tile tile = to.tile(scratch_);
  const pto::TileSpec own = pto::spec_of(scratch_);
  if (own.shape.cols != tile.spec.shape.cols && own.shape.rows != 1) return 0;
  for (const mlir::Value operand : llvm::concat<const mlir::Value>(inputs_, outputs_)) {
    const bool is_tile = llvm::isa<pto::TileBufType>(operand.getType());
    if (is_tile && matrix_of(to.tile(operand)).starts_with(matrix_of(tile))) return 0;
  }
  return own.bytes() - scratch_used_;
}

void Expansion::in_batches(const Expr& rows, int64_t row_bytes,
                           llvm::function_ref<void(const Expr&, const Expr&)> body, int64_t unit,
                           int64_t most) {
  const int64_t room = std::max(scratch_bytes(), usual_spare_bytes);
  int64_t at_once = std::min(room / std::max<int64_t>(row_bytes, 1), most);
  if (rows.range.high <= std::max(at_once, unit)) {
    return unless_empty(to, rows, [&] { body(literal(0), rows); });
  }
  // Whole blocks of a packed column, if possible.
  if (at_once >= chip::block_bytes) unit = std::max(unit, chip::block_bytes);
  at_once = std::max(at_once / unit, int64_t{1}) * unit;
  for_each(to, rows, at_once, "first", [&](const Expr& first) {
    const Expr count = batch_length(to, rows, first, at_once);
    barrier();
    follows_barrier_ = true;
    body(first, count);
  });
}

void Expansion::in_pieces(const Matrix& whole, int64_t copies,
                          llvm::function_ref<void(const Piece&)> body, int64_t unit) {
  const int64_t lane_bytes = copies * whole.lane_bytes();
  const int64_t granule = std::max<int64_t>(whole.lanes_per_block(), unit == 1 ? 1 : 16);
  const int64_t room = std::max(scratch_bytes(), usual_spare_bytes);
  const int64_t length = std::max<int64_t>(room / (unit * lane_bytes) / granule, 1) * granule;
  for_each(to, whole.cols, length, "col", [&](const Expr& col) {
    Expr cols = whole.cols;
    if (cols.range.high > length) {
      cols = batch_length(to, cols, col, length);
      barrier();
      follows_barrier_ = true;
    }
    const auto of_rows = [&](const Expr& first, const Expr& count) {
      body({first, col, count, cols});
    };
    in_batches(whole.rows, round_up(cols.range.high, granule) * lane_bytes, of_rows, unit,
               INT32_MAX);
  });
}

Matrix Expansion::temporary(mlir::Type element, const Expr& rows, const Expr& cols) {
  Matrix room{"", element, rows, cols};
  const auto most = [](const Expr& extent) { return std::max<int64_t>(extent.range.high, 1); };
  room.pitch = round_up(most(cols), room.lanes_per_block());
  const int64_t bytes = most(rows) * room.pitch * room.lane_bytes();
  if (bytes <= scratch_bytes()) {
    const Tile tile = to.tile(scratch_);
    room.tensor =
        reinterpreted(advanced(tile.name, literal(scratch_used_ / tile.spec.element_bytes())),
                      tile.spec.element, element);
    scratch_used_ += bytes;
    return room;
  }
  // The instruction before may still be using them.
  if (spare_used_ == 0 && !follows_barrier_) barrier();
  room.tensor = to.names.variable("spare");
  const std::string type = element_text(element);
  to.lines.add(cat("LocalTensor<", type, "> ", room.tensor, " = tiles::Spare<", type, ">(",
                   spare_used_ == 0 ? "" : cat(spare_used_), ");"),
               room.tensor);
  spare_used_ += bytes;
  claim_spare(to.file, op, spare_used_);
  return room;
}

void Expansion::barrier() {
  if (!is_a5()) to.invoke("PipeBarrier", {}, {"PIPE_V"});
}

void Expansion::order(const std::string& pipes) {
  to.invoke("tiles::Order", {}, {"HardEvent::" + pipes});
}

void Expansion::helper(const std::string& name, llvm::ArrayRef<mlir::Type> types,
                       llvm::ArrayRef<std::string> arguments) {
  to.invoke("tiles::" + name, arguments, llvm::map_to_vector(types, element_text));
}

void Expansion::for_each_lane(const Matrix& lanes,
                              llvm::function_ref<void(const Expr&, const Expr&)> body) {
  if (!is_scalar_work()) order("V_S");
  for_each(to, lanes.rows, 1, "row", [&](const Expr& row_index) {
    for_each(to, lanes.cols, 1, "col", [&](const Expr& col) { body(row_index, col); });
  });
  if (!is_scalar_work()) order("S_V");
}

void Expansion::compute_by_scalars(const std::string& function, const Matrix& dst, const Source& a,
                                   const Source& b) {
  for_each_lane(dst, [&](const Expr& index, const Expr& col) {
    const Expr value = call(function, {get_lane(a, index, col), get_lane(b, index, col)});
    set_lane(dst, index, col, call(element_text(dst.element), value));
  });
}

void Expansion::set_lane(const Matrix& dst, const Expr& row_index, const Expr& col,
                         const Expr& value) {
  to.invoke(dst.tensor + ".SetValue", {dst.index(row_index, col).text, value.text});
}

Expr Expansion::get_lane(const Source& source, const Expr& row_index, const Expr& col) {
  const auto* matrix = std::get_if<Matrix>(&source);
  if (matrix == nullptr) return std::get<Expr>(source);
  Expr index = matrix->index(row_index, col);
  if (matrix->repeats_block && !col.is(0)) {
    index = exact(index, '+', infix(col, "%", literal(matrix->lanes_per_block())));
  }
  return call(matrix->tensor + ".GetValue", index);
}

void Expansion::refuse(const std::string& form, const std::string& fix) const {
  emit::refuse(op->getLoc(), cat(row.spelling, form.empty() ? "" : " ", form),
               fix.empty() && !is_310p() ? "emit pto-cpp instead" : fix);
}

}  // namespace tw::ascend::emit::asc
