#include <charconv>
#include <cmath>
#include <cstring>
#include <iostream>
#include <map>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "support/elements.h"
#include "support/text.h"
#include "tilewright/stream.h"

namespace tw::cli {
namespace {

struct Save {
  size_t index;
  std::string path;
};

/// Checks all that it can, so that a long run does not end in a typing mistake.
Save parse_save(const std::string& text, const AnyKernel& kernel, const RunOptions& options) {
  Save save{};
  const char* end = text.data() + text.size();
  const auto [equals, error] = std::from_chars(text.data(), end, save.index);
  if (error != std::errc() || end - equals < 2 || *equals != '=') {
    throw UsageError(cat("--save: expected a form like 1=out.npy, got '", text, "'"));
  }
  save.path = equals + 1;
  if (save.index >= kernel.parameters().size() || kernel.parameters()[save.index].rank == 0) {
    throw UsageError(cat("--save: ", kernel.name(), " has no tensor at position ", save.index,
                         "; positions count from 0"));
  }
  check_writable(save.path);
  protect_input(options.file, save.path);
  for (const std::string& argument : options.arguments) protect_input(argument, save.path);
  return save;
}

std::string signature(const AnyKernel& kernel) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : kernel.parameters()) {
    std::string& text = parameters.emplace_back();
    for (int axis = 0; axis < parameter.rank; ++axis) text += "?x";
    text += to_string(parameter.element);
  }
  return cat(kernel.name(), "(", list_text(parameters, ", "), ")");
}

std::string summarize(const Array& array) {
  const size_t count = array.bytes.size() / size_of(array.type);
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  double sum = 0;
  size_t nans = 0;
  with_element_type(array.type, [&]<class T>(T element) {
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<void*>(&element), &array.bytes[i * sizeof(T)], sizeof(T));
      const auto value = static_cast<double>(element);
      nans += std::isnan(value) ? 1 : 0;
      if (std::isnan(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
      sum += value;
    }
  });
  std::string text = cat(shape_text(array.shape), "x", to_string(array.type));
  if (nans < count) {
    text +=
        cat(", min ", least, ", mean ", sum / static_cast<double>(count - nans), ", max ", most);
  }
  return nans == 0 ? text : cat(text, ", ", nans, " NaN");
}

/// The library blames its caller's line, which here is ours and not the user's.
const std::source_location nowhere{};

}  // namespace

void run(const RunOptions& options) {
  const Device device(options.device, options.soc, nowhere);
  const AnyKernel kernel = read_kernel(options.file, options.kernel);
  if (options.arguments.size() != kernel.parameters().size()) {
    throw UsageError(cat("expected ", count_text(kernel.parameters().size(), "argument"), " for ",
                         signature(kernel), ", got ", options.arguments.size()));
  }
  std::vector<Save> saves;
  saves.reserve(options.saves.size());
  for (const std::string& text : options.saves) saves.push_back(parse_save(text, kernel, options));

  std::map<size_t, std::pair<Array, detail::RawBuffer>> tensors;
  std::vector<detail::Argument> arguments;
  for (size_t i = 0; i < options.arguments.size(); ++i) {
    Input input = read_argument(options.arguments[i], kernel, i);
    auto* array = std::get_if<Array>(&input);
    if (array == nullptr) {
      arguments.emplace_back(std::get<detail::Literal>(input));
      continue;
    }
    const detail::RawBuffer buffer(
        device, array->type, std::ssize(array->bytes) / size_of(array->type), nullptr, nowhere);
    buffer.write(array->bytes.data(), buffer.size(), nowhere);
    arguments.emplace_back(
        buffer.view(array->shape, std::nullopt, 0, /*is_writable=*/true, nowhere));
    tensors.try_emplace(i, std::move(*array), buffer);
  }

  const Stream stream(device);
  detail::launch(stream, kernel, options.blocks, arguments, nowhere);
  stream.synchronize();

  for (auto& [index, tensor] : tensors) {
    auto& [array, buffer] = tensor;
    if (!kernel.parameters()[index].is_written) continue;
    buffer.read(array.bytes.data(), buffer.size(), nowhere);
    std::cout << "argument " << index << ": " << summarize(array) << "\n";
  }
  for (const Save& save : saves) write_npy(save.path, tensors.at(save.index).first);
}

}  // namespace tw::cli
