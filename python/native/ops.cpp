// The kernel library, as `_native.ops`. ops.py has the signatures that users see.

#include "tilewright/ops.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "platform.h"

namespace tw::python {
namespace {

using nb::handle;
using ops::Input;
using ops::Output;
using Axes = std::vector<int64_t>;

/// Those of this thread's last operation, for the profiler.
thread_local ops::Reports last_reports;

handle helper(const char* name) {
  return nb::getattr(nb::module_::import_("tilewright._ops_arrays"), name).release();
}

/// One call. It reads the arguments and makes the results with the GIL, and gives that up once the
/// library has all its results, which is before it compiles or launches anything.
class Operation {
 public:
  /// The results are of the same kind as `model`.
  Operation(const char* name, handle model) : name_(name), model_(model) { held_.reserve(4); }

  Input input(const char* name, handle value) { return Input(read(name, value)); }

  std::optional<Input> optional(const char* name, handle value) {
    return value.is_none() ? std::nullopt : std::optional(input(name, value));
  }

  /// The given array, or a new one for None.
  Output output(handle given) {
    nb::object& result = results_.at(result_count_++) = nb::borrow(given);
    return Output([this, &result](std::span<const int64_t> shape, ElementType element) {
      static const handle make_result = helper("make_result");
      unlocked_.reset();
      if (result.is_none()) {
        nb::list sizes;
        for (const int64_t size : shape) sizes.append(size);
        result = make_result(model_, sizes, static_cast<int>(element));
      } else {
        note_write(result);
      }
      detail::Strided array = read("out", result);
      unlocked_.emplace();
      return array;
    });
  }

  template <class Function, class... Args>
  nb::object run(Function function, const Args&... args) {
    const Stream& stream = place_.value().stream;
    has_started_ = true;
    try {
      last_reports = function(stream, args..., {});
    } catch (...) {
      // An earlier launch of this operation may still use the arrays.
      if (unlocked_) stream.synchronize();
      throw;
    }
    stream.synchronize();
    unlocked_.reset();
    return result_count_ == 1 ? results_[0] : nb::make_tuple(results_[0], results_[1]);
  }

 private:
  detail::Strided read(const char* name, handle value) {
    std::optional<Array> array = Array::of(value);
    if (!array) {
      static const handle adapt = helper("adapt");
      const nb::object adapted = adapt(value, name_, name);
      array = Array::of(adapted[0]);
      array.value().element = static_cast<ElementType>(nb::cast<int>(adapted[1]));
    }
    if (!array->is_usable(/*is_flat=*/false)) {
      throw UsageError(std::string(name_) + ": " + name + " is not aligned; pass a copy of it");
    }
    held_.push_back(array->owner);
    // Inputs are read before the operation starts, and those on a card decide where it runs.
    if (!place_ || (array->card && !has_started_)) place_ = current_place(array->card);
    const auto [buffer, first] = array->memory(place_->device);
    const int64_t nothing = 0;
    detail::Strided strided{buffer.view({&nothing, 1}, {}, 0, false, {}).allocation,
                            array->element,
                            array->is_writable,
                            first,
                            {}};
    array->place(strided.allocation, first);
    strided.axes.reserve(array->axes.size());
    for (const auto [size, stride] : array->axes) {
      strided.axes.push_back({size, stride / size_of(array->element)});
    }
    return strided;
  }

