// The untyped calls behind the kernel language. They record into the kernel that this thread is
// building. Not for use by programs.
#pragma once

#include <cstdint>
#include <optional>
#include <source_location>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "tilewright/error.h"
#include "tilewright/operand.h"

namespace tw::detail {

using Where = std::source_location;

/// Names a value of one recording. It holds no pointer, so a stale one is caught and not followed.
struct Handle {
  uint64_t recording;
  uint32_t index;
};

using Operand = std::variant<Handle, Literal>;
using Operands = std::span<const Operand>;
using Handles = std::span<const Handle>;
using Extents = std::span<const int64_t>;

namespace record {

/// Identifies the loop body, branch arm or kernel that is being recorded.
TILEWRIGHT_API uint64_t current_scope();
/// Throws if a variable made in `scope` may not be given this value here.
TILEWRIGHT_API void check_assignment(uint64_t scope, Handle value);
TILEWRIGHT_API std::vector<int64_t> shape(Handle tile, Where where);
TILEWRIGHT_API int64_t extent(Handle tile, int64_t axis, Where where);

TILEWRIGHT_API Handle unary(std::string_view op, Handle source, Where where);
TILEWRIGHT_API Handle binary(std::string_view op, Operand lhs, Operand rhs, Where where);
TILEWRIGHT_API Handle select(Operand mask, Operand on_true, Operand on_false, Where where);
TILEWRIGHT_API Handle cast(Handle source, ElementType to, std::optional<Rounding> rounding,
                           Where where);
TILEWRIGHT_API Handle bitcast(Handle source, ElementType to, Where where);
TILEWRIGHT_API Handle scalar(Operand value, ElementType element, Where where);

TILEWRIGHT_API Handle full(Extents shape, Operand value, ElementType element, Where where);
TILEWRIGHT_API Handle iota(Extents shape, int64_t axis, ElementType element, Where where);
TILEWRIGHT_API Handle broadcast(Handle source, Extents shape, Where where);
TILEWRIGHT_API Handle reshape(Handle source, Extents shape, Where where);
TILEWRIGHT_API Handle transpose(Handle source, Extents order, Where where);
TILEWRIGHT_API Handle slice(Handle source, Operands offsets, Extents shape, Where where);
TILEWRIGHT_API Handle concat(Handles sources, int64_t axis, Where where);
TILEWRIGHT_API Handle reindex(Handle source, Handle indices, Where where);
TILEWRIGHT_API Handle item(Handle source, Where where);

TILEWRIGHT_API Handle reduce(std::string_view op, Handle source, std::optional<int64_t> axis,
                             Where where);
TILEWRIGHT_API Handle reduce_axes(std::string_view op, Handle source, Extents axes, bool keep_dims,
                                  Where where);
TILEWRIGHT_API Handle softmax(Handle source, int64_t axis, Where where);
TILEWRIGHT_API std::vector<Handle> layer_norm(Handle source, Operand gamma, Operand beta,
                                              Operand epsilon, Where where);
TILEWRIGHT_API Handle rms_norm(Handle source, Operand gamma, Operand epsilon, Where where);
TILEWRIGHT_API std::vector<Handle> sort(Handle source, int64_t axis, bool descending, Where where);
TILEWRIGHT_API Handle matmul(Handle lhs, Handle rhs, std::optional<Handle> accumulator,
                             Where where);
TILEWRIGHT_API Handle bind_scale(Handle source, Handle scales, Where where);

TILEWRIGHT_API Handle size(Handle tensor, int64_t axis, Where where);
TILEWRIGHT_API Handle view(Handle tensor, Operand offset, Operands sizes, Where where);
TILEWRIGHT_API Handle clip(Handle tensor, Operands offsets, Operands counts, Where where);
TILEWRIGHT_API Handle load(std::string_view op, Handle tensor, Operands offsets, Extents shape,
                           Operand pad, Where where);
TILEWRIGHT_API Handle load_scalar(Handle tensor, Operands offsets, Operand pad, Where where);
TILEWRIGHT_API void store(Handle tensor, Operands offsets, Operand value, Where where);
TILEWRIGHT_API void atomic(std::string_view op, Handle tensor, Operands offsets, Operand value,
                           Where where);
TILEWRIGHT_API Handle gather(Handle tensor, Operands indices, Operand pad, Where where);
TILEWRIGHT_API void scatter(Handle tensor, Operands indices, Operand value, Where where);
TILEWRIGHT_API Handle gather_rows(Handle tensor, Operands offsets, Handle indices,
                                  Extents row_shape, std::optional<Operand> count, Operand pad,
                                  Where where);
TILEWRIGHT_API void scatter_rows(Handle tensor, Operands offsets, Handle indices, Handle value,
                                 std::optional<Operand> count, Where where);

TILEWRIGHT_API Handle block_idx(Where where);
TILEWRIGHT_API Handle block_num(Where where);
TILEWRIGHT_API void barrier(Where where);
TILEWRIGHT_API void print(std::string_view format, Operands values, Where where);
TILEWRIGHT_API void check(Operand condition, std::string_view message, Where where);

TILEWRIGHT_API std::vector<Handle> begin_loop(Operand begin, Operand end, Operand step, int buffers,
                                              Handles initial, Where where);
TILEWRIGHT_API std::vector<Handle> end_loop(Handles carried, Where where);
TILEWRIGHT_API std::vector<Handle> begin_while(Handles initial, Where where);
TILEWRIGHT_API std::vector<Handle> begin_while_body(Operand condition, Where where);
TILEWRIGHT_API std::vector<Handle> end_while(Handles carried, Where where);
TILEWRIGHT_API void begin_branch(Operand condition, Where where);
TILEWRIGHT_API void begin_else(Handles then_results, Where where);
TILEWRIGHT_API std::vector<Handle> end_branch(Handles else_results, Where where);

}  // namespace record

}  // namespace tw::detail
