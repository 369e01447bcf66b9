// The library's errors and findings as Python objects.
#pragma once

#include "bindings.h"
#include "tilewright/error.h"

namespace tw::python {

/// A list of `tilewright.Finding`.
nb::list to_python(const std::vector<Finding>& findings);

}  // namespace tw::python
