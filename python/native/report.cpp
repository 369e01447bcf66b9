// The report of a launch, and its display in a notebook.

#include <nanobind/stl/string.h>

#include "errors.h"
#include "platform.h"
#include "tilewright/detail/page.h"

namespace tw::python {
namespace {

nb::object from_pages(const char* name) {
  return nb::module_::import_("tilewright._pages").attr(name);
}

nb::object html(const Report& report) {
  const nb::object read_cell = from_pages("read_cell");
  std::string page;
  {
    WithoutGil unlocked;
    page = detail::html(report, [&](const std::string& path) {
      std::optional<std::string> text;
      unlocked.pause([&] {
        const nb::object cell = read_cell(nb::bytes(path.data(), path.size()));
        if (cell.is_none()) return;
        const nb::bytes bytes(cell);
        text.emplace(bytes.c_str(), bytes.size());
      });
      return text;
    });
  }
  return to_python(page);
}

/// Only the model has anything to show.
nb::object inline_page(const Report& report) {
  if (report.cycles() == 0 && report.findings().empty()) return nb::none();
  return from_pages("frame")(html(report));
}

}  // namespace

void bind_report(const nb::module_& module) {
  nb::class_<Report>(
      module, "Report",
      "What the model learnt from a launch. It is empty for a tile kernel on the cpu.")
      .def(nb::init<>())
      .def_prop_ro("cycles", &Report::cycles, "An estimate.")
      .def_prop_ro(
          "findings", [](const Report& self) { return to_python(self.findings()); },
          "The faults that the model found.")
      .def_prop_ro(
          "warnings", [](const Report& self) { return to_python(self.warnings()); },
          "What only a strict run counts as faults.")
      .def_prop_ro("is_complete", &Report::is_complete, "False if a fault ended the run early.")
      .def(
          "diagnostics", [](const Report& self) { return to_python(self.diagnostics()); },
          "The findings and the warnings, as a compiler prints them.")
      .def(
          "summary", [](const Report& self) { return to_python(self.summary()); },
          "The estimate, each pipe's share, the bytes moved and the use of each buffer.")
      .def("json", &Report::json, "The JSON report.")
      .def("trace", &Report::trace, "For Perfetto. It has events only with `trace=True`.")
      .def("html", html,
           "One self-contained page: the timeline, the source, the buffers and advice. Save it as "
           "UTF-8.")
      .def("_repr_html_", inline_page)
      .def("__repr__",
           [](const Report& report) {
             if (report.cycles() == 0) return nb::str("<Report>");
             return nb::str("<Report: an estimated {} cycles, {} warnings>")
                 .format(report.cycles(), report.warnings().size());
           })
      .attr("__module__") = "tilewright";
}

}  // namespace tw::python
