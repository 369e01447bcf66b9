#include "toolchain/source_kernel.h"

#include <cstring>

#include "support/environment.h"
#include "support/extension.h"
#include "support/pages.h"
#include "support/source_file.h"
#include "support/text.h"
#include "toolchain/device_build.h"
#include "toolchain/digest.h"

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
  for (const Entry& function : llvm::reverse(source.plain_functions())) {
    if (name.empty() || is_called(function, name)) explain_plain_function(function);
  }
  if (all.empty()) throw UsageError("the file holds no kernel: no function is __global__", {file});
  throw UsageError(cat("there is no kernel '", name, "'; the file holds ", llvm::join(all, ", ")),
                   {file});
}

/// The launch's tensors. Native code has only addresses, so a pointer that has run out of one array
/// must not land in the next. Arrays that lie near each other are copied apart for the run.
class Tensors {
 public:
  void add(const SourceKernel::Parameter& parameter, std::span<std::byte> bytes);
  void move_apart();
  void copy_back() const;

  std::byte* moved(std::span<std::byte> bytes) const;
  std::vector<model::Tensor> for_model() const;

 private:
  struct Group {
    model::Tensor tensor;
    Pages copy;

    std::byte* begin() const { return tensor.bytes.data(); }
    std::byte* end() const { return begin() + tensor.bytes.size(); }
  };

  std::vector<Group> groups_;
};

void Tensors::add(const SourceKernel::Parameter& parameter, std::span<std::byte> bytes) {
  Group added{{parameter.name, bytes, !parameter.type.is_const, !names_workspace(parameter.name)}};
  std::erase_if(groups_, [&](const Group& group) {
    if (std::max(group.begin(), added.begin()) >= std::min(group.end(), added.end())) return false;
    added.tensor = {group.tensor.name,
                    {std::min(group.begin(), added.begin()), std::max(group.end(), added.end())},
                    group.tensor.may_be_written || added.tensor.may_be_written,
                    group.tensor.is_argument || added.tensor.is_argument};
    return true;
  });
  groups_.push_back(std::move(added));
}

void Tensors::move_apart() {
  for (Group& group : groups_) {
    // A large array is copied only if the first address past it would be another's.
    const bool is_small = std::ssize(group.tensor.bytes) <= chip::mib;
    const auto gap = static_cast<ptrdiff_t>(is_small ? gap_bytes / 2 : 1);
    const auto is_near = [&](const Group& other) {
      return &other != &group && !other.copy && other.begin() - group.end() < gap &&
             group.begin() - other.end() < gap;
    };
    if (!group.tensor.bytes.empty() && llvm::none_of(groups_, is_near)) continue;
    group.copy = allocate_pages_apart(group.tensor.bytes.size());
    if (!group.copy) throw UsageError("out of memory for a copy of " + group.tensor.name);
    std::ranges::copy(group.tensor.bytes, group.copy.get());
  }
}

void Tensors::copy_back() const {
  for (const Group& group : groups_) {
    if (!group.copy || !group.tensor.may_be_written) continue;
    // An input may be mapped without the right to write it.
    if (!std::equal(group.begin(), group.end(), group.copy.get())) {
      std::copy_n(group.copy.get(), group.tensor.bytes.size(), group.begin());
    }
  }
}

std::byte* Tensors::moved(std::span<std::byte> bytes) const {
  const auto holds = [&](const Group& group) {
    return bytes.empty() == group.tensor.bytes.empty() && group.begin() <= bytes.data() &&
           bytes.data() + bytes.size() <= group.end();
  };
  const Group& group = *llvm::find_if(groups_, holds);
  return group.copy ? group.copy.get() + (bytes.data() - group.begin()) : bytes.data();
}

std::vector<model::Tensor> Tensors::for_model() const {
  std::vector<model::Tensor> tensors;
  for (const Group& group : groups_) {
    model::Tensor& tensor = tensors.emplace_back(group.tensor);
    if (group.copy) tensor.bytes = {group.copy.get(), tensor.bytes.size()};
  }
  return tensors;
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
                          vendor_flags(flags), digest({device.source().text()})};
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
    if (is_pointer(parameter)) tensors.add(parameter, std::get<std::span<std::byte>>(argument));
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
