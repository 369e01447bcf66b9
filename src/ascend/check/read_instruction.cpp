// The lanes that each form of instruction touches, and how its operands may overlap.
// docs/instructions.md and docs/transfers.md give the rules.
//
// Where they are not simple, an operand may be touched anywhere, and is surely touched in its first
// lane or nowhere. That costs a "cannot decide" at worst.

#include "ascend/check/reader.h"
#include "chip/memories.h"
#include "ir/pto/atomic_extreme.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

using chip::Form;
using chip::Opcode;
using Op = Expr::Op;

constexpr int64_t fractal_lines = 16;

bool is_lanewise(Form form) {
  using enum Form;
  return llvm::is_contained({Unary, Binary, WithScalar, Ternary, ScalarBetween, Accumulate, Convert,
                             Select, SelectScalar},
                            form);
}

/// On A2/A3 the library writes the result of these before its last read.
bool cannot_work_in_place(Opcode opcode, mlir::Operation* op) {
  using enum Opcode;
  const mlir::Type first = op->getOperand(0).getType();
  return (opcode == TDivS && first.isFloat()) ||
         llvm::is_contained({TRecip, TAndS, TOrS, TXor, TXorS, TRem, TRemS, TFmod, TFmodS, TPRelu},
                            opcode);
}

class InstructionReader {
 public:
  InstructionReader(Reader& reader, mlir::Operation* op, const chip::Instruction& row)
      : reader_(reader), op_(op), row_(row), one_(reader.constant(1)) {}

  void read() {
    const auto pipe = row_.pipe_for(reader_.chip.family(), pto::places_of(op_->getOperandTypes()));
    if (!pipe) reader_.refuse(cat(row_.spelling, " between these memories"));
    take_operands();
    const bool is_in_ub = llvm::all_of(operands_, [](const Operand& operand) {
      return operand.is_global || operand.spec.memory == pto::Memory::Vec;
    });
    ExprId product_bytes = 0;
    if (row_.form == Form::GetElement || row_.form == Form::SetElement) {
      touch_element();
    } else if (row_.form == Form::Load || row_.form == Form::Store) {
      touch_transfer();
    } else if (*pipe == Pipe::M) {
      product_bytes = touch_product();
    } else if (is_in_ub && llvm::none_of(operands_, std::mem_fn(&Operand::is_global))) {
      touch_vector();
    } else {
      touch_route();
    }
    note_writes();
    operands_.insert(operands_.begin(), scratch_.begin(), scratch_.end());
    Step& step = reader_.emit(Step::Kind::Work, product_bytes);
    step.pipe = *pipe;
    step.operands = std::move(operands_);
  }

 private:
  void take_operands() {
    for (mlir::OpOperand& each : op_->getOpOperands()) {
      const mlir::Value value = each.get();
      if (!pto::element_of(value.getType())) continue;
      const chip::Role role = pto::role_of(each);
      const Use use = role == chip::Role::Read ? Use::Read : Use::Write;
      if (!llvm::isa<pto::TileBufType>(value.getType())) {
        operands_.push_back({value,
                             is_atomic() && use == Use::Write ? Use::Atomic : use,
                             reader_.current(value),
                             {pto::element_of(value.getType())},
                             true});
      } else if (role != chip::Role::Scratch) {
        if (role == chip::Role::ReadAndWritten) {
          operands_.push_back(tile_operand(reader_, value, Use::Read));
        }
        operands_.push_back(tile_operand(reader_, value, use));
      } else if (!reader_.is_a5()) {
        Operand& scratch = scratch_.emplace_back(tile_operand(reader_, value, use));
        scratch.is_scratch = true;
        touch_anywhere(scratch, 0);
      }
    }
  }

  bool is_atomic() const {
    const auto atomic = op_->getAttrOfType<pto::AtomicAttr>("atomicType");
    return (atomic && atomic.getValue() != pto::Atomic::None) || pto::atomic_extreme_of(op_);
  }

