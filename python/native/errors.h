// The library's errors and findings as Python objects.
#pragma once

#include "bindings.h"
#include "tilewright/error.h"

namespace tw::python {

/// A message may quote bytes of the user's that are no UTF-8, and these are replaced.
nb::object to_python(std::string_view text);
/// A list of `tilewright.Finding`.
nb::list to_python(const std::vector<Finding>& findings);

/// From a `tilewright.CompileError`.
CompileError to_compile_error(nb::handle error);

[[noreturn]] void raise_with_report(const KernelError& error, nb::handle report);

}  // namespace tw::python
