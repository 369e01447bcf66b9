// The calls of an expansion that go lane by lane: with a count, with a mask and repeats, or through
// a helper that sweeps the rows.

#include "ascend/emit/asc/expansion.h"
#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

bool is_any_of(llvm::StringRef function, llvm::StringRef names) {
  return mentions(names, function);
}

/// Whether calls for different rows could touch the same bytes.
bool is_shifted_over(const Matrix& dst, const Matrix& src) {
  if (!dst.address || !src.address) {
    return dst.starts_with(src) && !src.repeats_block &&
           dst.pitch * dst.lane_bytes() != src.pitch * src.lane_bytes();
  }
  const auto end = [](const Matrix& each) {
    const int64_t cols = each.repeats_block ? each.lanes_per_block() : each.cols.range.high;
    return *each.address + ((((each.rows.range.high - 1) * each.pitch) + cols) * each.lane_bytes());
  };
  const bool is_in_place = dst.address == src.address && dst.lane_bytes() == src.lane_bytes() &&
                           (dst.pitch == src.pitch || dst.rows.range.high <= 1);
  return !is_in_place && !src.repeats_block && *dst.address < end(src) && *src.address < end(dst);
}

/// One call with a mask and repeats, from a lane of the first row.
struct Strip {
  int64_t col;
  Expr mask;
  Expr repeats;
  /// A repeat is a row, and not the next lanes.
  bool goes_down;
};

/// The one or two calls that `tiles::Sweep` would make, where those are known.
llvm::SmallVector<Strip, 2> find_strips(llvm::ArrayRef<Matrix> all, int64_t width) {
  const Expr& rows = all[0].rows;
  const Expr& cols = all[0].cols;
  const int64_t whole = cols.range.high / width;
  const int64_t rest = cols.range.high % width;
  llvm::SmallVector<Strip, 2> strips;
  if (rows.is(1) && cols.constant() && whole <= max_repeats) {
    if (whole > 0) strips.push_back({0, literal(width), literal(whole), false});
    if (rest > 0) strips.push_back({whole * width, literal(rest), literal(1), false});
    return strips;
  }
  const auto has_no_gaps = [&](const Matrix& each) {
    return each.repeats_block ? each.pitch == 0 : cols.range.high == each.pitch;
  };
  const auto is_wide = [](const Matrix& each) { return each.pitch_in_blocks() > max_repeats; };
  const bool may_join_rows =
      cols.range.high < width && rows.range.high > 1 && llvm::all_of(all, has_no_gaps);
  if (rows.range.high > max_repeats || may_join_rows || llvm::any_of(all, is_wide)) return {};
  if (cols.range.high <= width) return {{0, cols, rows, true}};
  if (!cols.constant() || cols.range.high > 2 * width) return {};
  return {{0, literal(width), rows, true}, {width, literal(cols.range.high - width), rows, true}};
}

/// The arguments of such a call. `all` are its tensors, of which the first is the destination.
std::vector<std::string> strip_arguments(const Strip& strip, llvm::ArrayRef<Matrix> all,
                                         llvm::ArrayRef<std::string> extras, int64_t width) {
  std::vector<std::string> texts;
  std::vector<std::string> block_strides;
  std::vector<std::string> repeat_strides;
  for (const Matrix& each : all) {
    const int64_t step = each.repeats_block ? 0 : 1;
    texts.push_back(advanced(each.tensor, each.index(literal(0), literal(strip.col))));
    block_strides.push_back(cat(step));
    repeat_strides.push_back(
        cat(strip.goes_down ? each.pitch_in_blocks() : step * width / each.lanes_per_block()));
  }
  const std::string strides = joined(block_strides) + ", " + joined(repeat_strides);
  llvm::append_range(texts, extras);
  llvm::append_values(texts, strip.mask.text, strip.repeats.text,
                      all.size() == 1 ? strides : "{" + strides + "}");
  return texts;
}

}  // namespace

/// A count makes the vector unit change its mask, which takes as long as eight repeats of an add.
/// That matters unless calls need no barrier, as on the 950, or there is only one.
bool Expansion::takes_counts() const {
  const auto visit = [&](mlir::Operation* each) {
    const chip::Instruction* found = pto::instruction_of(each);
    return each != op && found != nullptr && found->pipe == chip::Pipe::V
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  };
  return is_a5() || !to.file.module.walk(visit).wasInterrupted();
}

