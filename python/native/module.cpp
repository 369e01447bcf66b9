// The module itself, with kernels and reports.

#include <nanobind/stl/string.h>

#include "errors.h"
#include "platform.h"
#include "tilewright/detail/npu.h"
#include "tilewright/detail/parameters.h"

namespace tw::python {
namespace {

void bind_kernel(const nb::module_& module) {
  nb::enum_<Stage>(module, "Stage")
      .value("tile", Stage::Tile)
      .value("pto", Stage::Pto)
      .value("pto-cpp", Stage::PtoCpp)
      .value("ascendc", Stage::AscendC)
      .value("llvm", Stage::Llvm);

  nb::class_<AnyKernel>(module, "Kernel")
      .def_prop_ro("name", &AnyKernel::name)
      .def_prop_ro("ranks",
                   [](const AnyKernel& kernel) {
                     nb::list ranks;
                     for (const Parameter& each : kernel.parameters()) ranks.append(each.rank);
                     return ranks;
                   })
      .def_prop_ro("takes_pointers", detail::takes_pointers)
      .def("emit",
           [](const AnyKernel& kernel, Stage stage) {
             const Choice chosen = current_choice();
             const WithoutGil unlocked;
             return kernel.emit(stage, chosen.soc, {chosen.options.insert_sync});
           })
      .def("save",
           [](const AnyKernel& kernel, const nb::bytes& path) {
             const Choice chosen = current_choice();
             const std::string file = path.c_str();
             const WithoutGil unlocked;
             detail::build_kernels(file, {kernel}, chosen.soc, {chosen.options.insert_sync});
           })
      .def_static("load", [](const nb::bytes& path, const std::string& name) {
        const std::string file = path.c_str();
        const WithoutGil unlocked;
        return AnyKernel::load(file, name);
      });
}

}  // namespace
}  // namespace tw::python

NB_MODULE(_native, module) {
  using namespace tw::python;
  // Kernels in globals, and daemon threads, rightly hold objects until the process ends.
  nb::set_leak_warnings(false);
  module.attr("version") = TILEWRIGHT_VERSION;
  bind_errors(module);
  bind_kernel(module);
  bind_report(module);
  bind_platform(module);
  bind_arrays(module);
  bind_call(module);
  bind_ops(module.def_submodule("ops"));
  bind_recording(module.def_submodule("record"));
}