  void note_writes() {
    std::vector<bool>& is_written = reader_.program.is_written;
    for (const Operand& operand : operands_) {
      if (!operand.is_global || operand.use == Use::Read) continue;
      const int64_t tensor = reader_.known(operand.parts[Tensor]).value_or(any_tensor);
      if (tensor == queue_slots) continue;
      if (tensor == any_tensor || reader_.options.may_alias)
        is_written.assign(is_written.size(), true);
      if (tensor != any_tensor) is_written[tensor] = true;
    }
  }

  static Rectangle valid(const Operand& tile) { return {0, 0, tile.parts[Rows], tile.parts[Cols]}; }
  Rectangle whole(const Operand& tile) {
    return {0, 0, reader_.constant(tile.spec.shape.rows), reader_.constant(tile.spec.shape.cols)};
  }
  Rectangle common(const Rectangle& lhs, const Rectangle& rhs) {
    return {0, 0, reader_.compute(Op::Min, lhs.rows, rhs.rows),
            reader_.compute(Op::Min, lhs.cols, rhs.cols)};
  }
  /// 1 or 0.
  ExprId has_lanes(const Rectangle& lanes) {
    return reader_.both(reader_.at_most(one_, lanes.rows), reader_.at_most(one_, lanes.cols));
  }
  ExprId divide_up(ExprId value, int64_t by) {
    return reader_.compute(Op::CeilDiv, value, reader_.constant(by));
  }
  ExprId scalar(unsigned index) { return reader_.scalar(op_->getOperand(index)); }

  static void touch(Operand& tile, const Rectangle& lanes, Sharing sharing = Sharing::Freely) {
    tile.possible = tile.sure = lanes;
    tile.sharing = sharing;
  }

  void touch_anywhere(Operand& tile, ExprId touches_first, Sharing sharing = Sharing::Freely) {
    touch(tile, whole(tile), sharing);
    tile.sure = {0, 0, touches_first, touches_first};
  }

  /// One lane for each of `lanes`' rows or columns, if it has any.
  Rectangle column_of(const Rectangle& lanes) { return {0, 0, lanes.rows, has_lanes(lanes)}; }
  Rectangle row_of(const Rectangle& lanes) { return {0, 0, has_lanes(lanes), lanes.cols}; }
  Rectangle bits_of(const Rectangle& lanes, const Operand& tile) {
    return {0, 0, lanes.rows, divide_up(lanes.cols, 8 * tile.spec.element_bytes())};
  }

  void touch_element() {
    Operand& operand = operands_.front();
    const ExprId offset = scalar(row_.form == Form::GetElement ? 1 : 0);
    const ExprId bytes = reader_.scale(offset, operand.spec.element_bytes());
    ExprId loaded = reader_.make({.op = Op::Unknown, .width = width_of(operand.spec.element)});
    if (operand.is_global) {
      const ExprId address = operand.parts[Base] = reader_.add(operand.parts[Base], bytes);
      operand.sure = {0, 0, one_, one_};
      if (operand.spec.element.isInteger()) {
        loaded = reader_.make(
            {Op::Load, width_of(operand.spec.element), 0, {operand.parts[Tensor], address}});
      }
    } else {
      // As a tile of one lane, somewhere in the same buffer.
      operand.parts[Address] = reader_.add(operand.parts[Address], bytes);
      operand.parts[StorageRows] = operand.parts[StorageCols] = one_;
      operand.spec = {operand.spec.element, {1, 1}, {1, 1}, operand.spec.memory};
      touch(operand, whole(operand));
      operand.parts[Rows] = operand.parts[Cols] = 0;
    }
    if (row_.form == Form::GetElement) reader_.define(op_->getResult(0), {loaded});
  }