void Expansion::apply(const std::string& function, const Matrix& dst,
                      llvm::ArrayRef<Matrix> sources, llvm::ArrayRef<std::string> extras) {
  if (dst.rows.range.high <= 0 || dst.cols.range.high <= 0) return;
  const auto arguments_of = [&](auto text_of, std::initializer_list<std::string> last) {
    std::vector<std::string> texts = {text_of(dst)};
    for (const Matrix& source : sources) texts.push_back(text_of(source));
    llvm::append_range(texts, extras);
    llvm::append_range(texts, last);
    return texts;
  };
  const auto whole = [](const Matrix& each) { return each.tensor; };
  llvm::SmallVector<mlir::Type> types = {dst.element};
  if (is_any_of(function, "Cast Axpy")) types.push_back(sources[0].element);
  const bool has_counts = function != "Copy";
  const bool is_shifted =
      llvm::any_of(sources, [&](const Matrix& each) { return is_shifted_over(dst, each); });
  // The 950 takes these only with a count.
  const bool has_repeats = (dst.lane_bytes() > 1 || function == "Cast") &&
                           !(function.starts_with("Shift") && sources.size() == 2);

  llvm::SmallVector<Matrix, 3> all = {dst};
  for (const Matrix& source : sources) all.push_back(source.corner(dst.rows, dst.cols));
  int64_t width = dst.lanes_per_repeat();
  for (const Matrix& source : sources) width = std::min(width, source.lanes_per_repeat());

  if (llvm::all_of(all, std::mem_fn(&Matrix::is_contiguous))) {
    const Expr count = exact(dst.rows, '*', dst.cols);
    const bool has_whole_repeats =
        count.constant() && count.range.low % width == 0 && count.range.low <= max_repeats * width;
    if (has_counts && (takes_counts() || is_shifted || !has_repeats ||
                       (count.constant() && !has_whole_repeats))) {
      return to.invoke(function, arguments_of(whole, {count.text}));
    }
    if (has_counts && !count.constant() && types.size() == 1) {
      return helper(function + "Lanes", {}, arguments_of(whole, {count.text}));
    }
    for (Matrix& each : all) each = each.corner(literal(1), count);
  }
  if (has_repeats && !(is_shifted && all[0].rows.range.high > 1)) {
    const llvm::SmallVector<Strip, 2> strips = find_strips(all, width);
    if (strips.empty()) {
      return helper(function + "Rows", types,
                    arguments_of(std::mem_fn(&Matrix::text), {dst.rows.text, dst.cols.text}));
    }
    return unless_empty(to, {dst.rows, dst.cols}, [&] {
      for (const Strip& strip : strips)
        to.invoke(function, strip_arguments(strip, all, extras, width));
    });
  }
  for_each(to, dst.rows, 1, "row", [&](const Expr& index) {
    const auto line = [&](const Matrix& each) {
      return each.part(index, literal(0), literal(1), each.cols);
    };
    if (is_shifted) barrier();
    apply(function, line(dst), llvm::map_to_vector(sources, line), extras);
  });
}

Matrix Expansion::spread(const Expr& value, const Matrix& like) {
  // Bytes are taken only with a count, and so cannot repeat a block.
  const bool is_block = like.lane_bytes() > 1;
  Matrix lanes =
      temporary(like.element, literal(1), is_block ? literal(like.lanes_per_repeat()) : like.cols);
  fill(lanes, value);
  barrier();
  return {lanes.tensor, like.element, like.rows, like.cols, 0, is_block};
}

void Expansion::compute(const std::string& function, const Matrix& dst, const Source& a,
                        const Source& b) {
  if (function == "Div" && dst.element.isInteger() && (!is_a5() || dst.lane_bytes() == 1)) {
    return compute_by_scalars("tiles::Quotient", dst, a, b);
  }
  if (function == "Mul" && dst.lane_bytes() == 1)
    return compute_by_scalars("arith::mul", dst, a, b);
  const bool is_bitwise = is_any_of(function, "And Or");
  const bool ignores_sign = dst.element.isUnsignedInteger() && is_any_of(function, "Add Sub Mul");
  mlir::Type type = ignores_sign ? integer(dst.lane_bytes()) : dst.element;
  // The 950 takes bytes too, with a count. In pairs they would reach past a buffer's odd one.
  const bool keeps_bytes =
      is_a5() && dst.lane_bytes() == 1 && pto::is_open_ended(pto::underlying_buffer(outputs_[0]));
  if (is_bitwise && dst.lane_bytes() != 2 && !keeps_bytes) type = integer(2);

  const auto* tile = std::get_if<Matrix>(&a);
  const auto* value = std::get_if<Expr>(&b);
  if (tile != nullptr && value != nullptr && is_any_of(function, "Add Mul Max Min") &&
      (!type.isUnsignedInteger() || dst.lane_bytes() == 1)) {
    return apply(function + "s", dst.as(type), {tile->as(type)},
                 {(ignores_sign ? typed(*value, type) : *value).text});
  }
  const auto as_matrix = [&](const Source& source) {
    const auto* matrix = std::get_if<Matrix>(&source);
    if (matrix == nullptr) return spread(std::get<Expr>(source), dst).as(type);
    if (!matrix->repeats_block || width_of(type) > 8) return matrix->as(type);
    const Matrix whole = temporary_like(dst);
    copy(whole, *matrix);
    barrier();
    return whole.as(type);
  };
  const Matrix first = as_matrix(a);
  apply(function, dst.as(type), {first, as_matrix(b)});
}

