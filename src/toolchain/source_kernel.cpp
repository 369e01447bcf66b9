#include "toolchain/source_kernel.h"

#include <cstring>

#include "support/environment.h"
#include "support/extension.h"
#include "support/pages.h"
#include "support/source_file.h"
#include "support/text.h"
#include "toolchain/device_build.h"
#include "toolchain/tensors.h"

namespace tw::toolchain {
namespace {

using Form = compat::ParameterType::Form;

bool is_called(const Entry& entry, llvm::StringRef instance) {
  const llvm::StringRef name = instance.split('<').first.trim().ltrim(':');
  return name == entry.name || name == entry.full_name;
}

[[noreturn]] void explain_plain_function(const Entry& function) {
  throw UsageError(
      cat(function.name,
          " is not __global__, so it is a device function that nothing can launch; "
          "declare it `extern \"C\" __global__ AICORE void`, or if ptoas wrote it, give "
          "the function in the .pto file the attribute pto.entry"),
      function.location);
}

const Entry& pick_entry(const Source& source, const std::string& name, const std::string& file) {
  std::vector<const Entry*> fitting;
  llvm::SetVector<llvm::StringRef> all;
  for (const Entry& entry : source.entries()) {
    all.insert(entry.full_name);
    const bool is_new = fitting.empty() || fitting.back()->full_name != entry.full_name;
    if (is_new && (name.empty() || is_called(entry, name))) fitting.push_back(&entry);
  }
  if (fitting.size() == 1) {
    const Entry& entry = *fitting.front();
    if (!entry.is_template || name.find('<') != std::string::npos) return entry;
    throw UsageError(cat(entry.name, " is a template; name an instance, as in --kernel '",
                         entry.name, "<half, 64>'"),
                     entry.location);
  }
  if (!fitting.empty()) {
    throw UsageError("the file holds several kernels; name one of " + llvm::join(all, ", "),
                     {file});
  }
  if (all.empty() && llvm::StringRef(source.text()).contains("tilewright/values.h\"")) {
    throw UsageError(
        "this file uses Tilewright's own C++ API, whose kernels their program launches; build and "
        "run that, or write the kernel to a file with kernel.emit(tw::Stage::Tile)",
        {file});
  }
  for (const Entry& function : llvm::reverse(source.plain_functions())) {
    if (name.empty() || is_called(function, name)) explain_plain_function(function);
  }
  if (all.empty()) throw UsageError("the file holds no kernel: no function is __global__", {file});
  throw UsageError(cat("there is no kernel '", name, "'; the file holds ", llvm::join(all, ", ")),
                   {file});
}

bool is_pointer(const SourceKernel::Parameter& parameter) {
  return parameter.type.form == Form::Pointer || parameter.type.form == Form::PointerToBytes;
}

Words vendor_flags(const DeviceFlags& flags) {
  Words words = flags.preprocessor;
  std::ranges::replace(words, "-D__PTO_AUTO__", "--cce-pto-auto-enable");
  if (!flags.auto_sync) words.emplace_back("--cce-auto-sync=off");
  return words;
}

DeviceFlags flags_from_environment() {
  const Flags flags =
      parse_flags(split_words(environment_variable("TILEWRIGHT_CXXFLAGS").value_or("")));
  DeviceFlags device = flags.device;
  if (device.chip == nullptr) device.chip = &chip::default_chip();
  return device;
}

}  // namespace

bool is_source_file(const std::filesystem::path& path) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".asc", ".cce"}, extension_of(path));
}

SourceKernel::SourceKernel(const std::string& file, std::string_view name)
    : file_(file), name_(name), flags_(flags_from_environment()) {
  read_source(file);
  const Build& first = builds_.emplace(own_chip().family(), build(own_chip())).first->second;
  name_ = first.name;
  parameters_ = first.parameters;
}

