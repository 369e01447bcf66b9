// The parts of the extension module `tilewright._native`.
#pragma once

#include <nanobind/nanobind.h>

namespace tw::python {

namespace nb = nanobind;

/// Makes the library's exceptions those of _errors.py.
void bind_errors(nb::module_ module);
void bind_report(const nb::module_& module);
void bind_platform(nb::module_ module);
void bind_arrays(nb::module_ module);
void bind_call(nb::module_ module);
/// The kernel library, as `_native.ops`.
void bind_ops(nb::module_ module);

/// The calls that record a kernel, as `_native.record`.
void bind_recording(nb::module_ module);

}  // namespace tw::python