void Expansion::in_pairs(const Matrix& dst, llvm::function_ref<void(const Expr&)> pairs,
                         llvm::function_ref<Expr(const Expr&, const Expr&)> single) {
  // Our own tiles expect a copy or a fill to run on to the end of a block.
  const Expr odd = has_our_tiles() ? literal(0) : parity_of(dst.cols);
  const Expr even = exact(dst.cols, '-', odd);
  pairs(even);
  unless_empty(to, odd, [&] {
    for_each_lane(dst.corner(dst.rows, literal(1)), [&](const Expr& index, const Expr& /*col*/) {
      set_lane(dst, index, even, single(index, even));
    });
  });
}

/// The 310P has no Copy. It adds 0 to integers instead, or takes the union of bytes with
/// themselves.
void Expansion::copy(const Matrix& dst, const Matrix& src) {
  const bool has_one_pitch = dst.pitch == src.pitch || dst.rows.range.high <= 1;
  if (dst.starts_with(src) && has_one_pitch && !src.repeats_block) return;
  if (dst.lane_bytes() == 1) {
    const auto pairs = [&](const Expr& cols) {
      const Matrix from = src.corner(dst.rows, cols).as(integer(2));
      const Matrix words = dst.corner(dst.rows, cols).as(from.element);
      return is_310p() ? apply("Or", words, {from, from}) : apply("Copy", words, {from});
    };
    return in_pairs(dst, pairs,
                    [&](const Expr& index, const Expr& col) { return get_lane(src, index, col); });
  }
  const bool is_plain = dst.element == src.element && dst.lane_bytes() <= 4 && !is_310p();
  const mlir::Type type = is_plain ? dst.element : integer(dst.lane_bytes() >= 4 ? 4 : 2);
  if (is_310p()) return apply("Adds", dst.as(type), {src.as(type)}, {number(0, type).text});
  apply("Copy", dst.as(type), {src.as(type)});
}

void Expansion::fill(const Matrix& dst, const Expr& value) {
  if (dst.lane_bytes() > 1 || is_a5()) return apply("Duplicate", dst, {}, {value.text});
  const auto pairs = [&](const Expr& cols) {
    apply("Duplicate", dst.corner(dst.rows, cols).as(integer(2, /*is_unsigned=*/true)), {},
          {doubled(value).text});
  };
  in_pairs(dst, pairs, [&](const Expr& /*row*/, const Expr& /*col*/) { return value; });
}

void Expansion::convert(const Matrix& dst, const Matrix& src, pto::RoundMode mode) {
  constexpr std::array names = {"RINT", "RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD", "RINT"};
  std::string name = names.at(static_cast<size_t>(mode));
  const bool is_exact =
      dst.element.isInteger() ? src.element.isInteger() : dst.lane_bytes() > src.lane_bytes();
  // Every chip before the 950 takes NONE for these, and rounds to nearest.
  const bool has_default = dst.element.isF16() || dst.lane_bytes() == 1 ||
                           (dst.element.isF32() && src.element.isInteger(32));
  if (is_exact || (name == "RINT" && has_default && !is_a5())) name = "NONE";
  if (name == "ODD" && !(src.element.isF32() && dst.element.isF16())) {
    refuse("that rounds to odd, but from f32 to f16,", "choose another rmode");
  }
  if (src.element.isInteger(32) && dst.element.isF16()) to.invoke("SetDeqScale", {"half(1.0f)"});
  apply("Cast", dst, {src}, {"RoundMode::CAST_" + name});
}

}  // namespace tw::ascend::emit::asc
