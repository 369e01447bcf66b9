// entry<<<blocks, nullptr, stream>>>(arguments), in a program that `tilewright cc` has built.

#include <charconv>
#include <cstdio>
#include <cstring>
#include <set>
#include <utility>

#include "acl/device.h"
#include "chip/rules.h"
#include "report/report.h"
#include "support/environment.h"
#include "support/text.h"
#include "toolchain/binary.h"

namespace tw::acl {
namespace {

using compat::Arguments;
using compat::Stub;
using Kind = Finding::Kind;

struct Configuration {
  int64_t blocks;
  aclrtStream stream;
};

thread_local std::optional<Configuration> next_launch;

/// A shared object may be unloaded and another take its address, so each registration forgets it.
std::map<const char*, toolchain::Binary>& loaded_binaries() {
  static auto* binaries = new std::map<const char*, toolchain::Binary>;
  return *binaries;
}

/// The class is "PZ<entry>E5Local". The entry's part of that is its symbol, less the "_Z".
std::string symbol_of(const Stub& stub) {
  std::string_view entry = stub.local_class;
  entry = entry.substr(0, entry.rfind("E5Local")).substr(entry.find('Z') + 1);
  const bool is_unmangled = entry == cat(std::strlen(stub.name), stub.name);
  return is_unmangled ? stub.name : cat("_Z", entry);
}

model::Options options_from_environment() {
  model::Options options{.strict = is_strict()};
  if (const auto text = environment_variable("TILEWRIGHT_MAX_INSTRUCTIONS")) {
    const char* end = text->data() + text->size();
    if (std::from_chars(text->data(), end, options.instruction_budget).ptr != end ||
        options.instruction_budget < 1) {
      throw UsageError(
          cat("TILEWRIGHT_MAX_INSTRUCTIONS: expected a number above 0, got '", *text, "'"));
    }
  }
  return options;
}

/// A kernel can reach all device memory. What its parameters point into takes their names.
std::vector<model::Tensor> tensors_for(Memory& memory, const Stub& stub,
                                       const Arguments& arguments) {
  std::vector<model::Tensor> tensors;
  std::set<const void*> taken;
  const auto add = [&](const Allocation& allocation, std::string name, bool is_argument) {
    if (allocation.side == Side::Host || !taken.insert(allocation.pages.get()).second) return;
    tensors.push_back({.name = std::move(name),
                       .bytes = {allocation.pages.get(), allocation.bytes + allocation.slack},
                       .is_argument = is_argument,
                       .slack = static_cast<int64_t>(allocation.slack)});
  };
  std::istringstream names(stub.parameter_names);
  std::string name;
  for (const void* pointer : std::span(arguments.pointers, arguments.count)) {
    names >> name;
    if (Allocation* allocation = memory.find(pointer);
        allocation && allocation->side == Side::Device) {
      allocation->use = cat(name, " of ", stub.name);
      add(*allocation, name, !toolchain::names_workspace(name));
    } else if (pointer != nullptr) {
      tensors.push_back({name + " (freed, or not from aclrtMalloc)",
                         {static_cast<std::byte*>(const_cast<void*>(pointer)), 0}});
    }
  }
  for (const auto& [start, allocation] : memory.allocations())
    add(allocation, allocation.name(), false);
  return tensors;
}

/// The chip notices only these. A race or a flag left set passes there.
std::optional<Refusal> fault_of(const model::Result& result, bool is_vector) {
  for (const Finding& finding : result.findings) {
    if (finding.kind == Kind::Deadlock || finding.kind == Kind::Limit) {
      return Refusal{is_vector ? ACL_ERROR_RT_VECTOR_CORE_TIMEOUT : ACL_ERROR_RT_AICORE_TIMEOUT,
                     finding.message};
    }
    const bool is_last = &finding == &result.findings.back();
    if (finding.kind == Kind::OutOfBounds || finding.kind == Kind::Alignment ||
        (is_last && !result.is_complete)) {
      return Refusal{is_vector ? ACL_ERROR_RT_VECTOR_CORE_EXCEPTION : ACL_ERROR_RT_AICORE_EXCEPTION,
                     finding.message};
    }
  }
  return std::nullopt;
}

void run_entry(Device& device, Stream& stream, int64_t blocks, const Stub& stub,
               const Arguments& arguments, const Location& location) {
  if (blocks < 1 || blocks > chip::max_blocks) {
    throw UsageError(cat("expected 1 to ", chip::max_blocks, " blocks, got ", blocks));
  }
  const toolchain::Binary& binary =
      loaded_binaries().try_emplace(stub.binary, stub.binary).first->second;
  const toolchain::BinaryLaunch launch{
      .chip = device.chip(),
      .symbol = symbol_of(stub),
      .location = location,
      .cores = stub.cores,
      .call = [&](void* entry) { arguments.call(arguments.closure, entry); },
      .arguments = {static_cast<const std::byte*>(arguments.closure), arguments.bytes},
      .blocks = blocks,
      .tensors = tensors_for(device.memory, stub, arguments),
      .options = options_from_environment()};
  const model::Result result = binary.run(launch);

  std::fwrite(result.output.data(), 1, result.output.size(), stdout);
  std::fflush(stdout);
  std::fputs(report::findings_text(result).c_str(), stderr);
  device.has_faults |= !result.findings.empty();
  log_line(report::summary_text({stub.name, launch.chip, blocks, result}));
  stream.microseconds += result.timing.microseconds;
  if (!stream.fault)
    stream.fault = fault_of(result, binary.cores_for(launch) == compat::Cores::Vector);
}

}  // namespace
}  // namespace tw::acl

namespace tw::compat {

bool register_binary(const char* binary) {
  return acl::serve("loading device code", [&](acl::Device& device) {
           acl::loaded_binaries().erase(binary);
           if (device.soc_of_kernels.empty())
             device.soc_of_kernels = toolchain::Binary::soc_of(binary);
         }) == ACL_SUCCESS;
}

void configure_launch(int64_t blocks, void* stream) { acl::next_launch = {blocks, stream}; }

void launch_stub(const Stub& stub, const Arguments& arguments) {
  const std::optional<acl::Configuration> given = std::exchange(acl::next_launch, std::nullopt);
  const Location location{stub.where.file, static_cast<unsigned>(stub.where.line)};
  // A launch returns nothing, so each failure is printed.
  const auto failure = [&](std::string_view cause) {
    return UsageError(cat("cannot launch ", stub.name, ": ", cause), location);
  };
  acl::serve(stub.name, [&](acl::Device& device) {
    if (!given) throw failure("it has been called without <<<blocks, nullptr, stream>>>");
    acl::Stream* stream = nullptr;
    try {
      stream = &device.stream(given->stream);
      acl::run_entry(device, *stream, given->blocks, stub, arguments, location);
    } catch (const acl::Refusal& refusal) {
      throw failure(refusal.message);
    } catch (const std::exception& error) {
      const auto* ours = dynamic_cast<const Error*>(&error);
      const std::string cause = ours != nullptr ? ours->message() : error.what();
      if (stream != nullptr) stream->fault = {ACL_ERROR_RT_PARAM_INVALID, cause};
      throw failure(cause);
    }
  });
}

}  // namespace tw::compat