  void touch_transfer() {
    const bool loads = row_.form == Form::Load;
    Operand& tile = loads ? operands_.back() : operands_.front();
    Operand& window = loads ? operands_.front() : operands_.back();
    for (Operand& scale : llvm::MutableArrayRef(operands_).drop_front().drop_back()) {
      touch_anywhere(scale, 0);
    }
    const size_t rank = (window.parts.size() - FirstAxis) / AxisParts;
    const auto size = [&](size_t axis) {
      return window.parts[FirstAxis + (axis * AxisParts) + Size];
    };
    Rectangle moved{0, 0, one_, size(rank - 1)};
    for (size_t axis = 0; axis + 1 < rank; ++axis) {
      moved.rows = reader_.compute(Op::Mul, moved.rows, size(axis));
    }
    touch(tile, valid(tile));
    tile.sure = window.sure = common(moved, valid(tile));
    tile.fills_blocks = loads;
    tile.needs_alignment = tile.spec.memory == pto::Memory::Vec;
    // A load takes its lines from the window, and only their length from the tile.
    const bool has_boxes = tile.spec.box_order != pto::BoxOrder::None;
    if (loads && tile.spec.is_row_major()) tile.possible.rows = moved.rows;
    if (loads && !tile.spec.is_row_major()) {
      tile.possible.cols = rank <= 2 ? moved.cols : whole(tile).cols;
    }
    if (row_.opcode == Opcode::TPrefetch || (has_boxes && (loads || rank > 2))) {
      tile.possible = whole(tile);
    }
    if (row_.opcode == Opcode::TPrefetch || (!tile.spec.is_row_major() && rank > 2)) {
      const ExprId any = has_lanes(tile.sure);
      tile.sure = window.sure = {0, 0, any, any};
    }
  }

  /// Returns the bytes of its sums.
  ExprId touch_product() {
    const size_t first = row_.form == Form::MatmulAcc ? 1 : 0;
    const Rectangle a = valid(operands_[first]);
    const Rectangle b = valid(operands_[first + 1]);
    const bool is_gemv = row_.spelling.starts_with("tgemv");
    const ExprId runs = reader_.both(has_lanes(a), has_lanes(b));
    for (Operand& tile : operands_) touch_anywhere(tile, runs);
    const auto in_fractals = [&](ExprId count) {
      return reader_.scale(divide_up(count, fractal_lines), fractal_lines);
    };
    const ExprId rows = is_gemv ? one_ : a.rows;
    operands_.back().sure = {0, 0, reader_.compute(Op::Mul, rows, runs), b.cols};
    const bool is_one_line = operands_[first].spec.shape.rows == 1;
    return reader_.scale(
        reader_.compute(Op::Mul, is_one_line ? one_ : in_fractals(rows), in_fractals(b.cols)), 4);
  }

  /// A move between memories, or a gather or scatter in global memory.
  void touch_route() {
    const bool moves = llvm::is_contained({Form::Copy, Form::Extract, Form::Insert}, row_.form) &&
                       !op_->hasAttr("accToVecMode");
    for (Operand& operand : operands_) {
      if (!operand.is_global) touch_anywhere(operand, row_.form == Form::Fill ? one_ : 0);
    }
    if (!moves) return;
    Operand& from = operands_.front();
    Operand& to = operands_.back();
    const bool is_from_l1 = from.spec.memory == pto::Memory::Mat;
    const Rectangle lanes = valid(row_.form == Form::Extract || is_from_l1 ? to : from);
    from.sure = to.sure = lanes;
    from.possible = to.possible = is_from_l1 ? whole(to) : lanes;
    if (row_.form != Form::Copy) shift(row_.form == Form::Extract ? from : to);
  }

  void shift(Operand& tile) {
    tile.possible.row = tile.sure.row = scalar(1);
    tile.possible.col = tile.sure.col = scalar(2);
  }

  void touch_lanewise(llvm::MutableArrayRef<Operand> inputs, Operand& result) {
    Sharing sharing = row_.form == Form::Convert ? Sharing::StaysBehind : Sharing::SameLanes;
    if (!reader_.is_a5() && cannot_work_in_place(row_.opcode, op_)) sharing = Sharing::Never;
    for (Operand& input : inputs) {
      touch(input, valid(result), input.spec.order == result.spec.order ? sharing : Sharing::Never);
    }
    if (row_.form == Form::Select || row_.form == Form::SelectScalar) {
      touch(inputs[0], bits_of(valid(result), inputs[0]), Sharing::Never);
    }
    if (row_.form != Form::Unary && row_.form != Form::Binary) return;
    const bool is_plain =
        !llvm::is_contained({Opcode::TShl, Opcode::TShr}, row_.opcode) &&
        llvm::all_of(operands_, [](auto& each) { return each.spec.is_row_major(); });
    for (Operand& operand : operands_) operand.needs_alignment = is_plain && !reader_.is_a5();
  }

