#include "bindings.h"

namespace tw::python {

void bind_recording(nb::module_ module) {}

}  // namespace tw::python
