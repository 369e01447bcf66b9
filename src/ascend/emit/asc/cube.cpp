// The cube core's instructions: products and fills, and what each of the others moves.

#include "ascend/emit/asc/cube.h"

#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers fill_helpers = R"(
// Fills `count` runs of `blocks` in L1, which start `pitch` blocks apart.
template <class T>
__aicore__ inline void FillBlocks(const LocalTensor<T>& dst, int32_t pitch, int32_t count,
                                  int32_t blocks, T value) {
  if (count <= 0 || blocks <= 0) return;
  InitConstValue(dst, InitConstValueParams<T>(count, blocks, pitch - blocks, value));
}

// Clears a matrix of `height` lines by `columns` of blocks, but for its first `lines` by `lanes`.
template <class T>
__aicore__ inline void ClearAround(const LocalTensor<T>& matrix, int32_t pitch, int32_t height,
                                   int32_t columns, int32_t lines, int32_t lanes) {
  const LocalTensor<uint16_t> words = matrix.template ReinterpretCast<uint16_t>();
  const int32_t used = UnitsFor(lanes * sizeof(T), 32);
  if (lines < height) FillBlocks<uint16_t>(words[lines * 16], pitch, used, height - lines, 0);
  if (used < columns) FillBlocks<uint16_t>(words[used * pitch * 16], pitch, columns - used, height, 0);
}
)";

namespace {

using chip::Form;
using enum chip::Opcode;
using pto::Memory;

/// The widest that `Mmad` takes.
constexpr int64_t max_extent = 4095;

/// `Mmad` takes no strides: it expects the fractals that it uses to have no gaps.
void require_packed(mlir::Operation* op, const Layout& tile, const Pair& used) {
  if (tile.spec.compact == 1) return;
  const Lines lines = tile.lines(used);
  const Lines all = tile.lines({literal(tile.spec.shape.rows), literal(tile.spec.shape.cols)});
  const Expr down = units_for(lines.count, fractal_lines);
  const Expr across = units_for(lines.lanes, tile.width);
  const bool has_gaps =
      tile.has_columns
          ? across.range.low > 1 && down.range.high < units_for(all.count, fractal_lines).range.low
          : down.range.low > 1 && across.range.high < units_for(all.lanes, tile.width).range.low;
  if (has_gaps) {
    refuse_form(op, "of a tile with gaps between its valid fractals",
                "give the tile compact=1, or the fewest fractals that hold its valid shape");
  }
}

/// With an m of 1, `Mmad` would read a as a plain row.
Expr rows_in_fractals(const Expr& rows) {
  if (rows.range.high <= 1) return literal(fractal_lines);
  if (rows.range.low > 1) return rows;
  return choice(infix(rows, "==", literal(1)), literal(fractal_lines), rows);
}

void multiply(Emitter& to, mlir::Operation* op, const chip::Instruction& row) {
  const unsigned first = row.form == Form::MatmulAcc ? 1 : 0;
  const Layout a(to, op->getOperand(first));
  const Layout b(to, op->getOperand(first + 1));
  const Layout c(to, op->getOperands().back());
  if (first == 1 && op->getOperand(0) != op->getOperands().back()) {
    const std::optional<Expr> start = to.tile(op->getOperand(0)).address;
    const std::optional<Expr> end = to.tile(op->getOperands().back()).address;
    if (start && end && start->constant() && end->constant() && start->text != end->text) {
      refuse_form(op, "that adds to other sums than it writes", "accumulate in place");
    }
  }
  if ((!a.is_boxed && !a.is_one_line()) || !a.lines_are_rows || !b.is_boxed || b.lines_are_rows ||
      !c.has_columns || !c.lines_are_rows || c.width != fractal_lines) {
    refuse_form(op, "of tiles with these layouts");
  }
  const bool is_gemv = llvm::is_contained({TGemv, TGemvAcc, TGemvBias}, row.opcode);
  const Expr m = is_gemv ? literal(1) : a.valid.rows;
  const Expr k = is_gemv ? b.valid.rows : a.valid.cols;
  const Expr& n = b.valid.cols;
  if (std::max({m.range.low, k.range.low, n.range.low}) > max_extent) {
    refuse_form(op, cat("with an extent above ", max_extent), "split the product");
  }
  if (!a.is_one_line()) require_packed(op, a, {m, k});
  // Bytes are always packed there as they are loaded.
  if (b.spec.element_bytes() != 1 || to.file.is_a5()) require_packed(op, b, {k, n});
  require_packed(op, c, {m, n});

  std::vector<std::string> arguments = {c.tensor, a.tensor, b.tensor};
  const bool has_bias = row.form == Form::MatmulBias;
  if (has_bias) arguments.push_back(to.tile(op->getOperand(2)).name);
  arguments.push_back(cat("MmadParams(", a.is_one_line() ? "1" : rows_in_fractals(m).text, ", ",
                          n.text, ", ", k.text, ", 0, ", has_bias ? "true" : "false", ", ",
                          row.form == Form::Matmul ? "true" : "false", ")"));
  unless_empty(to, {m, k, n}, [&] { to.invoke("Mmad", arguments); });
}

/// A load has cleared the rest of the last valid block of each line.
void fill_pad(Emitter& to, mlir::Operation* op) {
  const Layout source(to, op->getOperand(0));
  const Layout tile(to, op->getOperands().back());
  const std::optional<Expr> from = to.tile(op->getOperand(0)).address;
  const std::optional<Expr> into = to.tile(op->getOperands().back()).address;
  const bool moves =
      from && into && from->constant() && into->constant() && from->text != into->text;
  if (!tile.has_columns || moves || tile.spec.pad == pto::Pad::Max ||
      tile.spec.pad == pto::Pad::Min) {
    refuse_form(op, "of a mat tile, but with zeros and in place in an NZ tile,");
  }
  const Lines all = tile.all();
  const Lines valid = tile.lines(
      {least(source.valid.rows, tile.valid.rows), least(source.valid.cols, tile.valid.cols)});
  to.invoke("tiles::ClearAround",
            {tile.tensor, tile.height.text, all.count.text, quotient(all.lanes, tile.width).text,
             valid.count.text, valid.lanes.text});
}

/// Fills the whole of a mat tile, whatever its valid shape.
void fill(Emitter& to, mlir::Operation* op) {
  const Layout tile(to, op->getOperands().back());
  const Expansion expansion(to, op);
  const int64_t size = tile.spec.element_bytes();
  mlir::Type element = tile.spec.element;
  if (size == 8) refuse_form(op, "of a mat tile of 64-bit lanes");
  Expr value = expansion.scalar(0, element);
  if (size == 1) {
    element = expansion.integer(2, /*is_unsigned=*/true);
    value = infix(call("uint8_t", value), "*", {"0x101"});
  }
  const Lines all = tile.all();
  Expr count = literal(1);
  Expr blocks = literal(tile.shape.rows * tile.shape.cols * size / chip::block_bytes);
  Expr pitch = blocks;
  if (tile.shape != tile.spec.shape) {
    if (tile.is_boxed && !tile.has_columns) refuse_form(op, "of a part of a ZZ tile");
    count = tile.is_boxed ? quotient(all.lanes, tile.width) : all.count;
    blocks = tile.is_boxed ? all.count : units_for(all.lanes, tile.width);
    pitch = tile.is_boxed ? tile.height : quotient(tile.line_pitch(), tile.width);
  }
  to.invoke("tiles::FillBlocks",
            {reinterpreted(tile.tensor, tile.spec.element, element), pitch.text, count.text,
             blocks.text, value.text},
            {element_text(element)});
}

/// The operand before the destination, if there are more than `plain_count`.
mlir::Value scale_of(mlir::Operation* op, unsigned plain_count) {
  return op->getNumOperands() > plain_count ? op->getOperand(plain_count - 1) : mlir::Value();
}

void move(Emitter& to, mlir::Operation* op, chip::Opcode opcode) {
  Move move{op, Layout(to, op->getOperands().back()), Layout(to, op->getOperand(0))};
  move.scale = scale_of(op, opcode == TMov ? 2 : 4);
  if (opcode != TMov) {
    (opcode == TInsert ? move.dst_corner : move.src_corner) = {
        to.shorten(to[op->getOperand(1)], "row"), to.shorten(to[op->getOperand(2)], "col")};
  }
  const auto mode = op->getAttrOfType<pto::AccToVecAttr>("accToVecMode");
  if (mode && move.dst.spec.memory == Memory::Vec) move.receivers = mode.getValue();
  if (opcode == TExtract || move.src.spec.memory == Memory::Mat) {
    move.extents = move.dst.valid;
  } else {
    move.extents = {
        quotient(move.src.valid.rows, move.receivers == pto::AccToVec::SplitRows ? 2 : 1),
        quotient(move.src.valid.cols, move.receivers == pto::AccToVec::SplitCols ? 2 : 1)};
  }
  move_tile(to, move);
}

bool is_plain_in_ub(mlir::Type type) {
  const auto tile = llvm::dyn_cast<pto::TileBufType>(type);
  return !tile ||
         (tile.getSpec().memory == Memory::Vec && tile.getSpec().box_order == pto::BoxOrder::None);
}

}  // namespace

