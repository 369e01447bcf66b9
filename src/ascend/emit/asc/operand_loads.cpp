// Loads from L1 into L0A and L0B, where `Mmad` wants fractals with no gaps between them.
//
//   A2, A3   to L0A, or transposed     as the image of a 1x1 convolution
//            to L0B as they are        runs of fractals
//            bytes, transposed         squares of two fractals
//   950      all                       a grid of fractals
//
// A transposition of bytes or of f32 writes fractals in pairs. Where an odd one would land in the
// next row or column, those go one at a time, each after the one before.

#include "ascend/emit/asc/cube.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {

Helpers operand_helpers = R"(
// Reads `lines` by `lanes` of a matrix that is `height` lines high, as an image of one row.
template <class T>
__aicore__ inline void LoadAsImage(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   int32_t height, int32_t lines, int32_t lanes, bool transposes) {
  LoadData3DParamsV2<T> image;
  image.l1H = 1;
  image.l1W = height;
  image.channelSize = image.kExtension = UnitsFor(lanes * sizeof(T), 32) * 32 / sizeof(T);
  image.mExtension = sizeof(T) == 4 ? UnitsFor(lines, 8) * 8 : UnitsFor(lines, 16) * 16;
  image.enTranspose = transposes;
  LoadData(dst, src, image);
}

// Each row of fractals in L0A overwrites the odd one that the row before has left.
__aicore__ inline void LoadLeftTransposed(const LocalTensor<float>& dst,
                                          const LocalTensor<float>& src, int32_t height,
                                          int32_t lines, int32_t lanes) {
  const int32_t across = UnitsFor(lines, 8), step = across % 2 == 0 ? lanes : 16;
  for (int32_t row = 0; row < lanes; row += step) {
    if (row > 0) PipeBarrier<PIPE_MTE1>();
    LoadAsImage(dst[row * across * 8], src[row * height], height, lines, Least(step, lanes - row), true);
  }
}

// Packs `down` by `across` fractals, in as few runs as can be.
template <class T>
__aicore__ inline void LoadFractals(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                    int32_t height, int32_t down, int32_t across) {
  constexpr int32_t fractal = 512 / sizeof(T);
  const int32_t pitch = height / 16;
  if (pitch == down) {
    LoadData(dst, src, LoadData2DParams(0, down * across, 1, 0, 0, false, 0));
  } else if (down < across) {
    for (int32_t i = 0; i < down; ++i) {
      LoadData(dst[i * fractal], src, LoadData2DParams(i, across, pitch, 0, down - 1, false, 0));
    }
  } else {
    for (int32_t i = 0; i < across; ++i) {
      LoadData(dst[i * down * fractal], src, LoadData2DParams(i * pitch, down, 1, 0, 0, false, 0));
    }
  }
}

// Fills `down` by `across` fractals with transposed squares of 32 by 32 bytes.
template <class T>
__aicore__ inline void LoadSquares(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   int32_t height, int32_t down, int32_t across, bool is_left) {
  const int32_t below = is_left ? across : 1, beside = is_left ? 1 : down, pitch = height / 32;
  const int32_t squares = UnitsFor(down, 2);
  const bool spills = !is_left && down % 2 != 0;
  if (squares < across && !spills) {
    for (int32_t i = 0; i < squares; ++i) {
      LoadDataWithTranspose(dst[i * below * 1024], src,
                            LoadData2dTransposeParams(i * pitch, across, 1, beside - 1, below - 1));
    }
    return;
  }
  for (int32_t i = 0; i < across; ++i) {
    if (i > 0 && spills) PipeBarrier<PIPE_MTE1>();
    LoadDataWithTranspose(dst[i * beside * 512], src,
                          LoadData2dTransposeParams(i, squares, pitch, 2 * below - 1, below - 1));
  }
}

// Fills `across` columns of `down` fractals with transposed squares of 32 by 32 bytes.
template <class T>
__aicore__ inline void LoadSquareGrid(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      int32_t height, int32_t down, int32_t across) {
  const int32_t step = down % 2 == 0 ? across : 1;
  for (int32_t i = 0; i < across; i += step) {
    if (i > 0) PipeBarrier<PIPE_MTE1>();
    LoadData(dst[i * down * 512], src,
             LoadData2DParamsV2(2 * i, 0, 2 * step, UnitsFor(down, 2), height / 16, down, true, 0));
  }
}
)";

