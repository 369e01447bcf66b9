#include "cpu/codegen/matmul.h"

#include "cpu/codegen/casts.h"
#include "cpu/codegen/evaluator.h"
#include "cpu/codegen/nest.h"

namespace tw::cpu {
namespace {

class Matmul {
 public:
  Matmul(Frame& frame, tile::MatmulOp op)
      : frame_(frame),
        code_(frame.code()),
        op_(op),
        sum_type_(tile::element_type_of(op.getType())),
        rows_(tile::shape_of(op.getLhs())[0]),
        depth_(tile::shape_of(op.getLhs())[1]),
        columns_(tile::shape_of(op.getRhs())[1]),
        register_width_(code_.target().vector_bytes() / size_of(sum_type_)),
        result_(frame.home_for(op)),
        lhs_(frame.temporary(sum_type_, {rows_, depth_})) {}

  void emit() {
    fill(frame_, lhs_, op_.getLhs());
    const int width = register_width_ * code_.target().vector_registers() / 8;
    const int64_t rest = columns_ % width;
    code_.loop(columns_ - rest, width,
               [&](Value column) { emit_panel(column, {1, width, width}); });
    if (rest != 0) {
      const Lanes last{1, static_cast<int>(llvm::PowerOf2Ceil(rest)), static_cast<int>(rest)};
      emit_panel(code_.index(columns_ - rest), last.width == 1 ? Lanes{} : last);
    }
    frame_.set_memory(op_, result_);
  }

 private:
  using PanelRow = llvm::function_ref<Value(Value k)>;

  /// Three quarters of the registers hold sums. The rest hold a row of the panel and one of lhs.
  int64_t rows_per_group(Lanes lanes) const {
    const int registers_per_row = std::max(lanes.width / register_width_, 1);
    return std::min(code_.target().vector_registers() * 3 / 4 / registers_per_row, 12);
  }

  Value spread(Value value, Lanes lanes) {
    return lanes.axis == Lanes::none ? value : code_.spread(value, lanes.width);
  }

  void emit_panel(Value column, Lanes lanes) {
    Evaluator evaluator(frame_);
    const auto compute_row = [&](Value k) {
      return spread(
          cast(code_, evaluator.evaluate(op_.getRhs(), {{k, column}, lanes}),
               tile::element_type_of(op_.getRhs()), sum_type_, tile::Rounding::NearestEven),
          lanes);
    };
    const int64_t group = rows_per_group(lanes);
    // With one group, each row of the panel is used once, and packing it would be waste.
    if (rows_ <= group) {
      emit_group(evaluator, code_.index(0), rows_, column, lanes, compute_row);
      return;
    }

    const Memory panel = frame_.temporary(sum_type_, {depth_, lanes.width});
    const auto in_panel = [&](Value k) {
      return Position{{k, code_.index(0)}, {lanes.axis, lanes.width, lanes.width}};
    };
    code_.loop(depth_, 1, [&](Value k) { panel.write(code_, in_panel(k), compute_row(k)); });

    const auto read_row = [&](Value k) { return panel.read(code_, in_panel(k)); };
    const int64_t rest = rows_ % group;
    code_.loop(rows_ - rest, group,
               [&](Value row) { emit_group(evaluator, row, group, column, lanes, read_row); });
    if (rest != 0) emit_group(evaluator, code_.index(rows_ - rest), rest, column, lanes, read_row);
  }

  void emit_group(Evaluator& evaluator, Value first_row, int64_t count, Value column, Lanes lanes,
                  PanelRow panel_row) {
    Values rows;
    Values sums;
    for (int64_t i = 0; i < count; ++i) {
      rows.push_back(code_.add(first_row, i));
      sums.push_back(
          spread(evaluator.evaluate(op_.getAcc(), {{rows.back(), column}, lanes}), lanes));
    }
    // Rows of lhs lie at constant distances from the first, so that one pointer serves them all.
    Memory group = lhs_;
    group.base = lhs_.address(code_, {first_row, code_.index(0)});
    sums = code_.loop(depth_, 1, sums, [&](Value k, const Values& partial) {
      const Value b = panel_row(k);
      Values next;
      for (int64_t i = 0; i < count; ++i) {
        const Value a = group.read(code_, {{code_.index(i), k}, {}});
        next.push_back(is_float(sum_type_) ? code_.fma(a, b, partial[i])
                                           : code_.add(code_.mul(a, b), partial[i]));
      }
      return next;
    });
    for (const auto [row, sum] : llvm::zip(rows, sums))
      result_.write(code_, {{row, column}, lanes}, sum);
  }

  Frame& frame_;
  Code& code_;
  tile::MatmulOp op_;
  ElementType sum_type_;
  int64_t rows_;
  int64_t depth_;
  int64_t columns_;
  int register_width_;
  Memory result_;
  Memory lhs_;
};

}  // namespace

void emit_matmul(Frame& frame, tile::MatmulOp op) { Matmul(frame, op).emit(); }

}  // namespace tw::cpu
