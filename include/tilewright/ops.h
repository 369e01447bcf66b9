// The kernel library. docs/ops.md describes each operation.
//
// Each function checks its arguments, throws UsageError for a wrong one, and queues its kernels on
// the stream. Arrays hold f32, f16 or bf16 unless said otherwise, and may have any strides.
#pragma once

#include "tilewright/stream.h"

namespace tw::detail {

/// A window on an allocation, of any rank. Strides and the offset count elements.
struct Strided {
  struct Axis {
    int64_t size;
    int64_t stride;
    bool operator==(const Axis&) const = default;
  };

  static Strided of(const RawView& view) {
    Strided made{view.allocation, view.element, view.is_writable, view.offset, {}};
    for (size_t i = 0; i < view.rank; ++i) made.axes.push_back({view.sizes[i], view.strides[i]});
    return made;
  }

  std::shared_ptr<runtime::Allocation> allocation;
  ElementType element;
  bool is_writable;
  int64_t offset;
  std::vector<Axis> axes;
};

/// Gives the array for a result, once its shape and type are known.
using Allocator = std::function<Strided(std::span<const int64_t> shape, ElementType element)>;

}  // namespace tw::detail

namespace tw::ops {

/// A View, or a Buffer, which stands for a view of rank 1.
class Input {
 public:
  template <class T>
  Input(const View<T>& view) : impl_(detail::Strided::of(detail::Impl::of(view))) {}
  template <class T>
  Input(const Buffer<T>& buffer) : Input(buffer.view(buffer.size())) {}
  explicit Input(detail::Strided array) : impl_(std::move(array)) {}

 private:
  friend detail::Impl;
  detail::Strided impl_;
};

/// The same for a result, whose shape and type it must have. One element stands for rank 0. It may
/// overlap the inputs in any way.
class Output {
 public:
  template <Element T>
  Output(const View<T>& view)
      : impl_([view](auto&&...) { return detail::Strided::of(detail::Impl::of(view)); }) {}
  template <class T>
  Output(Buffer<T>& buffer) : Output(buffer.view(buffer.size())) {}
  explicit Output(detail::Allocator allocator) : impl_(std::move(allocator)) {}

 private:
  friend detail::Impl;
  detail::Allocator impl_;
};

/// One for each kernel that an operation has launched. Empty on the cpu device.
using Reports = std::vector<Report>;

#define TILEWRIGHT_OPERATION(name, ...)                          \
  TILEWRIGHT_API Reports name(const Stream& stream, __VA_ARGS__, \
                              detail::Where where = detail::Where::current())

// Elementwise. Operands broadcast, and a later one of a single element may be f32 beside any type.

TILEWRIGHT_OPERATION(add, const Input& x, const Input& y, const Output& out);
/// `relu(x + bias) * scale`.
TILEWRIGHT_OPERATION(add_relu_mul, const Input& x, const Input& bias, const Input& scale,
                     const Output& out);
TILEWRIGHT_OPERATION(gelu, const Input& x, const Output& out);
TILEWRIGHT_OPERATION(gelu_tanh, const Input& x, const Output& out);
TILEWRIGHT_OPERATION(silu, const Input& x, const Output& out);
/// `silu(gate) * up`.
TILEWRIGHT_OPERATION(swiglu, const Input& gate, const Input& up, const Output& out);

/// Which two elements of a row make a pair: `i` and `i + half`, or `2i` and `2i + 1`.
enum class Pairs : uint8_t { Halves, Interleaved };
/// Turns each pair by its angle. `cos` and `sin` broadcast to x's shape with half its last axis.
TILEWRIGHT_OPERATION(rotary_embedding, const Input& x, const Input& cos, const Input& sin,
                     const Output& out, Pairs pairs = Pairs::Halves);

// Moving elements.

TILEWRIGHT_OPERATION(copy, const Input& x, const Output& out);
/// Axis i of the result is axis `order[i]` of x. With no order, swaps the last two axes.
TILEWRIGHT_OPERATION(transpose, const Input& x, const Output& out, const Shape& order = {});
/// `table[ids]`, for ids of i32 or i64. One that is outside the table is a KernelError.
TILEWRIGHT_OPERATION(embedding, const Input& ids, const Input& table, const Output& out);

// Along an axis. A negative one counts from the end.

TILEWRIGHT_OPERATION(softmax, const Input& x, const Output& out, int64_t axis = -1);
TILEWRIGHT_OPERATION(log_softmax, const Input& x, const Output& out, int64_t axis = -1);
TILEWRIGHT_OPERATION(layer_norm, const Input& x, const std::optional<Input>& weight,
                     const std::optional<Input>& bias, const Output& out, float epsilon = 1e-5F);
TILEWRIGHT_OPERATION(rms_norm, const Input& x, const std::optional<Input>& weight,
                     const Output& out, float epsilon = 1e-6F);

enum class Reduction : uint8_t { Sum, Mean, Prod, Max, Min };
/// No axes mean all. With `keeps_axes`, they stay in the result with size 1.
TILEWRIGHT_OPERATION(reduce, Reduction reduction, const Input& x, const Output& out,
                     const Shape& axes = {}, bool keeps_axes = false);
/// The first of the largest elements, as i64. With no axis, its place in row-major order.
TILEWRIGHT_OPERATION(argmax, const Input& x, const Output& out,
                     std::optional<int64_t> axis = std::nullopt, bool keeps_axes = false);
/// The k largest or smallest elements, the best first, and their places as i64.
TILEWRIGHT_OPERATION(top_k, const Input& x, int64_t k, const Output& values, const Output& indices,
                     int64_t axis = -1, bool largest = true);

enum class Loss : uint8_t { Mean, Sum, Each };
/// The classes lie along the last axis. Targets are i32 or i64, and those that equal `ignored`
/// count for nothing. Any other that is no class is a KernelError.
TILEWRIGHT_OPERATION(cross_entropy, const Input& logits, const Input& targets, const Output& out,
                     Loss loss = Loss::Mean, int32_t ignored = -100);

// Products.

enum class Activation : uint8_t { None, Relu, Gelu, GeluTanh, Silu };

struct MatmulOptions {
  /// One element for each column, of the result's type.
  std::optional<Input> bias;
  Activation activation = Activation::None;
  bool transpose_a = false;
  bool transpose_b = false;
};
/// `activation(a @ b + bias)`, with NumPy's rules for vectors and batches. i8 gives i32.
TILEWRIGHT_OPERATION(matmul, const Input& a, const Input& b, const Output& out,
                     const MatmulOptions& options = {});
TILEWRIGHT_OPERATION(matvec, const Input& matrix, const Input& vector, const Output& out);

struct AttentionOptions {
  /// Each query sees the keys up to its own position.
  bool causal = false;
  /// The first query's position. By default the queries are the last, as with a KV cache.
  std::optional<int64_t> first_position;
  /// By default, 1 over the root of the head's width.
  std::optional<float> scale;
  /// Broadcasts to the scores. Either bools that say which keys are seen, or floats to add.
  std::optional<Input> mask;
};
/// `softmax(q @ k.T * scale) @ v` on `[..., heads, length, width]`. k and v may have fewer heads,
/// each for a group of q's. A query that sees no key gives zeros.
TILEWRIGHT_OPERATION(attention, const Input& q, const Input& k, const Input& v, const Output& out,
                     const AttentionOptions& options = {});

#undef TILEWRIGHT_OPERATION

}  // namespace tw::ops