  void touch_broadcast(Operand& input, const Operand& result) {
    const pto::Extents given = input.spec.valid;
    touch(input, valid(result), Sharing::SameLanes);
    input.sure = common(valid(result), valid(input));
    if (row_.form == Form::WithColValues) {
      if (given.rows == 1) touch(input, row_of(valid(result)), Sharing::SameAddressIfOneRow);
    } else if (!input.spec.is_row_major() || (given.cols == 1 && result.spec.valid.cols != 1)) {
      touch(input, column_of(valid(result)), reader_.is_a5() ? Sharing::Never : Sharing::Disputed);
      if (scratch_.empty()) return touch_hidden_scratch(result);
      if (scratch_.front().value) scratch_.front().sure = row_of(column_of(valid(result)));
    }
  }

  /// A block for each row. Only a planner would have given the instruction a scratch tile.
  void touch_hidden_scratch(const Operand& result) {
    const std::optional<int64_t> owner = reader_.known(result.parts[Owner]);
    const bool has_no_address = reader_.known(result.parts[Home]) > INT32_MAX;
    if (reader_.is_a5() || has_no_address ||
        (owner >= 0 && reader_.program.buffers[*owner].is_planned)) {
      return;
    }
    const pto::TileSpec spec{mlir::IntegerType::get(op_->getContext(), 8), {32, 256}, {32, 256}};
    const int64_t start = chip::hidden_scratch_start(reader_.chip.family());
    Operand& scratch = scratch_.emplace_back(
        nullptr, Use::Write, whole_tile(reader_, spec, reader_.constant(start), hidden_scratch),
        spec);
    scratch.is_scratch = true;
    touch(scratch, {0, 0, divide_up(result.parts[Rows], 8), whole(scratch).cols});
    scratch.sure.rows = reader_.compute(Op::Min, scratch.sure.rows, reader_.constant(30));
  }

  void touch_fill_pad(Operand& source, Operand& result) {
    touch(source, valid(source), Sharing::SameLanes);
    touch(result, whole(result));
    // In place, it writes only the padding, of which the last lane is a part if there is any.
    const Rectangle all = whole(result);
    const ExprId is_in_place =
        reader_.compute(Op::Equal, source.parts[Address], result.parts[Address]);
    const ExprId is_full = reader_.both(reader_.at_most(all.rows, source.parts[Rows]),
                                        reader_.at_most(all.cols, source.parts[Cols]));
    source.sure.rows = reader_.select(is_in_place, 0, source.sure.rows);
    result.sure = {reader_.constant(result.spec.shape.rows - 1),
                   reader_.constant(result.spec.shape.cols - 1),
                   reader_.negation(reader_.both(is_in_place, is_full)), one_};
  }

  void touch_reduction(Operand& source, Operand& result, bool reduces_rows) {
    touch(source, valid(source),
          row_.form == Form::ColArgReduce ? Sharing::Never : Sharing::StaysBehind);
    touch(result, reduces_rows ? column_of(valid(source)) : row_of(valid(source)));
    if (scratch_.empty() || !reduces_rows) return;
    // A row of more than one repeat is folded in scratch, where the result may then start.
    const bool is_one_instruction = row_.form == Form::RowReduce &&
                                    row_.opcode != Opcode::TRowProd &&
                                    source.spec.element.isFloat();
    if (is_one_instruction && source.spec.shape.cols * source.spec.element_bytes() <= 256) {
      return touch(scratch_.front(), {});
    }
    const ExprId is_long = reader_.compute(
        Op::Less, reader_.constant(256 / source.spec.element_bytes()), source.parts[Cols]);
    scratch_.front().sure = {0, 0, has_lanes(valid(source)), is_long};
  }