namespace {

using pto::Memory;

constexpr int64_t fractal_bytes = fractal_lines * chip::block_bytes;

void load_grid(Emitter& to, const Layout& dst, const std::string& src, const Expr& down,
               const Expr& across, const Expr& src_pitch, const Expr& dst_pitch, bool transposes) {
  to.invoke("LoadData",
            {dst.tensor, src,
             cat("LoadData2DParamsV2(0, 0, ", down.text, ", ", across.text, ", ", src_pitch.text,
                 ", ", dst_pitch.text, ", ", transposes ? "true" : "false", ", 0)")});
}

/// A left operand of one row, for the matrix-vector mode, goes 512 bytes at a time.
void load_row(Emitter& to, const Move& move, const std::string& source) {
  const int64_t unit = fractal_bytes / move.dst.spec.element_bytes();
  const Expr count = units_for(move.dst.valid.cols, unit);
  const Expr end = exact(move.src_corner.cols, '+', exact(count, '*', literal(unit)));
  if (!move.dst.is_one_line() || (move.src.is_boxed && !move.src.is_one_line()) ||
      move.dst.shape.cols % unit != 0 || end.range.low > move.src.shape.cols) {
    refuse_form(move.op, "of one row, but between plain rows of a multiple of 512 bytes,");
  }
  const Expr one = literal(1);
  unless_empty(to, count, [&] {
    if (to.file.is_a5()) return load_grid(to, move.dst, source, one, count, one, one, false);
    to.invoke("LoadData", {move.dst.tensor, source,
                           cat("LoadData2DParams(0, ", count.text, ", 1, 0, 0, false, 0)")});
  });
}

/// A load fills the whole of its destination, unless that is compact. On A2 and A3, PTO packs a
/// right operand of bytes unasked.
Pair extents_of(const Emitter& to, const Move& move) {
  const Layout& dst = move.dst;
  const bool is_right_bytes = dst.spec.memory == Memory::Right && dst.spec.element_bytes() == 1;
  if (dst.spec.compact == 1 || (is_right_bytes && !to.file.is_a5())) return dst.valid;
  const auto rest = [](int64_t own, int64_t source, const Expr& corner) {
    return least(literal(own), exact(literal(source), '-', corner));
  };
  return {rest(dst.shape.rows, move.src.shape.rows, move.src_corner.rows),
          rest(dst.shape.cols, move.src.shape.cols, move.src_corner.cols)};
}

void load_on_950(Emitter& to, const Move& move, const std::string& source, const Lines& lines) {
  const Layout& dst = move.dst;
  const Expr down = units_for(lines.count, fractal_lines);
  const Expr across = units_for(lines.lanes, dst.width);
  const Expr src_pitch = quotient(move.src.height, fractal_lines);
  const Expr dst_pitch = quotient(dst.height, fractal_lines);
  if (dst.lines_are_rows == move.src.lines_are_rows) {
    return load_grid(to, dst, source, down, across, src_pitch, dst_pitch, false);
  }
  if (dst.spec.element_bytes() == 1 && dst_pitch.constant().value_or(1) % 2 != 0) {
    return to.invoke("tiles::LoadSquareGrid",
                     {dst.tensor, source, move.src.height.text, dst_pitch.text, across.text});
  }
  const int64_t side = std::max(dst.width, fractal_lines);
  load_grid(to, dst, source, quotient(whole_units(lines.lanes, side), fractal_lines),
            quotient(whole_units(lines.count, side), dst.width), src_pitch, dst_pitch, true);
}

void load_on_910(Emitter& to, const Move& move, const std::string& source, const Lines& lines) {
  const Layout& dst = move.dst;
  const bool is_left = dst.spec.memory == Memory::Left;
  const bool transposes = dst.lines_are_rows != move.src.lines_are_rows;
  if (dst.spec.compact != 1 && dst.shape != dst.spec.shape) {
    refuse_form(move.op, "into a part of a tile in L0A or L0B", "give that part a tile of its own");
  }
  std::vector<std::string> arguments = {dst.tensor, source, move.src.height.text};
  const auto invoke = [&](const char* helper, const Expr& first, const Expr& second,
                          std::optional<bool> option = {}) {
    llvm::append_values(arguments, first.text, second.text);
    if (option) arguments.emplace_back(*option ? "true" : "false");
    to.invoke(cat("tiles::", helper), arguments);
  };
  const Expr down = units_for(lines.count, fractal_lines);
  const Expr across = units_for(lines.lanes, dst.width);
  if (!transposes && is_left) {
    invoke("LoadAsImage", whole_units(lines.count, fractal_lines), lines.lanes, false);
  } else if (!transposes) {
    invoke("LoadFractals", down, across);
  } else if (dst.spec.element_bytes() == 1) {
    invoke("LoadSquares", down, across, is_left);
  } else if (is_left && dst.spec.element.isF32() && across.constant().value_or(1) % 2 != 0) {
    invoke("LoadLeftTransposed", lines.lanes, lines.count);
  } else {
    invoke("LoadAsImage", lines.lanes, lines.count, is_left);
  }
}

}  // namespace

void load_operand(Emitter& to, const Move& move) {
  const Layout& dst = move.dst;
  const Layout& src = move.src;
  const Lines corner = src.lines(move.src_corner);
  const std::string source = reinterpreted(src.at(corner), src.spec.element, dst.spec.element);
  const bool is_row = src.is_one_line() || dst.is_one_line();
  if (is_row && dst.spec.memory == Memory::Left && src.lines_are_rows) {
    return load_row(to, move, source);
  }
  if (is_row || !src.has_columns || !dst.is_boxed || src.spec.box_bytes != fractal_bytes) {
    refuse_form(move.op, "from a tile that is not NZ or ZN", "load the mat tile as one of those");
  }
  if (is_known_ragged(corner.count, fractal_lines) || is_known_ragged(corner.lanes, src.width)) {
    refuse_form(move.op, "from the middle of a fractal");
  }
  if (dst.lines_are_rows != src.lines_are_rows) {
    const int64_t side = std::max(dst.width, fractal_lines);
    const bool writes_pairs = to.file.is_a5() || dst.spec.memory == Memory::Left;
    if (is_known_ragged(dst.all().count, side) || is_known_ragged(src.height, side) ||
        (writes_pairs && is_known_ragged(dst.all().lanes, side))) {
      refuse_form(move.op, "that transposes half of a square of two fractals",
                  cat("make the shapes of both tiles multiples of ", side));
    }
  }
  const Pair extents = extents_of(to, move);
  unless_empty(to, {extents.rows, extents.cols}, [&] {
    (to.file.is_a5() ? load_on_950 : load_on_910)(to, move, source, dst.lines(extents));
  });
}

}  // namespace tw::ascend::emit::asc
