#include "tilewright/detail/revising.h"

#include "api/recording.h"
#include "frontend/unused.h"
#include "runtime/program.h"

namespace tw::detail::record {

using api::Recording;

AnyKernel kernel(std::string_view name, const Location& location,
                 std::span<const Parameter> declared, const std::function<void(Handles)>& body) {
  Recording recording(name, location);
  frontend::Builder& builder = recording.builder();
  std::vector<Handle> parameters;
  for (const Parameter& parameter : declared) {
    parameters.push_back(recording.wrap(
        parameter.rank == 0 ? builder.add_scalar_parameter(parameter.element)
                            : builder.add_tensor_parameter(parameter.element, parameter.rank)));
  }
  body(parameters);
  const mlir::func::FuncOp function = builder.finish();
  frontend::drop_unused(function);
  return AnyKernel(std::make_shared<runtime::Program>(function));
}

int max_buffers() { return tile::max_buffers; }

void set_location(const Location& location) { Recording::at({}).builder().at(location); }

void set_name(Handle value, std::string_view name, Where where) {
  Recording::at(where).set_name(value, name);
}

ElementType element(Handle value, Where where) {
  return tile::element_type_of(Recording::at(where).unwrap(value));
}

size_t checkpoint(Where where) { return Recording::at(where).checkpoint(); }

void roll_back(size_t checkpoint, Where where) { Recording::at(where).roll_back(checkpoint); }

void resume_then(Where where) { Recording::at(where).builder().resume_then(); }

}  // namespace tw::detail::record
