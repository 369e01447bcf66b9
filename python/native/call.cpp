// One call of a kernel: its arguments are bound and read, a variant is looked up, and it runs.
//
// Whatever is rare is left to methods of the `Launchable` in _launch.py, which also has the cache.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.h"
#include "errors.h"
#include "platform.h"
#include "tilewright/detail/tuning.h"

namespace tw::python {
namespace {

using detail::Literal;

/// What a parameter's annotation asks for. The letters are those of `Role` in _launch.py.
enum class Role : char { Constant = 'c', Tensor = 't', Other = 'o' };

nb::handle interned(const char* text) { return PyUnicode_InternFromString(text); }

/// Null if the key is missing.
nb::handle find(nb::handle dictionary, nb::handle key) {
  return PyDict_GetItem(dictionary.ptr(), key.ptr());
}

/// Bytes that are equal only for arguments that give the same kernel. Python's equality would not
/// do: it takes 1 for 1.0 and 0.0 for -0.0, and a list may change after it has become a key.
class Key {
 public:
  Key() { bytes_.reserve(128); }

  template <class... Plain>
  void add(Plain... values) {
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }

  void add_constant(nb::handle value, int depth = 0) {
    PyObject* object = value.ptr();
    add(address_of(value.type()));
    int overflow = 0;
    if (PyLong_CheckExact(object)) {
      add(PyLong_AsLongLongAndOverflow(object, &overflow), overflow);
      if (overflow != 0) add_constant(nb::steal(PyNumber_ToBase(object, 16)));
    } else if (PyFloat_CheckExact(object)) {
      add(PyFloat_AS_DOUBLE(object));
    } else if (PyBytes_CheckExact(object)) {
      add(PyBytes_GET_SIZE(object));
      bytes_.append(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
    } else if (PyUnicode_CheckExact(object)) {
      add_constant(nb::steal(PyUnicode_AsEncodedString(object, "utf-8", "surrogatepass")));
    } else if (value.is_none() || PyBool_Check(object)) {
      add(address_of(value));
    } else {
      add_compound(value, depth);
    }
  }

  nb::bytes bytes() const { return nb::bytes(bytes_.data(), bytes_.size()); }
  /// The objects whose addresses are in the key. They must outlive it.
  const std::vector<nb::object>& named() const { return named_; }

 private:
  static uintptr_t address_of(nb::handle value) { return reinterpret_cast<uintptr_t>(value.ptr()); }

  void add_compound(nb::handle value, int depth) {
    static const nb::handle parts_of =
        nb::getattr(nb::module_::import_("tilewright._guards"), "parts_of").release();
    // A value may hold itself.
    constexpr int max_depth = 6;
    nb::object parts = nb::none();
    if (depth < max_depth) {
      const bool is_sequence = PyTuple_Check(value.ptr()) || PyList_Check(value.ptr());
      parts = is_sequence ? nb::tuple(value) : parts_of(value);
    }
    named_.push_back(nb::borrow(parts.is_none() ? value : value.type()));
    if (parts.is_none()) return add(true, address_of(value));
    add(false, nb::len(parts));
    for (const nb::handle part : nb::borrow<nb::tuple>(parts)) add_constant(part, depth + 1);
  }

  std::string bytes_;
  std::vector<nb::object> named_;
};

/// A constant if it has neither a number nor an array.
struct Argument {
  nb::object value;
  std::optional<Literal> number;
  std::optional<Array> array;
  bool is_flat = true;

