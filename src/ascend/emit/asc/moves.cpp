// Copies within UB, and the instructions that write without reading. The vector unit takes rows
// that start on a block, and the scalar unit any others.

#include "ascend/emit/asc/expansion.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers move_helpers = R"(
// A copy that every chip has: it adds 0 to the lanes as integers.
template <class T>
__aicore__ inline void MoveRows(const Rows<T>& dst, const Rows<T>& src, int32_t rows, int32_t cols) {
  if constexpr (sizeof(T) == 2) {
    AddsRows<int16_t>(dst.template As<int16_t>(), src.template As<int16_t>(), 0, rows, cols);
  } else {
    AddsRows<int32_t>(dst.template As<int32_t>(), src.template As<int32_t>(), 0, rows, cols);
  }
}

// Fills each row from lane `first`, which may lie inside a block, up to `end`.
template <class T>
__aicore__ inline void FillRows(const Rows<T>& dst, T value, int32_t rows, int32_t first, int32_t end) {
  const int32_t skipped = first % (32 / sizeof(T));
  const int32_t head = skipped == 0 ? 0 : Least(end - first, 32 / sizeof(T) - skipped);
  const int32_t at_once = dst.Blocks() <= 255 ? 255 : 1;
  for (int32_t row = 0; row < rows && head > 0; row += at_once) {
    uint64_t lanes[2] = {((uint64_t(1) << head) - 1) << skipped, 0};
    Duplicate(dst.At(row, first - skipped), value, lanes, Least(at_once, rows - row), 1, dst.Blocks());
  }
  if (first + head < end) DuplicateRows<T>(dst.From(first + head), value, rows, end - first - head);
}

// It turns 16 rows of a block at a time. What has no place in `dst` goes to that place in `rest`.
template <class T>
__aicore__ inline void TransposeRows(const Rows<T>& dst, const Rows<T>& src, int32_t rows, int32_t cols,
                                     const Rows<T>& rest) {
  constexpr int32_t block = 32 / sizeof(T);
  for (int32_t row = 0; row < rows; row += 16) {
    const bool may_repeat = block > 8 || row + 8 < rows || dst.pitch == rest.pitch;
    for (int32_t col = 0, repeats = 0; col < cols; col += repeats * block) {
      repeats = may_repeat && cols - col >= block ? Least(255, (cols - col) / block) : 1;
      // Of bytes, a call moves one half of each block.
      for (int32_t part = 0; part < block && col + part < cols; part += 16) {
        LocalTensor<T> to[16], from[16];
        for (int32_t i = 0; i < 16; ++i) {
          const int32_t line = block == 8 ? col + i / 2 : col + part + i;
          const int32_t lane = block == 8 ? row + i % 2 * 8 : row / block * block;
          from[i] = src.At(Least(row + i, rows - 1), col);
          to[i] = (line < cols && lane < rows ? dst : rest).At(line, lane);
        }
        TransDataTo5HD<T>(to, from, TransDataTo5HDParams(row % block != 0, part != 0, repeats,
                                                         repeats > 1 ? block * dst.Blocks() : 0, repeats > 1));
      }
    }
  }
}
)";

namespace {

/// Into `dst`, to the end of the last block of each row, or else into the room that it returns.
Matrix call_transpose(Expansion& op, const Matrix& src, const Matrix* dst) {
  const int64_t block = src.lanes_per_block();
  const mlir::Type type = src.element.isBF16() ? op.integer(2) : src.element;
  const Matrix room =
      op.temporary(src.element, literal(round_up(src.cols.range.high, block)),
                   literal(round_up(src.rows.range.high, std::max<int64_t>(block, 16))));
  op.helper("TransposeRows", type,
            {(dst != nullptr ? *dst : room).as(type).text(), src.as(type).text(), src.rows.text,
             src.cols.text, room.as(type).text()});
  return room.corner(src.cols, src.rows);
}

}  // namespace

Matrix transposed(Expansion& op, const Matrix& src) {
  Matrix result = call_transpose(op, src, nullptr);
  op.barrier();
  return result;
}

namespace recipes {
namespace {

/// A rectangle of a tile, in the tile's own rows and columns.
Matrix rectangle(const Tile& tile, const Expr& row, const Expr& col, const Expr& rows,
                 const Expr& cols) {
  const Matrix all = matrix_of(tile);
  if (tile.spec.is_row_major()) return all.part(row, col, rows, cols);
  // NOLINTNEXTLINE(readability-suspicious-call-argument): its matrix is the transpose
  return all.part(col, row, cols, rows);
}

void copy_by_scalars(Expansion& op, const Matrix& dst, const Matrix& src, bool transposes) {
  op.for_each_lane(dst, [&](const Expr& i, const Expr& j) {
    op.set_lane(dst, i, j,
                Expansion::get_lane(src.as(dst.element), transposes ? j : i, transposes ? i : j));
  });
}

void copy_transposed(Expansion& op, const Matrix& dst, const Matrix& src) {
  if (!dst.starts_block() || !src.starts_block()) return copy_by_scalars(op, dst, src, true);
  const int64_t block = src.lanes_per_block();
  const bool may_run_on = (src.rows.constant() && src.rows.range.low % block == 0) ||
                          (op.has_our_tiles() && has_fresh_result(op.op));
  const auto turn = [&](const Piece& piece) {
    const Matrix lines = piece.of(dst);
    const Matrix part = Piece{piece.col, piece.row, piece.cols, piece.rows}.of(src);
    if (may_run_on) {
      call_transpose(op, part, &lines);
    } else {
      op.copy(lines, transposed(op, part));
    }
  };
  op.in_pieces(dst, 1, turn, block);
}

/// A rectangle's top left corner in a tile.
struct Corner {
  Tile tile;
  Expr row = literal(0);
  Expr col = literal(0);
};

void copy_rectangle(Expansion& op, const Corner& to, const Corner& from, const Expr& rows,
                    const Expr& cols) {
  const Matrix dst = rectangle(to.tile, to.row, to.col, rows, cols);
  const Matrix src = rectangle(from.tile, from.row, from.col, rows, cols);
  if (dst.lane_bytes() != src.lane_bytes()) op.refuse("between types of two sizes");
  if (to.tile.spec.order != from.tile.spec.order) return copy_transposed(op, dst, src);
  if (dst.starts_block() && src.starts_block()) return op.copy(dst, src);

  const auto lane_of = [](const Corner& corner) {
    return corner.tile.spec.is_row_major() ? corner.col : corner.row;
  };
  const Expr lane = exact(lane_of(to), '+', lane_of(from));
  if (lane.constant()) return copy_by_scalars(op, dst, src, false);
  op.to.lines.open(cat("if (", infix(lane, "%", literal(dst.lanes_per_block())).text, " == 0)"));
  op.copy(dst, src);
  op.to.lines.reopen("else");
  copy_by_scalars(op, dst, src, false);
  op.to.lines.close();
}

/// Collects the instructions that use a tile or its aliases. False if anything else does.
bool collect_users(mlir::Value tile, llvm::SmallVector<mlir::Operation*>& users) {
  return llvm::all_of(tile.getUsers(), [&](mlir::Operation* user) {
    if (llvm::isa<pto::SubviewOp, pto::BitcastOp, pto::TReshapeOp>(user)) {
      return collect_users(user->getResult(0), users);
    }
    users.push_back(user);
    return pto::instruction_of(user) != nullptr;
  });
}

/// Whether only the vector unit uses the result, and surely does: then all else waits for that.
bool stays_in_vector_unit(const Expansion& op) {
  llvm::SmallVector<mlir::Operation*> users;
  if (!op.has_our_tiles() || !has_fresh_result(op.op) ||
      !collect_users(op.op->getOperands().back(), users)) {
    return false;
  }
  llvm::erase(users, op.op);
  const auto is_vector_work = [](mlir::Operation* user) {
    return pto::instruction_of(user)->pipe == chip::Pipe::V;
  };
  const auto is_sure = [&](mlir::Operation* user) { return user->getBlock() == op.op->getBlock(); };
  return llvm::all_of(users, is_vector_work) && llvm::any_of(users, is_sure);
}

/// Fills the rows of `all` from lane `first` to their end.
void fill_from(Expansion& op, const Matrix& all, const Expr& first, const Expr& value) {
  if (all.rows.range.high <= 0 || first.range.low >= all.cols.range.high) return;
  if (first.constant() && first.range.low % all.lanes_per_block() == 0) {
    return op.fill(all.part(literal(0), first, all.rows, exact(all.cols, '-', first)), value);
  }
  if (all.lane_bytes() > 1) {
    return op.helper("FillRows", all.element,
                     {all.text(), value.text, all.rows.text, first.text, all.cols.text});
  }
  fill_from(op, all.as(op.integer(2, /*is_unsigned=*/true)), units_for(first, 2), doubled(value));
  unless_empty(op.to, parity_of(first), [&] {
    op.for_each_lane(all.corner(all.rows, literal(1)), [&](const Expr& row, const Expr& /*col*/) {
      op.set_lane(all, row, first, value);
    });
  });
}

}  // namespace

void move(Expansion& op, const std::string& /*function*/) {
  const Tile from = op.tile(0);
  const Tile to = op.destination();
  copy_rectangle(op, {to}, {from}, least(valid_rows(to), valid_rows(from)),
                 least(valid_cols(to), valid_cols(from)));
}

void extract(Expansion& op, const std::string& /*function*/) {
  const Tile to = op.destination();
  copy_rectangle(op, {to}, {op.tile(0), op.to[op.input(1)], op.to[op.input(2)]}, valid_rows(to),
                 valid_cols(to));
}

void insert(Expansion& op, const std::string& /*function*/) {
  const Tile from = op.tile(0);
  copy_rectangle(op, {op.destination(), op.to[op.input(1)], op.to[op.input(2)]}, {from},
                 valid_rows(from), valid_cols(from));
}

void concatenate(Expansion& op, const std::string& /*function*/) {
  const Tile to = op.destination();
  const Expr middle = valid_cols(op.tile(0));
  copy_rectangle(op, {to}, {op.tile(0)}, valid_rows(to), middle);
  copy_rectangle(op, {to, literal(0), middle}, {op.tile(1)}, valid_rows(to),
                 valid_cols(op.tile(1)));
}

void fill(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = matrix_of(op.destination());
  op.fill(dst, op.scalar(0, dst.element));
}

void fill_pad(Expansion& op, const std::string& /*function*/) {
  const Tile from = op.tile(0);
  const Tile to = op.destination();
  const Expr zero = literal(0);
  const pto::TileSpec own = pto::spec_of(op.op->getOperands().back());
  const Matrix all = rectangle(to, zero, zero, literal(own.shape.rows), literal(own.shape.cols));
  const Matrix kept = rectangle(to, zero, zero, valid_rows(from), valid_cols(from));
  if (!all.starts_with(matrix_of(from)) || all.pitch != matrix_of(from).pitch) {
    copy_rectangle(op, {to}, {from}, valid_rows(from), valid_cols(from));
    op.barrier();
  }
  const Expr pad = pad_of(to.spec);
  const Expr rows = least(kept.rows, all.rows);
  fill_from(op, all.corner(rows, all.cols), kept.cols, pad);
  const Expr below = exact(all.rows, '-', rows);
  unless_empty(op.to, below, [&] { op.fill(all.rows_from(rows, below), pad); });
}

void transpose(Expansion& op, const std::string& /*function*/) {
  const Tile from = op.tile(0);
  const Tile to = op.destination();
  const Matrix dst = rectangle(to, literal(0), literal(0), valid_cols(from), valid_rows(from));
  if (to.spec.order != from.spec.order) return op.copy(dst, matrix_of(from));
  copy_transposed(op, dst, matrix_of(from));
}

void triangle(Expansion& op, const std::string& /*function*/) {
  const Matrix dst = op.rows(op.destination());
  const bool is_upper = op.flag("upperOrLower");
  const Expr diagonal =
      least(call("arith::smax", {op.to[op.input(0)], exact(literal(0), '-', dst.rows)}), dst.cols);
  op.fill(dst, op.number(is_upper ? 1 : 0, dst.element));
  op.barrier();
  for_each(op.to, dst.rows, 1, "row", [&](const Expr& row) {
    const Expr end = exact(exact(row, '+', diagonal), '+', literal(is_upper ? 0 : 1));
    Expr cols = op.to.shorten(least(end, dst.cols), "cols");
    cols.range = {0, dst.cols.range.high};
    unless_empty(op.to, cols, [&] {
      op.fill(dst.part(row, literal(0), literal(1), cols),
              op.number(is_upper ? 0 : 1, dst.element));
    });
  });
}

/// PTO counts on the scalar unit, and so has ordered this against that.
void sequence(Expansion& op, const std::string& /*function*/) {
  const Matrix given = op.rows(op.destination());
  const Matrix dst = given.corner(literal(1), given.cols).as(op.integer(given.lane_bytes()));
  const bool descends = op.flag("descending");
  op.order("S_V");
  op.to.invoke("CreateVecIndex",
               {dst.tensor, op.scalar(0, dst.element, descends).text, dst.cols.text});
  if (descends) {
    op.barrier();
    op.compute("Mul", dst, dst, op.number(-1, dst.element));
  }
  if (stays_in_vector_unit(op)) return op.barrier();
  op.order("V_S");
}

void set_lane(Expansion& op, const std::string& /*function*/) {
  const Tile tile = op.to.tile(op.op->getOperands().back());
  op.to.invoke(tile.name + ".SetValue",
               {op.to[op.input(0)].text, op.scalar(1, tile.spec.element).text});
}

void print(Expansion& op, const std::string& /*function*/) {
  const Matrix src = matrix_of(op.tile(0));
  for_each(op.to, src.rows, 1, "row", [&](const Expr& row) {
    op.to.invoke("DumpTensor", {src.rows_from(row, literal(1)).tensor, row.text, src.cols.text});
  });
}

}  // namespace recipes
}  // namespace tw::ascend::emit::asc
