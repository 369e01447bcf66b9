// Runs cases through the library, on the device that TILEWRIGHT_DEVICE names.

#include <cstring>

#include "case.h"
#include "support/elements.h"
#include "tilewright/stream.h"

namespace tw::testing {
namespace {

detail::Literal to_literal(ElementType type, uint64_t bits) {
  detail::Literal literal;
  with_element_type(type, [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
    literal = detail::Literal::of(Computed<T>{value});
  });
  return literal;
}

void launch(const Case& test) {
  const auto here = std::source_location::current();
  // The long accuracy run of sin needs more than the default budget.
  const bool may_overhang = test.blocks > 1 && Device().soc().starts_with("Ascend310P");
  const Device device({}, {}, {.strict = !may_overhang, .max_instructions = 2'000'000'000});
  const AnyKernel kernel = AnyKernel::load(test.kernel_file);

  std::vector<detail::Argument> arguments;
  for (const CaseArgument& argument : test.arguments) {
    const ElementType type = kernel.parameters()[arguments.size()].element;
    if (argument.sizes.empty()) {
      arguments.emplace_back(to_literal(type, argument.source));
      continue;
    }
    const std::span<char> bytes = test.buffers[argument.source];
    const detail::RawBuffer buffer(device, type, std::ssize(bytes) / size_of(type), bytes.data(),
                                   here);
    arguments.emplace_back(
        buffer.view(argument.sizes, argument.strides, argument.offset, /*is_writable=*/true, here));
  }

  const Stream stream(device);
  const Report report = detail::launch(stream, kernel, test.blocks, arguments, here);
  stream.synchronize();
  // The 310P's cores have no other way to share the end of a small tensor.
  for (const Finding& warning : may_overhang ? report.warnings() : std::vector<Finding>()) {
    if (warning.message.find("adds zeros to") == std::string::npos) {
      throw UsageError(warning.message, warning.location);
    }
  }
}

}  // namespace
}  // namespace tw::testing

int main(int argc, char** argv) { return tw::testing::run_cases(argc, argv, tw::testing::launch); }
