// Comparisons, which give a bit for each lane, and choices by those bits.
//
// Before the 950, `Compare` takes only whole repeats, and each `Select` waits for the vector unit.
// So where a tile of bits goes only from the one to the other, its rows follow each other as those
// of the lanes do, padding and all, and one call serves all rows.

#include "ascend/emit/asc/expansion.h"
#include "ascend/plan/tiles.h"
#include "ir/pto/open_ended.h"

namespace tw::ascend::emit::asc {

Helpers comparison_helpers = R"(
// A comparison reads whole repeats. Where those would leave the tensor, it reads a copy in `stage`.
template <class T>
__aicore__ inline void CompareRows(const Rows<uint8_t>& bits, const Rows<T>& a, const Rows<T>& b, CMPMODE mode,
                                   int32_t rows, int32_t cols, const Rows<T>& stage = {}) {
  const int32_t reach = UnitsFor(cols, 256 / sizeof(T)) * 256 / sizeof(T);
  for (int32_t row = 0, staged = 0; row < rows; ++row) {
    const bool fits = reach <= Least(a.At(row).GetSize(), b.At(row).GetSize());
    const int32_t done = fits ? reach : cols / 256 * 256;
    if (done > 0) Compare(bits.At(row), a.At(row), b.At(row), mode, done);
    if (done >= cols) continue;
    if (staged++ > 0) PipeBarrier<PIPE_V>();
    MoveRows<T>({stage.At(0), 0}, {a.At(row, done), 0}, 1, cols - done);
    MoveRows<T>({stage.At(1), 0}, {b.At(row, done), 0}, 1, cols - done);
    PipeBarrier<PIPE_V>();
    Compare(bits.At(row, done / 8), stage.At(0), stage.At(1), mode, reach - done);
  }
}

// A comparison reads whole repeats. Where those would leave the tensor, it reads a copy in `stage`.
template <class T>
__aicore__ inline void CompareScalarRows(const Rows<uint8_t>& bits, const Rows<T>& a, T value, CMPMODE mode,
                                         int32_t rows, int32_t cols, const Rows<T>& stage = {}) {
  const int32_t reach = UnitsFor(cols, 256 / sizeof(T)) * 256 / sizeof(T);
  for (int32_t row = 0, staged = 0; row < rows; ++row) {
    const int32_t done = reach <= int32_t(a.At(row).GetSize()) ? reach : cols / 256 * 256;
    if (done > 0) CompareScalar(bits.At(row), a.At(row), value, mode, done);
    if (done >= cols) continue;
    if (staged++ > 0) PipeBarrier<PIPE_V>();
    MoveRows<T>(stage, {a.At(row, done), 0}, 1, cols - done);
    PipeBarrier<PIPE_V>();
    CompareScalar(bits.At(row, done / 8), stage.first, value, mode, reach - done);
  }
}

// Clears the bits after the first `cols` of each row, to the end of their word.
__aicore__ inline void ClearLastBits(const Rows<uint16_t>& bits, const LocalTensor<uint16_t>& work, int32_t rows,
                                     int32_t cols) {
  if (cols % 16 == 0) return;
  Duplicate(work, uint16_t((1 << cols % 16) - 1), 16);
  PipeBarrier<PIPE_V>();
  uint64_t word[2] = {uint64_t(1) << cols / 16 % 16, 0};
  const int32_t at_once = bits.Blocks() <= 255 ? 255 : 1;
  for (int32_t row = 0; row < rows; row += at_once) {
    const LocalTensor<uint16_t> last = bits.At(row, cols / 256 * 16);
    And(last, last, work, word, Least(at_once, rows - row), BinaryRepeatParams(1, 1, 1, bits.Blocks(), bits.Blocks(), 0));
  }
}
)";