  bool is_constant() const { return !number && !array; }
};

std::optional<Literal> number_of(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyBool_Check(object)) return Literal::of(object == Py_True);
  if (PyFloat_CheckExact(object)) return Literal{PyFloat_AS_DOUBLE(object), ElementType::F64};
  if (!PyLong_CheckExact(object)) return {};
  if (int64_t number = 0; nb::try_cast(value, number)) return Literal::of(number);
  if (uint64_t number = 0; nb::try_cast(value, number)) return Literal::of(number);
  return {};
}

class Call {
 public:
  Call(nb::handle function, const nb::tuple& args, const nb::dict& kwargs)
      : function_(nb::borrow(function)) {
    static const nb::handle plan_name = interned("_plan");
    const auto plan = nb::cast<nb::tuple>(nb::getattr(function, plan_name));
    const auto roles = nb::cast<nb::bytes>(plan[0]);
    variants_ = plan[4];
    arguments_.resize(roles.size());
    if (!bind(args, kwargs, nb::cast<int64_t>(plan[1]), nb::cast<nb::tuple>(plan[2]), plan[3])) {
      const nb::object bound = function.attr("_bind")(args, kwargs);
      for (size_t i = 0; i < arguments_.size(); ++i) arguments_[i].value = bound[0][i];
      options_ = bound[1];
    }
    key_.add_constant(options_);
    for (size_t i = 0; i < arguments_.size(); ++i) {
      read(i, static_cast<Role>(roles.c_str()[i]), plan[5]);
    }
  }

  nb::bytes key() const { return key_.bytes(); }

  nb::object kernel() const {
    const nb::bytes key = key_.bytes();
    if (const nb::object variant = nb::borrow(find(variants_, key)); variant.is_valid()) {
      const nb::handle is_current = PyTuple_GET_ITEM(variant.ptr(), 1);
      if (is_current().is(Py_True)) return nb::borrow(PyTuple_GET_ITEM(variant.ptr(), 0));
    }
    nb::list described;
    for (const Argument& argument : arguments_) described.append(describe(argument));
    nb::list named;
    for (const nb::object& object : key_.named()) named.append(object);
    return function_.attr("_specialise")(key, described, options_, named);
  }

  /// No count means a block for each core.
  Report launch(std::optional<int64_t> blocks) {
    const nb::object held = kernel();
    const auto& kernel = nb::cast<const AnyKernel&>(held);
    bool has_empty_array = false;
    for_each_array(nullptr, [&](size_t index, bool /*is_written*/) {
      has_empty_array = has_empty_array || arguments_[index].array->count() == 0;
    });
    // A count that follows from an empty array's size is no mistake.
    if (blocks == 0 && !has_empty_array) {
      throw UsageError(kernel.name() + ": expected at least 1 block, got 0");
    }
    const nb::object copies = make_usable(kernel);
    const Place place = current_place(card());
    const std::vector<detail::Argument> views = views_on(place.device);

    Report report;
    std::exception_ptr failure;
    try {
      WithoutGil unlocked;
      report =
          detail::launch(place.stream, kernel, blocks.value_or(place.device.cores()), views, {});
      unlocked.synchronize(place.stream);
    } catch (const KernelError&) {
      failure = std::current_exception();
    } catch (const nb::python_error&) {
      // It was interrupted, and may have written some of its results.
      failure = std::current_exception();
    }
    if (!copies.is_none()) copies.attr("copy_back")();
    for_each_array(&kernel, [&](size_t index, bool is_written) {
      if (is_written) note_write(arguments_[index].value);
    });
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const KernelError& error) {
      raise_with_report(error, nb::cast(report));
    }
    return report;
  }

  /// The shapes and strides of all arrays.
  nb::bytes layouts() const {
    Key key;
    for_each_array(nullptr, [&](size_t index, bool /*is_written*/) {
      for (const Array::Axis& axis : arguments_[index].array->axes) key.add(axis);
      key.add(',');
    });
    return key.bytes();
  }

