#include <nanobind/stl/string.h>

#include "bindings.h"
#include "tilewright/kernel.h"

NB_MODULE(_native, module) {
  using namespace tw::python;
  module.attr("version") = TILEWRIGHT_VERSION;
  bind_errors(module);
  nb::class_<tw::AnyKernel>(module, "Kernel").def_prop_ro("name", &tw::AnyKernel::name);
  bind_recording(module.def_submodule("record"));
}