namespace recipes {
namespace {

using enum chip::Opcode;
using mlir::Operation;
using mlir::Value;
using pto::CmpMode;

/// So many lanes have a block of bits.
constexpr int64_t lanes_per_block_of_bits = 8 * chip::block_bytes;

bool selects_by(Operation* op, Value bits) {
  return plan::is_any_of(op, {TSel, TSelS}) && op->getOperand(0) == bits;
}

bool compares_into(Operation* op, Value bits) {
  return plan::is_any_of(op, {TCmp, TCmpS}) && op->getOperands().back() == bits;
}

CmpMode mode_of(Operation* comparison) {
  const auto mode = comparison->getAttrOfType<pto::CmpModeAttr>("cmpMode");
  return mode ? mode.getValue() : CmpMode::Eq;
}

/// Whether nothing but selections reads the tile, so that nobody sees how it holds its bits.
bool is_private(Value bits) {
  return bits.getDefiningOp<pto::AllocTileOp>() &&
         llvm::all_of(bits.getUsers(), [&](Operation* op) {
           return selects_by(op, bits) || compares_into(op, bits);
         });
}

/// Whether its rows lie `width` lanes apart, and all of those are its own.
bool has_width(Value tile, int64_t width) {
  const pto::TileSpec spec = pto::spec_of(tile);
  if (!spec.is_row_major() || spec.shape.cols != width) return false;
  Operation* op = tile.getDefiningOp();
  return !llvm::isa_and_present<pto::SubviewOp, pto::BitcastOp>(op) ||
         has_width(op->getOperand(0), width);
}

/// Whether the lanes between the valid rows of the instruction's result hold nothing.
bool may_spoil_padding(Operation* op) {
  const pto::TileSpec spec = pto::spec_of(op->getOperands().back());
  return spec.valid.cols == spec.shape.cols || has_fresh_result(op);
}

/// Whether the bits are held as one row. Only our own lowering says what padding is for.
bool is_held_flat(const Expansion& op, Value bits) {
  if (op.is_a5() || !op.to.file.options.is_tile_kernel || !is_private(bits)) return false;
  if (pto::spec_of(bits).shape.rows == 1) return false;
  int64_t width = 0;
  for (Operation* user : bits.getUsers()) {
    if (selects_by(user, bits) && !may_spoil_padding(user)) return false;
    for (mlir::OpOperand& operand : user->getOpOperands()) {
      const Value tile = operand.get();
      const bool has_lanes = llvm::isa<pto::TileBufType>(tile.getType()) && tile != bits &&
                             pto::role_of(operand) != chip::Role::Scratch;
      if (has_lanes && width == 0) width = pto::spec_of(tile).shape.cols;
      if (has_lanes && !has_width(tile, width)) return false;
    }
  }
  return true;
}

/// Whether the bits say "equal" for "not equal", which integers lack, and selections swap their
/// tiles.
bool is_held_inverted(const Expansion& op, Value bits) {
  return !op.is_a5() && is_private(bits) && llvm::all_of(bits.getUsers(), [&](Operation* user) {
    if (selects_by(user, bits)) return plan::is_any_of(user, {TSel});
    return mode_of(user) == CmpMode::Ne && pto::spec_of(user->getOperand(0)).element.isInteger();
  });
}

Source flat(const Source& source) {
  const auto* matrix = std::get_if<Matrix>(&source);
  return matrix != nullptr ? Source(matrix->flat()) : source;
}

std::string row_text(const Source& source, const Expr& row) {
  const auto* matrix = std::get_if<Matrix>(&source);
  if (matrix == nullptr) return std::get<Expr>(source).text;
  return advanced(matrix->tensor, matrix->index(row, literal(0)));
}

Matrix bits_for(const Expansion& op, const Tile& tile, const Matrix& lanes) {
  return op.rows(tile)
      .as(op.integer(1, /*is_unsigned=*/true))
      .corner(lanes.rows, units_for(lanes.cols, 8));
}

void call_compare(Expansion& op, CmpMode mode, const Matrix& bits, const Matrix& a,
                  const Source& b) {
  const auto* other = std::get_if<Matrix>(&b);
  const std::string function = other != nullptr ? "Compare" : "CompareScalar";
  const std::string test = "CMPMODE::" + stringifyEnum(mode).upper();
  const int64_t width = a.lanes_per_repeat();
  const auto may_be_overread = [&](size_t input) {
    return !op.is_tile(input) || pto::slack_of(op.input(input)) >= repeat_bytes - chip::block_bytes;
  };
  const bool rounds_up = a.tensor == op.tile(0).name && may_be_overread(0) && may_be_overread(1);
  if (op.is_a5() || rounds_up || (a.cols.constant() && a.cols.range.low % width == 0)) {
    const Expr count = rounds_up ? exact(units_for(a.cols, width), '*', literal(width)) : a.cols;
    for_each(op.to, a.rows, 1, "row", [&](const Expr& row) {
      op.to.invoke(function,
                   {row_text(bits, row), row_text(a, row), row_text(b, row), test, count.text});
    });
    return;
  }
  const int64_t staged = std::min(lanes_per_block_of_bits, round_up(a.cols.range.high, width));
  const Matrix stage = op.temporary(a.element, literal(other != nullptr ? 2 : 1), literal(staged));
  op.helper(function + "Rows", a.element,
            {bits.text(), a.text(), other != nullptr ? other->text() : std::get<Expr>(b).text, test,
             a.rows.text, a.cols.text, stage.text()});
}

Source as_floats(Expansion& op, const Source& source) {
  const auto* matrix = std::get_if<Matrix>(&source);
  if (matrix == nullptr) return call("float", std::get<Expr>(source));
  Matrix floats = op.temporary(op.real(4), matrix->rows, matrix->cols);
  op.convert(floats, *matrix);
  return floats;
}

/// Before the 950, integers have 32 bits, and are only equal or not.
void compare_into(Expansion& op, CmpMode mode, const Matrix& bits, const Matrix& a,
                  const Source& b) {
  if (op.is_a5() || !a.element.isInteger() || (a.lane_bytes() == 4 && mode == CmpMode::Eq)) {
    return call_compare(op, mode, bits, a, b);
  }
  if (a.lane_bytes() == 2) {
    const Source first = as_floats(op, a);
    const Source second = as_floats(op, b);
    op.barrier();
    return call_compare(op, mode, bits, std::get<Matrix>(first), second);
  }
  if (mode == CmpMode::Ne) {
    call_compare(op, CmpMode::Eq, bits, a, b);
  } else {
    const Matrix bound = op.temporary_like(a);
    op.compute(mode == CmpMode::Ge || mode == CmpMode::Lt ? "Min" : "Max", bound, a, b);
    op.barrier();
    call_compare(op, CmpMode::Eq, bits, bound, b);
    if (mode == CmpMode::Ge || mode == CmpMode::Le) return;
  }
  op.barrier();
  const Matrix words = bits.as(op.integer(2, /*is_unsigned=*/true));
  op.apply("Not", words, {words});
}

/// Before the 950, `Select` takes only floats, of which it changes no bit.
void select_into(Expansion& op, const Matrix& dst, const Matrix& bits, const Matrix& a, Source b) {
  const mlir::Type type = op.is_a5() ? dst.element : op.real(dst.lane_bytes());
  const auto* other = std::get_if<Matrix>(&b);
  const char* mode =
      other != nullptr ? "SELMODE::VSEL_TENSOR_TENSOR_MODE" : "SELMODE::VSEL_TENSOR_SCALAR_MODE";
  if (other != nullptr) {
    b = other->as(type);
  } else if (type != dst.element) {
    b = call("arith::bit_cast<" + element_text(type) + ">", std::get<Expr>(b));
  }
  for_each(op.to, dst.rows, 1, "row", [&](const Expr& row) {
    op.to.invoke("Select", {row_text(dst.as(type), row), row_text(bits, row),
                            row_text(a.as(type), row), row_text(b, row), mode, dst.cols.text});
  });
}

}  // namespace

void compare(Expansion& op, const std::string& /*function*/) {
  const Value result = op.op->getOperands().back();
  const CmpMode mode = is_held_inverted(op, result) ? CmpMode::Eq : mode_of(op.op);
  const Matrix a = op.rows(op.tile(0));
  const Source b = op.source(1, a);
  unless_empty(op.to, {a.rows, a.cols}, [&] {
    if (is_held_flat(op, result)) {
      return compare_into(op, mode, bits_for(op, op.destination(), a.flat()), a.flat(), flat(b));
    }
    const Matrix bits = bits_for(op, op.destination(), a);
    compare_into(op, mode, bits, a, b);
    const bool has_whole_bytes = a.cols.constant() && a.cols.range.low % 8 == 0;
    if (op.is_a5() || has_whole_bytes || is_private(result)) return;
    // The bits past a buffer-level comparison's count are undefined.
    if (pto::is_open_ended(pto::underlying_buffer(result))) return;
    const mlir::Type word = op.integer(2, /*is_unsigned=*/true);
    const Matrix work = op.temporary(word, literal(1), literal(16));
    op.helper("ClearLastBits", {}, {bits.as(word).text(), work.tensor, a.rows.text, a.cols.text});
  });
}

void select(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  const bool is_inverted = is_held_inverted(op, op.input(0));
  const Matrix a = op.matrix(is_inverted ? 2 : 1, dst);
  const Source b = op.source(is_inverted ? 1 : 2, dst);
  unless_empty(op.to, {dst.rows, dst.cols}, [&] {
    if (is_held_flat(op, op.input(0))) {
      return select_into(op, dst.flat(), bits_for(op, op.tile(0), dst.flat()), a.flat(), flat(b));
    }
    select_into(op, dst, bits_for(op, op.tile(0), dst), a, b);
  });
}

void leaky_relu_by_tile(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  const Matrix a = op.matrix(0, dst);
  unless_empty(op.to, {dst.rows, dst.cols}, [&] {
    const Matrix bits =
        op.temporary(op.integer(1, /*is_unsigned=*/true), dst.rows, units_for(dst.cols, 8));
    const Matrix product = op.temporary_like(dst);
    op.compute("Mul", product, a, op.matrix(1, dst));
    compare_into(op, CmpMode::Gt, bits, a, op.number(0, a.element));
    op.barrier();
    select_into(op, dst, bits, a, product);
  });
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc
