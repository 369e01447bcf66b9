// An expansion's operands, its room, and the calls that go lane by lane.

#include "ascend/emit/asc/expansion.h"

#include <mlir/IR/Matchers.h>

#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

/// Temporaries outside a scratch tile are kept to this size, where rows can go in batches.
constexpr int64_t usual_spare_bytes = 8 * chip::kib;

bool is_any_of(llvm::StringRef function, llvm::StringRef names) {
  return mentions(names, function);
}

Expr typed(const Expr& value, mlir::Type element) {
  const std::string type = element_text(element);
  const bool has_type = value.constant()
                            ? element.isSignlessInteger(32) && !value.is_wide
                            : value.binding == Binding::Call && value.text.starts_with(type + "(");
  return has_type ? value : call(type, value);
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

void Expansion::helper(const std::string& name, llvm::ArrayRef<mlir::Type> typed,
                       llvm::ArrayRef<std::string> arguments) {
  to.invoke("tiles::" + name, arguments, llvm::map_to_vector(typed, element_text));
}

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