SourceKernel::Build SourceKernel::build(const chip::Chip& chip) const {
  const Compiler compiler;
  DeviceFlags flags = flags_;
  flags.chip = &chip;
  try {
    const DeviceBuild device(compiler, file_, flags);
    const Entry& entry = pick_entry(device.source(), name_, file_);
    const std::string arguments = name_.substr(std::min(name_.find('<'), name_.size()));
    Build result{Binary(device.build_one(entry, "::" + entry.full_name + arguments).c_str()),
                 entry.full_name + arguments, entry.location, entry.cores};
    const auto& signature =
        *static_cast<const compat::Signature*>(result.binary.find(signature_symbol));
    for (size_t i = 0; i < signature.count; ++i) {
      const bool is_named = entry.parameters.size() == signature.count;
      result.parameters.push_back(
          {is_named ? entry.parameters[i] : cat("argument_", i), signature.parameters[i]});
    }
    const BinaryLaunch launch{.chip = chip, .symbol = signature_symbol, .cores = entry.cores};
    result.description = {device.source().is_ascend_c(), result.binary.cores_for(launch),
                          vendor_flags(flags), device.digest_of_inputs()};
    return result;
  } catch (const CompilerFailure& failure) {
    throw CompileError(cat(compiler.name(), " cannot build this file for ", chip.name, ":\n",
                           llvm::StringRef(failure.messages).rtrim().str()),
                       {file_});
  }
}

const SourceKernel::Build& SourceKernel::build_for(const chip::Chip& chip) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = builds_.find(chip.family()); known != builds_.end()) return known->second;
  Build other = build(chip);
  if (!std::ranges::equal(other.parameters, parameters_, {}, &Parameter::type, &Parameter::type)) {
    throw UsageError(
        cat(name_, " has other parameters on ", chip.name,
            " than when it was loaded; load it again, with that chip in TILEWRIGHT_SOC"),
        other.location);
  }
  return builds_.emplace(chip.family(), std::move(other)).first->second;
}

model::Result SourceKernel::run(const chip::Chip& chip, std::span<const Argument> arguments,
                                int64_t blocks, const model::Options& options) const {
  const Build& built = build_for(chip);
  Tensors tensors;
  std::vector<size_t> offsets;
  size_t size = arguments.size() * sizeof(void*);
  for (const auto [parameter, argument] : llvm::zip_equal(parameters_, arguments)) {
    if (is_pointer(parameter)) {
      tensors.add({parameter.name, std::get<std::span<std::byte>>(argument),
                   !parameter.type.is_const, !names_workspace(parameter.name)});
    }
    offsets.push_back(llvm::alignTo(size, cache_line));
    size = offsets.back() + parameter.type.bytes;
  }
  tensors.move_apart();

  // The address of each value, and then the values.
  const Pages pack = allocate_pages(size);
  if (!pack) throw std::bad_alloc();
  auto* addresses = reinterpret_cast<void**>(pack.get());
  for (const auto [i, parameter, argument] : llvm::enumerate(parameters_, arguments)) {
    addresses[i] = pack.get() + offsets[i];
    const auto* bytes = std::get_if<std::span<std::byte>>(&argument);
    if (is_pointer(parameter)) {
      *static_cast<std::byte**>(addresses[i]) = tensors.moved(*bytes);
    } else {
      const void* value = std::get_if<uint64_t>(&argument);
      std::memcpy(addresses[i], bytes != nullptr ? bytes->data() : value, parameter.type.bytes);
    }
  }
  model::Result result = built.binary.run(
      {.chip = chip,
       .symbol = signature_symbol,
       .location = built.location,
       .cores = built.cores,
       .call =
           [&](void* signature) { static_cast<compat::Signature*>(signature)->call(addresses); },
       .arguments = {pack.get(), size},
       .blocks = blocks,
       .tensors = tensors.for_model(),
       .options = options});
  tensors.copy_back();
  return result;
}

}  // namespace tw::toolchain