  void touch_vector() {
    if (row_.form == Form::Print) return touch(operands_.front(), valid(operands_.front()));
    Operand& result = operands_.back();
    Operand& first = operands_.front();
    const auto inputs = llvm::MutableArrayRef(operands_).drop_back();
    if (is_lanewise(row_.form)) return touch_lanewise(inputs, result);
    switch (row_.form) {
      case Form::Fill:
        if (row_.opcode == Opcode::TCi) touch(result, {0, 0, one_, result.parts[Cols]});
        if (result.spec.box_order != pto::BoxOrder::None) result.possible = whole(result);
        break;
      case Form::Triangle: break;
      case Form::Copy:
        touch(result, common(valid(first), valid(result)));
        touch(first, result.sure, Sharing::SameLanes);
        break;
      case Form::Extract:
      case Form::Insert:
        touch(first, valid(row_.form == Form::Extract ? result : first), Sharing::SameLanes);
        touch(result, first.sure);
        shift(row_.form == Form::Extract ? first : result);
        break;
      case Form::FillPad: touch_fill_pad(first, result); break;
      case Form::Transpose:
        touch(first, valid(first),
              result.spec.is_row_major() ? Sharing::Never : Sharing::SameAddress);
        touch(result, {0, 0, first.parts[Cols], first.parts[Rows]});
        break;
      case Form::Compare:
        for (Operand& input : inputs) touch(input, valid(first), Sharing::StaysBehind);
        touch(result, bits_of(valid(first), result));
        break;
      case Form::RowExpand: touch(first, column_of(valid(result)), Sharing::SameLanes); break;
      case Form::ColExpand: touch(first, row_of(valid(result)), Sharing::SameAddress); break;
      case Form::WithRowValues:
      case Form::WithColValues:
        for (Operand& input : inputs) touch_broadcast(input, result);
        break;
      case Form::RowReduce:
      case Form::RowArgReduce: touch_reduction(first, result, true); break;
      case Form::ColReduce:
      case Form::ColArgReduce: touch_reduction(first, result, false); break;
      default: touch_irregular(); break;
    }
  }

  void touch_irregular() {
    using enum Form;
    const bool is_partial = row_.form == Partial || row_.form == PartialArg;
    const bool is_plain =
        llvm::is_contained({Concat, Dequantize, Sort, Scatter, Quantize}, row_.form) ||
        (row_.form == Gather && operands_[operands_.size() - 2].use == Use::Read);
    const ExprId runs =
        reader_.both(has_lanes(valid(operands_.front())), has_lanes(valid(operands_.back())));
    for (const auto [index, operand] : llvm::enumerate(operands_)) {
      Sharing sharing = Sharing::Never;
      if (is_partial || (row_.form == Concat && index == 0)) sharing = Sharing::SameLanes;
      if ((row_.form == Quantize && index == 0) ||
          (row_.form == Gather && index + 2 == operands_.size())) {
        sharing = Sharing::StaysBehind;
      }
      if ((row_.form == Merge && !scratch_.empty()) || operand.use != Use::Read)
        sharing = Sharing::Freely;
      touch_anywhere(operand, is_plain || is_partial ? runs : 0, sharing);
    }
  }

  Reader& reader_;
  mlir::Operation* op_;
  const chip::Instruction& row_;
  ExprId one_;
  std::vector<Operand> operands_;
  std::vector<Operand> scratch_;
};

}  // namespace

Operand tile_operand(Reader& reader, mlir::Value tile, Use use) {
  Operand operand{tile, use, reader.current(tile), pto::spec_of(tile)};
  operand.possible = operand.sure = {0, 0, operand.parts[Rows], operand.parts[Cols]};
  return operand;
}

bool read_instruction(Reader& reader, mlir::Operation* op) {
  const chip::Instruction* row = pto::instruction_of(op);
  if (row == nullptr) return false;
  // The library lets every pipe finish before it prints, and issues nothing until it has.
  const bool stands_alone = row->form == Form::Print;
  if (stands_alone) reader.emit(Step::Kind::Barrier).pipe = Pipe::All;
  InstructionReader(reader, op, *row).read();
  if (stands_alone) reader.emit(Step::Kind::Barrier).pipe = Pipe::All;
  return true;
}

}  // namespace tw::ascend::checking