bool emit_cube(Emitter& to, mlir::Operation* op) {
  const chip::Instruction* row = pto::instruction_of(op);
  if (row == nullptr || llvm::all_of(op->getOperandTypes(), is_plain_in_ub)) return false;
  if (const auto phase = op->getAttrOfType<pto::AccPhaseAttr>("accPhase");
      phase && phase.getValue() != pto::AccPhase::Unspecified) {
    refuse_form(op, "with an accPhase", "order the product and the store with flags");
  }
  if (const auto phase = op->getAttrOfType<pto::StorePhaseAttr>("stPhase");
      phase && phase.getValue() != pto::StorePhase::Unspecified) {
    refuse_form(op, "with an stPhase", "order the product and the store with flags");
  }
  const mlir::Value last = op->getOperands().back();
  if (row->pipe == chip::Pipe::M) {
    multiply(to, op, *row);
  } else if (row->opcode == TLoad) {
    transfer_cube_tile(to, op, Layout(to, last), to.view(op->getOperand(0)), /*stores=*/false);
  } else if (row->opcode == TStore) {
    transfer_cube_tile(to, op, Layout(to, op->getOperand(0)), to.view(last), /*stores=*/true,
                       scale_of(op, 2));
  } else if (llvm::is_contained({TMov, TExtract, TInsert}, row->opcode)) {
    move(to, op, row->opcode);
  } else if (row->opcode == TFillPad && pto::spec_of(last).memory == Memory::Mat) {
    fill_pad(to, op);
  } else if (row->opcode == TExpands && pto::spec_of(last).memory == Memory::Mat) {
    fill(to, op);
  } else {
    return false;
  }
  return true;
}

}  // namespace tw::ascend::emit::asc
