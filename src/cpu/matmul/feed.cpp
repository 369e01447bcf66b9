#include "cpu/matmul/feed.h"

#include "cpu/matmul/extents.h"

namespace tw::cpu {
namespace {

/// Each row takes a register, and each line a place in the queue of misses.
constexpr int64_t max_rows_per_pass = 3;
constexpr int64_t max_lines_per_trip = 2;

}  // namespace

Feed::Feed(const Memory& window, int row_axis, int64_t rows, int64_t row_length, int64_t passes)
    : window_(window),
      row_axis_(row_axis),
      rows_(rows),
      row_bytes_(row_length * size_of(window.element)),
      rows_per_pass_(std::min(llvm::divideCeilSigned(rows, passes), max_rows_per_pass)) {}

std::optional<Feed> Feed::of_lhs(const Product& product, Value row, int64_t count, int64_t passes) {
  const std::optional<Origin> origin = origin_of(product.lhs);
  if (!origin) return std::nullopt;
  const auto [down, along] = origin->axes;
  if (!down || along != lane_axis_of(origin->shape)) return std::nullopt;
  Values offsets = product.frame.scalars(origin->offsets);
  offsets[*down] = product.code.add(offsets[*down], row);
  return Feed(product.frame.tensor(origin->tensor).unbounded_window(offsets), *down, count,
              product.depth, passes);
}

std::optional<Feed> Feed::of_next_rhs(const Product& product, int64_t passes) {
  const std::optional<Origin> origin = origin_of(product.rhs);
  if (!origin) return std::nullopt;
  const auto [down, along] = origin->axes;
  if (!down || !along) return std::nullopt;
  Code& code = product.code;
  const Tensor& tensor = product.frame.tensor(origin->tensor);
  Values offsets = product.frame.scalars(origin->offsets);
  const Value deeper = code.add(offsets[*down], product.depth);
  const Value goes_deeper = code.test(IntTest::slt, deeper, tensor.size(*down));
  offsets[*down] = code.select(goes_deeper, deeper, 0);
  offsets[*along] =
      code.add(offsets[*along], code.select(goes_deeper, code.index(0), product.columns));
  const auto [row_axis, lane_axis] = std::minmax(*down, *along);
  return Feed(tensor.unbounded_window(offsets), row_axis, origin->shape[row_axis],
              origin->shape[lane_axis], passes);
}

Values Feed::rows_for(Code& code, Value pass) const {
  Values starts;
  Values index(window_.strides.size(), code.index(0));
  for (int64_t i = 0; i < rows_per_pass_; ++i) {
    // Passes that are left over ask for the last row again, which costs next to nothing.
    index[row_axis_] =
        code.make<mlir::arith::MinSIOp>(code.add(code.mul(pass, rows_per_pass_), i), rows_ - 1);
    starts.push_back(window_.address(code, index));
  }
  return starts;
}

void Feed::prefetch(Code& code, const Values& rows, Value step, int64_t steps,
                    int64_t stride) const {
  const int64_t bytes_per_step = llvm::divideCeilSigned(row_bytes_, steps);
  const int64_t bytes =
      std::min<int64_t>(bytes_per_step * stride, max_lines_per_trip * abi::cache_line);
  for (const Value row : rows) {
    // The last byte of each piece, so that a row that starts inside a line is covered to its end.
    const Value last = code.add(code.mul(step, bytes_per_step), (bytes - 1) % abi::cache_line);
    code.prefetch(code.advance(row, code.getI8Type(), last), bytes, Code::Cache::Second);
  }
}

}  // namespace tw::cpu
