#include "errors.h"

#include <nanobind/stl/string.h>

namespace tw::python {
namespace {

nb::object from_errors(const char* name) {
  return nb::module_::import_("tilewright._errors").attr(name);
}

nb::object place_of(const Location& location) {
  const std::string& file = location.file;
  return from_errors("Location")(
      nb::steal(PyUnicode_DecodeFSDefaultAndSize(file.data(), std::ssize(file))), location.line,
      location.column);
}

/// As in the JSON report, the notes are lines of the message and add their places to its own.
nb::object as_in_json(const Finding& finding) {
  using namespace nb::literals;
  nb::object message = to_python(finding.message);
  nb::list places;
  if (!finding.location.file.empty()) places.append(place_of(finding.location));
  for (const auto& [location, text] : finding.notes) {
    if (location.file.empty()) {
      message += nb::str("\nnote: {}").format(to_python(text));
    } else {
      places.append(place_of(location));
      message += nb::str("\n{}: note: {}").format(place_of(location), to_python(text));
    }
  }
  return from_errors("Finding")("kind"_a = to_python(to_string(finding.kind)),
                                "message"_a = message, "locations"_a = places,
                                "fix"_a = to_python(finding.fix), "count"_a = finding.count);
}

nb::object exception(const char* type, const Error& error) {
  return from_errors(type)(to_python(error.message()), place_of(error.location()),
                           to_python(error.what()));
}

nb::object exception(const KernelError& error) {
  nb::object made = exception("KernelError", error);
  made.attr("findings") = to_python(error.findings());
  return made;
}

void set_error(nb::handle exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

}  // namespace

nb::object to_python(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given.
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

CompileError to_compile_error(nb::handle error) {
  const nb::object place = error.attr("location");
  const nb::bytes file(nb::module_::import_("os").attr("fsencode")(place["file"]));
  return CompileError(
      nb::cast<std::string>(error.attr("message")),
      {file.c_str(), nb::cast<unsigned>(place["line"]), nb::cast<unsigned>(place["column"])});
}

void raise_with_report(const KernelError& error, nb::handle report) {
  const nb::object made = exception(error);
  made.attr("report") = report;
  set_error(made);
  throw nb::python_error();
}

nb::list to_python(const std::vector<Finding>& findings) {
  nb::list list;
  for (const Finding& finding : findings) list.append(as_in_json(finding));
  return list;
}

void bind_errors(nb::module_ module) {
  module.def("error_text",
             [](const std::string& message, const nb::bytes& file, unsigned line, unsigned column) {
               return to_python(Error(message, {file.c_str(), line, column}).what());
             });
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const CompileError& error) {
      set_error(exception("CompileError", error));
    } catch (const KernelError& error) {
      set_error(exception(error));
    } catch (const UsageError& error) {
      set_error(exception("UsageError", error));
    } catch (const Error& error) {
      set_error(exception("Error", error));
    }
  });
}

}  // namespace tw::python
