// The kernel library, as `_native.ops`. ops.py has the signatures that users see.

#include "tilewright/ops.h"

#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "platform.h"

namespace tw::python {
namespace {

using nb::handle;
using ops::Input;
using ops::Output;

/// Those of this thread's last operation, for the profiler.
thread_local ops::Reports last_reports;

/// From _ops_arrays.py. Never released.
handle make_result;
handle adapt;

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

  template <std::integral T = int64_t>
  T integer(const char* name, handle value) const {
    return option<T>(name, value, sizeof(T) == 4 ? "an integer of 32 bits" : "an integer");
  }
  std::optional<int64_t> optional_integer(const char* name, handle value) const {
    return value.is_none() ? std::nullopt : std::optional(integer(name, value));
  }
  float number(const char* name, handle value) const {
    return static_cast<float>(option<double>(name, value, "a number"));
  }
  /// Any number will do, but an array in its place must not pass for one.
  bool flag(const char* name, handle value) const {
    if (PySequence_Check(value.ptr()) != 0) refuse(name, value, "True or False");
    return option<double>(name, value, "True or False") != 0;
  }
  Shape axes(const char* name, handle value) const {
    if (value.is_none()) return {};
    if (PySequence_Check(value.ptr()) == 0) return {integer(name, value)};
    return option<std::vector<int64_t>>(name, value, "integers");
  }

  /// The given array, or a new one for None.
  Output output(handle given) {
    nb::object& result = results_.at(result_count_++) = nb::borrow(given);
    return Output([this, &result](std::span<const int64_t> shape, ElementType element) {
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
      if (unlocked_) unlocked_->synchronize(stream);
      throw;
    }
    unlocked_.value().synchronize(stream);
    unlocked_.reset();
    return result_count_ == 1 ? results_[0] : nb::make_tuple(results_[0], results_[1]);
  }

 private:
  [[noreturn]] void refuse(const char* name, handle value, const char* expected) const {
    const nb::str given = nb::hasattr(value, "__dlpack__") ? nb::str("an array") : nb::repr(value);
    throw UsageError(
        nb::str("{}: expected {} as {}, got {:.60}").format(name_, expected, name, given).c_str());
  }

  template <class T>
  T option(const char* name, handle value, const char* expected) const {
    T result{};
    if (!nb::try_cast(value, result)) refuse(name, value, expected);
    return result;
  }

  detail::Strided read(const char* name, handle value) {
    // NumPy's float64 is a float too, and stands for a number like one.
    std::optional<Array> array = PyFloat_Check(value.ptr()) ? std::nullopt : Array::of(value);
    if (!array) {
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
      +[](handle x, handle cos, handle sin, handle interleaved, handle out) {
        Operation op("rotary_embedding", x);
        return op.run(
            ops::rotary_embedding, op.input("x", x), op.input("cos", cos), op.input("sin", sin),
            op.output(out),
            op.flag("interleaved", interleaved) ? ops::Pairs::Interleaved : ops::Pairs::Halves);
      });
}

void bind_movement(nb::module_& module) {
  define(module, "copy", +[](handle x, handle out) { return unary<ops::copy>("copy", x, out); });
  define(
      module, "transpose", +[](handle x, handle order, handle out) {
        Operation op("transpose", x);
        return op.run(ops::transpose, op.input("x", x), op.output(out), op.axes("axes", order));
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
      module, "softmax", +[](handle x, handle axis, handle out) {
        Operation op("softmax", x);
        return op.run(ops::softmax, op.input("x", x), op.output(out), op.integer("axis", axis));
      });
  define(
      module, "log_softmax", +[](handle x, handle axis, handle out) {
        Operation op("log_softmax", x);
        return op.run(ops::log_softmax, op.input("x", x), op.output(out), op.integer("axis", axis));
      });
  define(
      module, "layer_norm", +[](handle x, handle weight, handle bias, handle eps, handle out) {
        Operation op("layer_norm", x);
        return op.run(ops::layer_norm, op.input("x", x), op.optional("weight", weight),
                      op.optional("bias", bias), op.output(out), op.number("eps", eps));
      });
  define(
      module, "rms_norm", +[](handle x, handle weight, handle eps, handle out) {
        Operation op("rms_norm", x);
        return op.run(ops::rms_norm, op.input("x", x), op.optional("weight", weight),
                      op.output(out), op.number("eps", eps));
      });
  define(
      module, "reduce", +[](uint8_t kind, handle x, handle axes, handle keepdims, handle out) {
        const auto reduction = static_cast<ops::Reduction>(kind);
        Operation op(std::array{"sum", "mean", "prod", "max", "min"}.at(kind), x);
        return op.run(ops::reduce, reduction, op.input("x", x), op.output(out),
                      op.axes("axis", axes), op.flag("keepdims", keepdims));
      });
  define(
      module, "argmax", +[](handle x, handle axis, handle keepdims, handle out) {
        Operation op("argmax", x);
        return op.run(ops::argmax, op.input("x", x), op.output(out),
                      op.optional_integer("axis", axis), op.flag("keepdims", keepdims));
      });
  define(
      module, "top_k", +[](handle x, handle k, handle axis, handle largest) {
        Operation op("top_k", x);
        const Output values = op.output(nb::none());
        return op.run(ops::top_k, op.input("x", x), op.integer("k", k), values,
                      op.output(nb::none()), op.integer("axis", axis), op.flag("largest", largest));
      });
  define(
      module, "cross_entropy",
      +[](handle logits, handle targets, uint8_t loss, handle ignored, handle out) {
        Operation op("cross_entropy", logits);
        return op.run(ops::cross_entropy, op.input("logits", logits), op.input("targets", targets),
                      op.output(out), static_cast<ops::Loss>(loss),
                      op.integer<int32_t>("ignore_index", ignored));
      });
}

void bind_products(nb::module_& module) {
  define(
      module, "matmul",
      +[](handle a, handle b, handle bias, uint8_t activation, handle transpose_a,
          handle transpose_b, handle out) {
        Operation op("matmul", a);
        return op.run(
            ops::matmul, op.input("a", a), op.input("b", b), op.output(out),
            ops::MatmulOptions{op.optional("bias", bias), static_cast<ops::Activation>(activation),
                               op.flag("transpose_a", transpose_a),
                               op.flag("transpose_b", transpose_b)});
      });
  define(
      module, "matvec", +[](handle matrix, handle vector, handle out) {
        Operation op("matvec", matrix);
        return op.run(ops::matvec, op.input("matrix", matrix), op.input("vector", vector),
                      op.output(out));
      });
  define(
      module, "attention",
      +[](handle q, handle k, handle v, handle causal, handle first_position, handle scale,
          handle mask, handle out) {
        Operation op("attention", q);
        return op.run(
            ops::attention, op.input("q", q), op.input("k", k), op.input("v", v), op.output(out),
            ops::AttentionOptions{
                op.flag("causal", causal), op.optional_integer("first_position", first_position),
                scale.is_none() ? std::nullopt : std::optional(op.number("scale", scale)),
                op.optional("mask", mask)});
      });
}

}  // namespace

void bind_ops(nb::module_ module) {
  bind_elementwise(module);
  bind_movement(module);
  bind_lines(module);
  bind_products(module);
  module.def("meet_helpers", [](handle maker, handle adapter) {
    make_result = maker.inc_ref();
    adapt = adapter.inc_ref();
  });
  module.def("take_reports", [] { return std::exchange(last_reports, {}); });
}

}  // namespace tw::python
