#include "cpu/codegen/lookahead.h"

namespace tw::cpu {
namespace {

namespace arith = mlir::arith;
namespace LLVM = mlir::LLVM;  // NOLINT(readability-identifier-naming)

constexpr int64_t page_bytes = 4096;
/// A smaller tensor is likely to be in a core's own caches.
constexpr int64_t min_tensor_bytes = int64_t{2} << 20;
/// A larger window would push the one in use out of them.
constexpr int64_t max_window_bytes = int64_t{256} << 10;
/// The first-level cache holds a window of this size, what is kept of it, its result and the next
/// window; or, of twice this size, all but the next.
constexpr int64_t max_nearest_bytes = int64_t{8} << 10;

// Memory delivers a sequential stream about a sixth faster if four pages are read at once, a chunk
// from each in turn. The loop itself stays sequential: only its prefetches are shuffled.
constexpr int chunk_bits = 8;
constexpr int chunks_per_page_bits = 4;
constexpr int pages_per_group_bits = 2;
constexpr int64_t group_bytes = page_bytes << pages_per_group_bits;

/// Rotates the bits that number a chunk within its group, so that the lowest pick the page.
Value interleave_pages(Code& code, Value address) {
  const auto field = [](int first, int count) { return ((int64_t{1} << count) - 1) << first; };
  const Value page = code.bit_and(code.make<arith::ShLIOp>(address, chunks_per_page_bits),
                                  field(chunk_bits + chunks_per_page_bits, pages_per_group_bits));
  const Value chunk = code.bit_and(code.make<arith::ShRUIOp>(address, pages_per_group_bits),
                                   field(chunk_bits, chunks_per_page_bits));
  const Value rest =
      code.bit_and(address, ~field(chunk_bits, chunks_per_page_bits + pages_per_group_bits));
  return code.bit_or(rest, code.bit_or(page, chunk));
}

int64_t bytes_of(Shape shape, ElementType element) {
  return mlir::ShapedType::getNumElements(shape) * size_of(element);
}

bool suits(Shape shape, ElementType element) {
  return shape[lane_axis_of(shape)] * size_of(element) >= abi::cache_line &&
         bytes_of(shape, element) <= max_window_bytes;
}

}  // namespace

std::optional<Lookahead> Lookahead::for_load(Code& code, const Tensor& tensor,
                                             const Values& offsets, Shape shape, bool is_reread) {
  if (!suits(shape, tensor.element())) return std::nullopt;
  Lookahead lookahead(tensor.unbounded_window(offsets));
  lookahead.guess_next(code, tensor, shape, is_reread);
  return lookahead;
}

void Lookahead::guess_next(Code& code, const Tensor& tensor, Shape shape, bool is_reread) {
  const int64_t bytes = bytes_of(shape, window_.element);
  const Value start = code.to_integer(window_.base);
  const Value last_start = code.variable(0);
  const Value previous = code.load(code.getI64Type(), last_start);
  code.store(start, last_start);
  const Value step =
      code.select(code.test(IntTest::eq, previous, 0), bytes, code.sub(start, previous));

  const Value is_large = code.test(IntTest::ugt, tensor.span_bytes(), min_tensor_bytes);
  // Even from the second-level cache, a window that takes several loops arrives better early.
  const bool always_pays = is_reread && bytes <= max_nearest_bytes;
  is_enabled_ = code.bit_and(claim_unit_stride(code, shape), code.test(IntTest::ne, step, 0));
  if (!always_pays) is_enabled_ = code.bit_and(is_enabled_, is_large);

  // A window that steps sideways along its rows leaves gaps, so only a step that covers most of the
  // window is sequential. It may be less than all, where tiles hang over the end of each row.
  is_sequential_ =
      code.bit_and(is_large, code.test(IntTest::ule, code.sub(bytes, step), bytes / 2));
  distance_ = code.select(is_sequential_, llvm::alignTo(is_reread ? bytes : 1, group_bytes),
                          code.mul(step, llvm::divideCeil(page_bytes, bytes)));
}

std::optional<Lookahead> Lookahead::for_store(Code& code, const Tensor& tensor,
                                              const Values& offsets, Shape shape) {
  if (!suits(shape, tensor.element()) || bytes_of(shape, tensor.element()) > 2 * max_nearest_bytes)
    return std::nullopt;
  Lookahead lookahead(tensor.unbounded_window(offsets));
  lookahead.is_enabled_ =
      code.bit_and(lookahead.claim_unit_stride(code, shape), code.bit_not(tensor.is_streamed()));
  return lookahead;
}

Value Lookahead::claim_unit_stride(Code& code, Shape shape) {
  return code.test(IntTest::eq, std::exchange(window_.strides[lane_axis_of(shape)], code.index(1)),
                   1);
}

void Lookahead::prefetch(Code& code, const Position& position) const {
  code.branch(is_enabled_, [&] {
    Value first = window_.address(code, position.index);
    if (distance_) {
      const Value ahead = code.add(code.to_integer(first), distance_);
      first = LLVM::IntToPtrOp::create(
          code, code.pointer_type(),
          code.select(is_sequential_, interleave_pages(code, ahead), ahead));
    }
    const int64_t bytes = int64_t{position.lanes.active} * size_of(window_.element);
    code.prefetch(first, bytes, Code::Cache::First);
  });
}

}  // namespace tw::cpu
