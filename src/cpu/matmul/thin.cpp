// Matmuls that use each element of their large operand only a few times. Memory sets their speed,
// so they read that operand once, in its own order, several rows at a time.

#include "cpu/codegen/casts.h"
#include "cpu/codegen/nest.h"
#include "cpu/matmul/extents.h"
#include "cpu/matmul/product.h"

namespace tw::cpu {
namespace {

/// These and the ones that are prefetched may all fall into one set of the first-level cache.
constexpr int64_t rows_at_once = 4;

/// Prefetches, for a place in an operand, the one that is some rows further down in its tensor.
class RowsAhead {
 public:
  RowsAhead(const Product& product, Value operand, int axis, int64_t rows) : code_(product.code) {
    const std::optional<Origin> origin = origin_of(operand);
    if (!origin) return;
    const std::optional<int> down = origin->axes[axis];
    const std::optional<int> along = origin->axes[1 - axis];
    if (!down || along != lane_axis_of(origin->shape)) return;
    Values offsets = product.frame.scalars(origin->offsets);
    offsets[*down] = code_.add(offsets[*down], rows);
    const Memory window = product.frame.tensor(origin->tensor).unbounded_window(offsets);
    window_ = Memory{window.base, window.element, Values(2, code_.index(1))};
    window_->strides[axis] = window.strides[*down];
  }

  void prefetch(llvm::ArrayRef<Value> index, int64_t lanes) const {
    if (!window_) return;
    code_.prefetch(window_->address(code_, index), lanes * size_of(window_->element),
                   Code::Cache::First);
  }

 private:
  Code& code_;
  std::optional<Memory> window_;
};

Value add_lanes(Code& code, Value vector) {
  for (int half = width_of(vector) / 2; half > 1; half /= 2)
    vector = code.add(code.part(vector, 0, half), code.part(vector, half, half));
  return code.add(code.lane(vector, 0), code.lane(vector, 1));
}

class DotProducts {
 public:
  explicit DotProducts(Product& product)
      : product_(product),
        code_(product.code),
        group_rows_(product.columns == 1 ? rows_at_once : product.rows),
        group_columns_(product.rows <= 2 ? rows_at_once : 2),
        lhs_ahead_(product, product.lhs, 0, group_rows_),
        rhs_ahead_(product, product.rhs, 1, group_columns_) {}

  void emit() {
    const Value zero = code_.index(0);
    product_.cover(zero, product_.live_rows, product_.rows, group_rows_, [&](Value row, int64_t m) {
      product_.cover(zero, product_.live_columns, product_.columns, group_columns_,
                     [&](Value column, int64_t n) { emit_block(from(row, m), from(column, n)); });
    });
  }

 private:
  Values from(Value first, int64_t count) {
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t i) { return code_.add(first, i); });
  }

  /// Lanes past the depth hold anything, and must add nothing.
  Value read(Value operand, const Position& position) {
    const Value lanes = product_.read(operand, position, product_.sum_type);
    if (position.lanes.active == position.lanes.width) return lanes;
    return code_.select(code_.first_lanes(position.lanes.active, position.lanes.width), lanes, 0);
  }

  Values accumulate(const Values& rows, const Values& columns, Value k, int64_t count,
                    Values sums) {
    const Values left = llvm::map_to_vector(rows, [&](Value row) {
      if (product_.columns == 1) lhs_ahead_.prefetch({row, k}, count);
      return read(product_.lhs, {{row, k}, product_.register_along(1, count)});
    });
    llvm::MutableArrayRef<Value> rest = sums;
    for (const Value column : columns) {
      rhs_ahead_.prefetch({k, column}, count);
      const Value b = read(product_.rhs, {{k, column}, product_.register_along(0, count)});
      for (const Value a : left) {
        Value& sum = rest.consume_front();
        sum = product_.multiply_add(a, b, sum);
      }
    }
    return sums;
  }

  void emit_block(const Values& rows, const Values& columns) {
    const int width = product_.width;
    const int64_t tail = product_.depth % width;
    const int64_t whole = product_.depth - tail;
    const Value zero = code_.constant(register_type(code_, product_.sum_type), 0);
    Values sums(rows.size() * columns.size(), code_.spread(zero, width));
    if (whole != 0) {
      sums = code_.loop(code_.make<mlir::arith::MinSIOp>(product_.live_depth, whole), width, sums,
                        [&](Value k, const Values& partial) {
                          return accumulate(rows, columns, k, width, partial);
                        });
    }
    if (tail != 0) sums = accumulate(rows, columns, code_.index(whole), tail, sums);

    llvm::ArrayRef<Value> rest = sums;
    for (const Value column : columns) {
      for (const Value row : rows) {
        const Position place{{row, column}, {}};
        const Value start = product_.read(product_.acc, place, product_.sum_type);
        product_.result.write(code_, place,
                              code_.add(start, add_lanes(code_, rest.consume_front())));
      }
    }
  }

  Product& product_;
  Code& code_;
  int64_t group_rows_;
  int64_t group_columns_;
  RowsAhead lhs_ahead_;
  RowsAhead rhs_ahead_;
};

}  // namespace

// result[i, :] += lhs[i, k] * rhs[k, :], with the result in the nearest cache.
void emit_scaled_rows(Product& product) {
  Code& code = product.code;
  fill(product.frame, product.result, product.acc);
  // The processor follows long rows by itself, and more of them if we prefetch none.
  const bool is_prefetched =
      product.rows > 1 || product.columns * size_of(tile::element_type_of(product.rhs)) < 2048;
  const int64_t group = is_prefetched ? rows_at_once : 2 * rows_at_once;
  const RowsAhead ahead(product, product.rhs, 0, group);
  const int vector = std::max<int>(product.width, abi::cache_line / size_of(product.sum_type));
  const Value zero = code.index(0);

  product.cover(zero, product.live_depth, product.depth, group, [&](Value top, int64_t n) {
    Values depths;
    Values factors;
    for (int64_t k = 0; k < n; ++k) {
      depths.push_back(code.add(top, k));
      for (int64_t i = 0; i < product.rows; ++i) {
        factors.push_back(
            product.read(product.lhs, {{code.index(i), depths.back()}, {}}, product.sum_type));
      }
    }
    const auto add_terms = [&](Value column, int64_t count) {
      const Lanes lanes{1, vector, static_cast<int>(count)};
      const auto place = [&](int64_t i) { return Position{{code.index(i), column}, lanes}; };
      Values sums = llvm::map_to_vector(
          llvm::seq(product.rows), [&](int64_t i) { return product.result.read(code, place(i)); });
      llvm::ArrayRef<Value> rest = factors;
      for (const Value k : depths) {
        if (is_prefetched) ahead.prefetch({k, column}, count);
        const Value b = product.read(product.rhs, {{k, column}, lanes}, product.sum_type);
        for (Value& sum : sums) sum = product.multiply_add(rest.consume_front(), b, sum);
      }
      for (int64_t i = 0; i < product.rows; ++i) product.result.write(code, place(i), sums[i]);
    };
    product.cover(zero, product.live_columns, product.columns, vector, add_terms);
  });
}

// result[i, j] += lhs[i, :] . rhs[:, j], with lanes along the depth.
void emit_dot_products(Product& product) { DotProducts(product).emit(); }

}  // namespace tw::cpu
