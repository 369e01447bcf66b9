#include "errors.h"

#include <nanobind/stl/string.h>

namespace tw::python {
namespace {

nb::object from_errors(const char* name) {
  return nb::module_::import_("tilewright.errors").attr(name);
}

/// A message may quote bytes of the user's that are no UTF-8.
nb::object to_python(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object to_python(const Location& location) {
  const std::string& file = location.file;
  return from_errors("Location")(
      nb::steal(PyUnicode_DecodeFSDefaultAndSize(file.data(), std::ssize(file))), location.line,
      location.column);
}

void raise(const char* type, const Error& error, const std::vector<Finding>& findings = {}) {
  nb::object raised = from_errors(type)(to_python(error.message()), to_python(error.location()),
                                        to_python(error.what()));
  if (!findings.empty()) raised.attr("findings") = python::to_python(findings);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

}  // namespace

nb::list to_python(const std::vector<Finding>& findings) {
  nb::list list;
  for (const Finding& finding : findings) {
    nb::list notes;
    for (const Finding::Note& note : finding.notes) {
      notes.append(nb::make_tuple(to_python(note.message), to_python(note.location)));
    }
    list.append(from_errors("Finding").attr("of")(
        to_python(to_string(finding.kind)), to_python(finding.message), to_python(finding.location),
        notes, to_python(finding.fix), finding.count));
  }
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
      raise("CompileError", error);
    } catch (const KernelError& error) {
      raise("KernelError", error, error.findings());
    } catch (const UsageError& error) {
      raise("UsageError", error);
    } catch (const Error& error) {
      raise("Error", error);
    }
  });
}

}  // namespace tw::python
