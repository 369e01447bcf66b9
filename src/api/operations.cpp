// Passes each call of the C++ kernel language to the builder.

#include "api/recording.h"
#include "support/text.h"

namespace tw::detail::record {
namespace {

using api::Recording;
using frontend::Builder;

template <class T>
auto translate(Recording& recording, const T& argument) {
  if constexpr (std::same_as<T, Extents>) {
    return frontend::Shape(argument.data(), argument.size());
  } else if constexpr (llvm::is_one_of<T, Handle, Operand, Handles, Operands>::value) {
    return recording.unwrap(argument);
  } else if constexpr (std::same_as<T, std::optional<Handle>>) {
    return argument ? recording.unwrap(*argument) : mlir::Value();
  } else if constexpr (std::same_as<T, std::optional<Operand>>) {
    return argument ? std::optional(recording.unwrap(*argument)) : std::nullopt;
  } else {
    return argument;
  }
}

template <class Result, class... Params, class... Args>
auto call(Where where, Result (Builder::*method)(Params...), const Args&... args) {
  Recording& recording = Recording::at(where);
  if constexpr (std::is_void_v<Result>) {
    (recording.builder().*method)(translate(recording, args)...);
  } else {
    return recording.wrap((recording.builder().*method)(translate(recording, args)...));
  }
}

}  // namespace

uint64_t current_scope() {
  const Recording* recording = Recording::current();
  return recording != nullptr ? recording->scope() : 0;
}

void check_assignment(uint64_t scope, Handle value) {
  if (const Recording* recording = Recording::current()) recording->check_assignment(scope, value);
}

std::vector<int64_t> shape(Handle tile, Where where) {
  return tile::shape_of(Recording::at(where).unwrap(tile)).vec();
}

int64_t extent(Handle tile, int64_t axis, Where where) {
  const std::vector<int64_t> extents = shape(tile, where);
  const auto rank = std::ssize(extents);
  if (axis < -rank || axis >= rank) {
    throw CompileError(cat("size: expected an axis from 0 to ", rank - 1, " for a ",
                           shape_text(extents), " tile, got ", axis),
                       Location::from(where));
  }
  return extents[axis < 0 ? axis + rank : axis];
}

Handle unary(std::string_view op, Handle source, Where where) {
  return call(where, &Builder::unary, op, source);
}
Handle binary(std::string_view op, Operand lhs, Operand rhs, Where where) {
  return call(where, &Builder::binary, op, lhs, rhs);
}
Handle select(Operand mask, Operand on_true, Operand on_false, Where where) {
  return call(where, &Builder::select, mask, on_true, on_false);
}
Handle cast(Handle source, ElementType to, std::optional<Rounding> rounding, Where where) {
  return call(where, &Builder::saturating_cast, source, to, rounding);
}
Handle bitcast(Handle source, ElementType to, Where where) {
  return call(where, &Builder::bitcast, source, to);
}
Handle scalar(Operand value, ElementType element, Where where) {
  return call(where, &Builder::scalar, value, element);
}

Handle full(Extents shape, Operand value, ElementType element, Where where) {
  return call(where, &Builder::full, shape, value, element);
}
Handle iota(Extents shape, int64_t axis, ElementType element, Where where) {
  return call(where, &Builder::iota, shape, axis, element);
}
Handle broadcast(Handle source, Extents shape, Where where) {
  return call(where, &Builder::broadcast, source, shape);
}
Handle reshape(Handle source, Extents shape, Where where) {
  return call(where, &Builder::reshape, source, shape);
}
Handle transpose(Handle source, Extents order, Where where) {
  return call(where, &Builder::transpose, source, order);
}
Handle slice(Handle source, Operands offsets, Extents shape, Where where) {
  return call(where, &Builder::slice, source, offsets, shape);
}
Handle concat(Handles sources, int64_t axis, Where where) {
  return call(where, &Builder::concat, sources, axis);
}
Handle reindex(Handle source, Handle indices, Where where) {
  return call(where, &Builder::reindex, source, indices);
}
Handle item(Handle source, Where where) { return call(where, &Builder::item, source); }

Handle reduce(std::string_view op, Handle source, std::optional<int64_t> axis, Where where) {
  return call(where, &Builder::reduce, op, source, axis);
}
Handle reduce_axes(std::string_view op, Handle source, Extents axes, bool keep_dims, Where where) {
  return call(where, &Builder::reduce_axes, op, source, axes, keep_dims);
}
std::vector<Handle> layer_norm(Handle source, Operand gamma, Operand beta, Operand epsilon,
                               Where where) {
  return call(where, &Builder::layer_norm, source, gamma, beta, epsilon);
}
Handle rms_norm(Handle source, Operand gamma, Operand epsilon, Where where) {
  return call(where, &Builder::rms_norm, source, gamma, epsilon);
}
Handle softmax(Handle source, int64_t axis, Where where) {
  return call(where, &Builder::softmax, source, axis);
}
std::vector<Handle> sort(Handle source, int64_t axis, bool descending, Where where) {
  return call(where, &Builder::sort, source, axis, descending);
}
Handle matmul(Handle lhs, Handle rhs, std::optional<Handle> accumulator, Where where) {
  return call(where, &Builder::matmul, lhs, rhs, accumulator);
}
Handle bind_scale(Handle source, Handle scales, Where where) {
  return call(where, &Builder::bind_scale, source, scales);
}

Handle size(Handle tensor, int64_t axis, Where where) {
  return call(where, &Builder::size, tensor, axis);
}
Handle view(Handle tensor, Operand offset, Operands sizes, Where where) {
  return call(where, &Builder::view, tensor, offset, sizes);
}
Handle clip(Handle tensor, Operands offsets, Operands counts, Where where) {
  return call(where, &Builder::clip, tensor, offsets, counts);
}
Handle load(std::string_view op, Handle tensor, Operands offsets, Extents shape, Operand pad,
            Where where) {
  return call(where, &Builder::load, op, tensor, offsets, shape, pad);
}
Handle load_scalar(Handle tensor, Operands offsets, Operand pad, Where where) {
  return call(where, &Builder::load_scalar, tensor, offsets, pad);
}
void store(Handle tensor, Operands offsets, Operand value, Where where) {
  call(where, &Builder::store, tensor, offsets, value);
}
void atomic(std::string_view op, Handle tensor, Operands offsets, Operand value, Where where) {
  call(where, &Builder::atomic, op, tensor, offsets, value);
}
Handle gather(Handle tensor, Operands indices, Operand pad, Where where) {
  return call(where, &Builder::gather, tensor, indices, pad);
}
void scatter(Handle tensor, Operands indices, Operand value, Where where) {
  call(where, &Builder::scatter, tensor, indices, value);
}
Handle gather_rows(Handle tensor, Operands offsets, Handle indices, Extents row_shape,
                   std::optional<Operand> count, Operand pad, Where where) {
  return call(where, &Builder::gather_rows, tensor, offsets, indices, row_shape, count, pad);
}
void scatter_rows(Handle tensor, Operands offsets, Handle indices, Handle value,
                  std::optional<Operand> count, Where where) {
  call(where, &Builder::scatter_rows, tensor, offsets, indices, value, count);
}

Handle block_idx(Where where) { return call(where, &Builder::block_idx); }
Handle block_num(Where where) { return call(where, &Builder::block_num); }
void barrier(Where where) { call(where, &Builder::barrier); }
void print(std::string_view format, Operands values, Where where) {
  call(where, &Builder::print, format, values);
}
void check(Operand condition, std::string_view message, Where where) {
  call(where, &Builder::check, condition, message);
}

std::vector<Handle> begin_loop(Operand begin, Operand end, Operand step, int buffers,
                               Handles initial, Where where) {
  auto arguments = call(where, &Builder::begin_loop, begin, end, step, buffers, initial);
  Recording::current()->open_scope();
  return arguments;
}
std::vector<Handle> end_loop(Handles carried, Where where) {
  auto results = call(where, &Builder::end_loop, carried);
  Recording::current()->close_scope();
  return results;
}
std::vector<Handle> begin_while(Handles initial, Where where) {
  auto arguments = call(where, &Builder::begin_while, initial);
  Recording::current()->open_scope();
  return arguments;
}
std::vector<Handle> begin_while_body(Operand condition, Where where) {
  auto arguments = call(where, &Builder::begin_while_body, condition);
  Recording::current()->close_scope();
  Recording::current()->open_scope();
  return arguments;
}
std::vector<Handle> end_while(Handles carried, Where where) {
  auto results = call(where, &Builder::end_while, carried);
  Recording::current()->close_scope();
  return results;
}
void begin_branch(Operand condition, Where where) {
  call(where, &Builder::begin_branch, condition);
  Recording::current()->open_scope();
}
void begin_else(Handles then_results, Where where) {
  call(where, &Builder::begin_else, then_results);
  Recording::current()->close_scope();
  Recording::current()->open_scope();
}
std::vector<Handle> end_branch(Handles else_results, Where where) {
  auto results = call(where, &Builder::end_branch, else_results);
  Recording::current()->close_scope();
  return results;
}

}  // namespace tw::detail::record