  /// Each candidate is a label, a count of blocks or None, and a kernel or a `CompileError`. Each
  /// result is a candidate's position, its cost and why it was skipped.
  nb::list tune(const nb::list& candidates, int runs, int warmups, const nb::bytes& file,
                const nb::object& before_run) {
    const Place place = current_place(card());
    detail::Search search{
        .variant = shapes(), .runs = runs, .warmups = warmups, .file = file.c_str()};
    for (const nb::handle candidate : candidates) {
      const nb::object made = candidate[2];
      using Recorded = decltype(detail::Candidate::kernel);
      search.candidates.push_back(
          {nb::cast<std::string>(candidate[0]),
           nb::cast<std::optional<int64_t>>(candidate[1]).value_or(place.device.cores()),
           nb::isinstance<AnyKernel>(made) ? Recorded(nb::cast<AnyKernel>(made))
                                           : Recorded(to_compile_error(made))});
    }
    // The trials write no argument, so there is nothing to copy back.
    std::vector<nb::object> copies;
    for (const detail::Candidate& candidate : search.candidates) {
      if (const auto* kernel = std::get_if<AnyKernel>(&candidate.kernel))
        copies.push_back(make_usable(*kernel));
    }
    const std::vector<detail::Argument> views = views_on(place.device);
    search.arguments = views;

    std::vector<detail::Score> scores;
    {
      WithoutGil unlocked;
      search.pause = [&] { unlocked.pause(); };
      if (!before_run.is_none()) {
        search.before_run = [&](size_t index) { unlocked.pause([&] { before_run(index); }); };
      }
      scores = detail::tune(place.stream, search, {});
    }
    nb::list results;
    for (const auto& [index, cost, reason] : scores)
      results.append(nb::make_tuple(index, cost, to_python(reason)));
    return results;
  }

 private:
  /// That of the first array that is on one.
  std::optional<int> card() const {
    for (const Argument& argument : arguments_) {
      if (argument.array && argument.array->card) return argument.array->card;
    }
    return {};
  }

  /// Of an array that is passed as a pointer, the library sees only the size.
  std::string shapes() const {
    std::string text;
    for_each_array(nullptr, [&](size_t index, bool /*is_written*/) {
      for (const Array::Axis& axis : arguments_[index].array->axes)
        text += std::to_string(axis.size) + "x";
      text += ",";
    });
    return text;
  }

  /// Returns the `Copies` of the arrays that the kernel cannot work on in place, or None.
  nb::object make_usable(const AnyKernel& kernel) {
    bool is_usable = true;
    for_each_array(&kernel, [&](size_t index, bool is_written) {
      const Argument& argument = arguments_[index];
      if (is_written && !argument.array->is_writable) {
        refuse(index, "the kernel writes it, but it is read-only");
      }
      is_usable = is_usable && argument.array->is_usable(argument.is_flat);
    });
    return is_usable ? nb::none() : use_copies(kernel);
  }

  std::vector<detail::Argument> views_on(const Device& device) const {
    std::vector<detail::Argument> views;
    views.reserve(arguments_.size());
    for (const Argument& argument : arguments_) {
      if (argument.number) views.emplace_back(*argument.number);
      if (argument.array) views.emplace_back(argument.array->view(device, argument.is_flat));
    }
    return views;
  }

  /// False unless each parameter gets one value and nothing is left over.
  bool bind(const nb::tuple& args, const nb::dict& kwargs, int64_t positional,
            const nb::tuple& names, nb::handle defaults) {
    if (std::cmp_greater(args.size(), positional)) return false;
    size_t used = 0;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      nb::handle value = i < args.size() ? nb::handle(args[i]) : find(kwargs, names[i]);
      if (value && i >= args.size()) ++used;
      if (!value) value = find(defaults, names[i]);
      if (!value) return false;
      arguments_[i].value = nb::borrow(value);
    }
    return used == kwargs.size();
  }

  void read(size_t index, Role role, nb::handle constexpr_type) {
    Argument& argument = arguments_[index];
    const bool is_wrapped = argument.value.type().is(constexpr_type);
    if (is_wrapped) argument.value = argument.value.attr("value");
    if (is_wrapped || role == Role::Constant || argument.value.is_none()) {
      key_.add('c');
      return key_.add_constant(argument.value);
    }

    argument.number = number_of(argument.value);
    if (!argument.number) argument.array = Array::of(argument.value);
    // Some arrays of rank 0 count as numbers.
    if (!argument.number && (!argument.array || argument.array->axes.empty())) adapt(index);
    if (argument.number) {
      // A Python int leaves its width to the kernel, and one of NumPy's does not.
      return key_.add('n', argument.number->type, PyLong_Check(argument.value.ptr()) != 0);
    }

    argument.is_flat = role != Role::Tensor;
    const size_t rank = rank_of(argument);
    if (rank > detail::RawView::max_rank) {
      refuse(index, "a Tensor has at most " + std::to_string(detail::RawView::max_rank) +
                        " axes, got " + std::to_string(rank) + "; reshape it");
    }
    key_.add('a', argument.array->element, static_cast<char>(rank));
  }

