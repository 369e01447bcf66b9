// The calls that record a kernel. Each is bound as it stands, less its `Where`: Python sets the
// place with `set_location`.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "bindings.h"
#include "tilewright/detail/revising.h"

/// A Python number. An integer is an i32 if it fits one, as in C++.
template <>
struct nanobind::detail::type_caster<tw::detail::Literal> {
  using Literal = tw::detail::Literal;
  NB_TYPE_CASTER(Literal, const_name("float"))

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    PyObject* number = source.ptr();
    if (PyBool_Check(number)) {
      value = Literal::of(number == Py_True);
    } else if (PyFloat_Check(number)) {
      value = Literal::of(PyFloat_AsDouble(number));
    } else if (PyLong_Check(number)) {
      int overflow = 0;
      const int64_t whole = PyLong_AsLongLongAndOverflow(number, &overflow);
      value = overflow != 0                   ? Literal::of(PyLong_AsUnsignedLongLong(number))
              : std::in_range<int32_t>(whole) ? Literal::of(static_cast<int32_t>(whole))
                                              : Literal::of(whole);
      if (PyErr_Occurred() != nullptr) {
        PyErr_Clear();
        return false;
      }
    } else {
      return false;
    }
    return true;
  }
};

namespace tw::python {
namespace {

using detail::Handle;
namespace record = detail::record;

/// How Python passes a parameter: a list for a span, and a number for an enum.
template <class T>
struct Passed {
  using type = T;
};
template <class T>
struct Passed<std::span<const T>> {
  using type = std::vector<T>;
};
template <>
struct Passed<ElementType> {
  using type = uint8_t;
};

template <auto function, class Result, class... Params>
void bind_without_where(nb::module_& module, const char* name, Result (* /*type*/)(Params...)) {
  using List = std::tuple<Params...>;
  [&]<size_t... I>(std::index_sequence<I...>) {
    module.def(
        name,
        [](typename Passed<std::tuple_element_t<I, List>>::type... arguments) {
          return function(static_cast<std::tuple_element_t<I, List>>(arguments)..., {});
        },
        (static_cast<void>(I), nb::arg().none())...);
  }(std::make_index_sequence<sizeof...(Params) - 1>());
}

Location to_location(const nb::bytes& file, unsigned line, unsigned column) {
  return {file.c_str(), line, column};
}

AnyKernel record_kernel(std::string_view name, const nb::bytes& file, unsigned line,
                        const std::vector<std::pair<uint8_t, int>>& elements_and_ranks,
                        const nb::callable& body) {
  std::vector<Parameter> parameters;
  parameters.reserve(elements_and_ranks.size());
  for (const auto& [element, rank] : elements_and_ranks) {
    parameters.push_back({ElementType{element}, rank});
  }
  return record::kernel(name, to_location(file, line, 0), parameters, [&](detail::Handles handles) {
    body(std::vector(handles.begin(), handles.end()));
  });
}

}  // namespace

void bind_recording(nb::module_ module) {
  const nb::class_<Handle> handle(module, "Handle");
  module.attr("max_buffers") = record::max_buffers();
  module.def("kernel", record_kernel);
  module.def("set_location", [](const nb::bytes& file, unsigned line, unsigned column) {
    record::set_location(to_location(file, line, column));
  });
  module.def("type_of", [](Handle value) {
    return std::pair(static_cast<int>(record::element(value, {})), record::shape(value, {}));
  });
  module.def("literal_type",
             [](const detail::Literal& number) { return static_cast<int>(number.type); });
  module.def("common_type", [](uint8_t form_a, uint8_t a, uint8_t form_b, uint8_t b) {
    return static_cast<int>(detail::common_type({detail::Form{form_a}, ElementType{a}},
                                                {detail::Form{form_b}, ElementType{b}}));
  });
  module.def(
      "cast",
      [](Handle source, uint8_t to, std::optional<uint8_t> rounding) {
        const auto mode = rounding ? std::optional(Rounding{*rounding}) : std::nullopt;
        return record::cast(source, ElementType{to}, mode, {});
      },
      nb::arg(), nb::arg(), nb::arg().none());

#define BIND(name) bind_without_where<record::name>(module, #name, record::name)
  BIND(checkpoint), BIND(roll_back), BIND(resume_then), BIND(set_name);
  BIND(unary), BIND(binary), BIND(select), BIND(bitcast), BIND(scalar);
  BIND(full), BIND(iota), BIND(broadcast), BIND(reshape), BIND(transpose), BIND(slice);
  BIND(concat), BIND(item), BIND(reindex);
  BIND(reduce), BIND(reduce_axes), BIND(softmax), BIND(layer_norm), BIND(rms_norm), BIND(sort);
  BIND(matmul), BIND(bind_scale);
  BIND(view), BIND(clip), BIND(size), BIND(load), BIND(load_scalar), BIND(store), BIND(atomic);
  BIND(gather_rows), BIND(scatter_rows);
  BIND(block_idx), BIND(block_num), BIND(barrier), BIND(print), BIND(check);
  BIND(begin_loop), BIND(end_loop), BIND(begin_while), BIND(begin_while_body), BIND(end_while);
  BIND(begin_branch), BIND(begin_else), BIND(end_branch);
#undef BIND
}

}  // namespace tw::python