  Visit visit_;
  const char* name_;
  handle model_;
  std::optional<Place> place_;
  bool has_started_ = false;
  std::vector<nb::object> held_;
  std::array<nb::object, 2> results_;
  size_t result_count_ = 0;
  /// Last, so that the GIL is back before the objects go.
  std::optional<WithoutGil> unlocked_;
};

/// Every `handle` may be None.
template <class... Args>
void define(nb::module_& module, const char* name, nb::object (*function)(Args...)) {
  module.def(name, function, (static_cast<void>(sizeof(Args)), nb::arg().none())...);
}

template <auto function>
nb::object unary(const char* name, handle x, handle out) {
  Operation op(name, x);
  return op.run(function, op.input("x", x), op.output(out));
}

void bind_elementwise(nb::module_& module) {
  define(
      module, "add", +[](handle x, handle y, handle out) {
        Operation op("add", x);
        return op.run(ops::add, op.input("x", x), op.input("y", y), op.output(out));
      });
  define(
      module, "add_relu_mul", +[](handle x, handle bias, handle scale, handle out) {
        Operation op("add_relu_mul", x);
        return op.run(ops::add_relu_mul, op.input("x", x), op.input("bias", bias),
                      op.input("scale", scale), op.output(out));
      });
  define(module, "gelu", +[](handle x, handle out) { return unary<ops::gelu>("gelu", x, out); });
  define(
      module, "gelu_tanh",
      +[](handle x, handle out) { return unary<ops::gelu_tanh>("gelu", x, out); });
  define(module, "silu", +[](handle x, handle out) { return unary<ops::silu>("silu", x, out); });
  define(
      module, "swiglu", +[](handle gate, handle up, handle out) {
        Operation op("swiglu", gate);
        return op.run(ops::swiglu, op.input("gate", gate), op.input("up", up), op.output(out));
      });
  define(
      module, "rotary_embedding",
      +[](handle x, handle cos, handle sin, bool interleaved, handle out) {
        Operation op("rotary_embedding", x);
        return op.run(ops::rotary_embedding, op.input("x", x), op.input("cos", cos),
                      op.input("sin", sin), op.output(out),
                      interleaved ? ops::Pairs::Interleaved : ops::Pairs::Halves);
      });
}

void bind_movement(nb::module_& module) {
  define(module, "copy", +[](handle x, handle out) { return unary<ops::copy>("copy", x, out); });
  define(
      module, "transpose", +[](handle x, const Axes& order, handle out) {
        Operation op("transpose", x);
        return op.run(ops::transpose, op.input("x", x), op.output(out), Shape(order));
      });
  define(
      module, "embedding", +[](handle ids, handle table, handle out) {
        Operation op("embedding", table);
        return op.run(ops::embedding, op.input("ids", ids), op.input("table", table),
                      op.output(out));
      });
}

void bind_lines(nb::module_& module) {
  define(
      module, "softmax", +[](handle x, int64_t axis, handle out) {
        Operation op("softmax", x);
        return op.run(ops::softmax, op.input("x", x), op.output(out), axis);
      });
  define(
      module, "log_softmax", +[](handle x, int64_t axis, handle out) {
        Operation op("log_softmax", x);
        return op.run(ops::log_softmax, op.input("x", x), op.output(out), axis);
      });
  define(
      module, "layer_norm", +[](handle x, handle weight, handle bias, float eps, handle out) {
        Operation op("layer_norm", x);
        return op.run(ops::layer_norm, op.input("x", x), op.optional("weight", weight),
                      op.optional("bias", bias), op.output(out), eps);
      });
  define(
      module, "rms_norm", +[](handle x, handle weight, float eps, handle out) {
        Operation op("rms_norm", x);
        return op.run(ops::rms_norm, op.input("x", x), op.optional("weight", weight),
                      op.output(out), eps);
      });
  define(
      module, "reduce", +[](uint8_t kind, handle x, const Axes& axes, bool keepdims, handle out) {
        const auto reduction = static_cast<ops::Reduction>(kind);
        Operation op(std::array{"sum", "mean", "prod", "max", "min"}.at(kind), x);
        return op.run(ops::reduce, reduction, op.input("x", x), op.output(out), Shape(axes),
                      keepdims);
      });
  define(
      module, "argmax", +[](handle x, std::optional<int64_t> axis, bool keepdims, handle out) {
        Operation op("argmax", x);
        return op.run(ops::argmax, op.input("x", x), op.output(out), axis, keepdims);
      });
  define(
      module, "top_k", +[](handle x, int64_t k, int64_t axis, bool largest) {
        Operation op("top_k", x);
        const Output values = op.output(nb::none());
        return op.run(ops::top_k, op.input("x", x), k, values, op.output(nb::none()), axis,
                      largest);
      });
  define(
      module, "cross_entropy",
      +[](handle logits, handle targets, uint8_t loss, int32_t ignored, handle out) {
        Operation op("cross_entropy", logits);
        return op.run(ops::cross_entropy, op.input("logits", logits), op.input("targets", targets),
                      op.output(out), static_cast<ops::Loss>(loss), ignored);
      });
}

void bind_products(nb::module_& module) {
  define(
      module, "matmul",
      +[](handle a, handle b, handle bias, uint8_t activation, bool transpose_a, bool transpose_b,
          handle out) {
        Operation op("matmul", a);
        return op.run(
            ops::matmul, op.input("a", a), op.input("b", b), op.output(out),
            ops::MatmulOptions{op.optional("bias", bias), static_cast<ops::Activation>(activation),
                               transpose_a, transpose_b});
      });
  define(
      module, "matvec", +[](handle matrix, handle vector, handle out) {
        Operation op("matvec", matrix);
        return op.run(ops::matvec, op.input("matrix", matrix), op.input("vector", vector),
                      op.output(out));
      });
  define(
      module, "attention",
      +[](handle q, handle k, handle v, bool causal, std::optional<int64_t> first_position,
          std::optional<float> scale, handle mask, handle out) {
        Operation op("attention", q);
        return op.run(
            ops::attention, op.input("q", q), op.input("k", k), op.input("v", v), op.output(out),
            ops::AttentionOptions{causal, first_position, scale, op.optional("mask", mask)});
      });
}

}  // namespace

void bind_ops(nb::module_ module) {
  bind_elementwise(module);
  bind_movement(module);
  bind_lines(module);
  bind_products(module);
  module.def("take_reports", [] { return std::exchange(last_reports, {}); });
}

}  // namespace tw::python