  void adapt(size_t index) {
    Argument& argument = arguments_[index];
    const nb::object adapted = function_.attr("_adapt")(index, argument.value);
    const auto element = static_cast<ElementType>(nb::cast<int>(adapted[1]));
    argument.number = number_of(adapted[0]);
    argument.array = argument.number ? std::nullopt : Array::of(adapted[0]);
    (argument.number ? argument.number->type : argument.array.value().element) = element;
  }

  static size_t rank_of(const Argument& argument) {
    return argument.is_flat ? 1 : std::max<size_t>(argument.array->axes.size(), 1);
  }

  /// The value, its element type or None for a constant, and its rank or 0 for a number.
  static nb::tuple describe(const Argument& argument) {
    if (argument.is_constant()) return nb::make_tuple(argument.value, nb::none(), 0);
    const ElementType element = argument.array ? argument.array->element : argument.number->type;
    return nb::make_tuple(argument.value, static_cast<int>(element),
                          argument.array ? rank_of(argument) : 0);
  }

  template <class Visit>
  void for_each_array(const AnyKernel* kernel, Visit visit) const {
    size_t parameter = 0;
    for (size_t index = 0; index < arguments_.size(); ++index) {
      if (arguments_[index].array) {
        visit(index, kernel != nullptr && kernel->parameters()[parameter].is_written);
      }
      if (!arguments_[index].is_constant()) ++parameter;
    }
  }

  /// For each array: its parameter's position, its layout, whether a kernel can work on it in
  /// place, whether this kernel writes it, and its tensor if that is on a card.
  nb::list arrays(const AnyKernel& kernel) const {
    nb::list list;
    for_each_array(&kernel, [&](size_t index, bool is_written) {
      const Argument& argument = arguments_[index];
      list.append(nb::make_tuple(index, argument.array->layout(),
                                 argument.array->is_usable(argument.is_flat), is_written,
                                 argument.array->card ? argument.array->owner : nb::none()));
    });
    return list;
  }

  nb::object use_copies(const AnyKernel& kernel) {
    nb::object copies = function_.attr("_copy")(arrays(kernel));
    for (const auto [index, copy] : nb::cast<nb::dict>(copies.attr("by_position"))) {
      Array& array = *arguments_[nb::cast<size_t>(index)].array;
      Array dense = Array::of(copy).value();
      dense.element = array.element;
      // The original must live until it is copied back.
      dense.owner = nb::make_tuple(dense.owner, array.owner);
      array = std::move(dense);
    }
    return copies;
  }

  [[noreturn]] void refuse(size_t index, const std::string& cause) const {
    const auto label = nb::cast<nb::str>(function_.attr("_label")(index));
    throw UsageError(label.c_str() + (": " + cause));
  }

  nb::object function_;
  nb::object variants_;
  nb::object options_ = nb::none();
  std::vector<Argument> arguments_;
  Key key_;
};

}  // namespace

void bind_call(nb::module_ module) {
  using namespace nb::literals;
  const nb::call_guard<Visit> visit;
  nb::class_<Call>(module, "Call")
      .def(nb::init<nb::handle, const nb::tuple&, const nb::dict&>(), visit)
      .def("key", &Call::key)
      .def("kernel", &Call::kernel, visit)
      .def("layouts", &Call::layouts)
      .def("tune", &Call::tune, "candidates"_a, "runs"_a, "warmups"_a, "file"_a,
           "before_run"_a.none(), visit);
  module.def(
      "launch",
      [](nb::handle function, std::optional<int64_t> blocks, const nb::tuple& args,
         const nb::dict& kwargs) { return Call(function, args, kwargs).launch(blocks); },
      "function"_a, "blocks"_a.none(), "args"_a, "kwargs"_a, visit);
}

}  // namespace tw::python
