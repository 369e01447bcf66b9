// entry<<<blocks, nullptr, stream>>>(arguments), in a program that `tilewright cc` has built.

#include <cstdio>
#include <cstring>
#include <set>
#include <utility>

#include "acl/binaries.h"
#include "acl/driver.h"
#include "chip/rules.h"
#include "report/report.h"
#include "support/environment.h"
#include "support/text.h"
#include "toolchain/binary.h"
#include "tw/stub_by_name.h"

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
thread_local aclError last_status = ACL_SUCCESS;

/// The class is "PZ<entry>E5Local". The entry's part of that is its symbol, less the "_Z".
std::string symbol_of(const Stub& stub) {
  std::string_view entry = stub.local_class;
  entry = entry.substr(0, entry.rfind("E5Local")).substr(entry.find('Z') + 1);
  const bool is_unmangled = entry == cat(std::strlen(stub.name), stub.name);
  return is_unmangled ? stub.name : cat("_Z", entry);
}

model::Options options_from_environment() {
  model::Options options{.strict = is_strict(), .lists_uses = true};
  options.instruction_budget =
      count_in_environment("TILEWRIGHT_MAX_INSTRUCTIONS").value_or(options.instruction_budget);
  return options;
}

/// A kernel can reach all the memory of its device. What its parameters point into takes their
/// names.
std::vector<model::Tensor> tensors_for(Memory& memory, int device, const Stub& stub,
                                       const Arguments& arguments) {
  std::vector<model::Tensor> tensors;
  std::set<const void*> taken;
  const auto is_near = [&](const Allocation& allocation) {
    return allocation.side == Side::Device && allocation.device == device;
  };
  const auto add = [&](const Allocation& allocation, std::string name, bool is_argument) {
    if (!is_near(allocation) || !taken.insert(allocation.pages.get()).second) return;
    tensors.push_back({.name = std::move(name),
                       .bytes = {allocation.pages.get(), allocation.bytes + allocation.slack},
                       .is_argument = is_argument,
                       .slack = static_cast<int64_t>(allocation.slack)});
  };
  std::istringstream names(stub.parameter_names);
  std::string name;
  for (const void* pointer : std::span(arguments.pointers, arguments.count)) {
    names >> name;
    Allocation* allocation = memory.find(pointer);
    if (allocation != nullptr && is_near(*allocation)) {
      allocation->use = cat(name, " of ", stub.name);
      add(*allocation, name, !toolchain::names_workspace(name));
    } else if (pointer != nullptr) {
      const bool is_far = allocation != nullptr && allocation->side == Side::Device;
      tensors.push_back({is_far
                             ? cat(name, " (on device ", allocation->device, ", not ", device, ")")
                             : name + " (freed, or not from aclrtMalloc)",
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

void run_entry(Driver& driver, Stream& stream, int64_t blocks, const Stub& stub,
               const Arguments& arguments, const Location& location) {
  if (blocks < 1 || blocks > chip::max_blocks) {
    throw UsageError(cat("expected 1 to ", chip::max_blocks, " blocks, got ", blocks));
  }
  const toolchain::Binary& binary = loaded_binary(stub.binary);
  const toolchain::BinaryLaunch launch{
      .chip = modelled_chip(),
      .symbol = symbol_of(stub),
      .location = location,
      .cores = stub.cores,
      .call = [&](void* entry) { arguments.call(arguments.closure, entry); },
      .arguments = {static_cast<const std::byte*>(arguments.closure), arguments.bytes},
      .blocks = blocks,
      .tensors = tensors_for(driver.memory, driver.current_context().device, stub, arguments),
      .options = options_from_environment()};
  const model::Result result = driver.pages.run(stub.name, binary, launch);

  std::fwrite(result.output.data(), 1, result.output.size(), stdout);
  std::fflush(stdout);
  std::fputs(report::findings_text(result).c_str(), stderr);
  driver.has_faults |= !result.findings.empty();
  const Task task = driver.queue(stream, cat("the kernel ", stub.name));
  for (const auto& [tensor, bytes, use] : result.uses) {
    const std::span<std::byte> whole = launch.tensors[tensor].bytes;
    const std::string name = driver.memory.find(whole.data())->name();
    driver.order.touch(task, {whole.subspan(bytes.begin, bytes.size()), name}, use);
  }
  log_line(report::summary_text({stub.name, launch.chip, blocks, result}));
  stream.microseconds += result.timing.microseconds;
  if (!stream.fault)
    stream.fault = fault_of(result, binary.cores_for(launch) == compat::Cores::Vector);
}

}  // namespace
}  // namespace tw::acl

namespace tw::compat {

void register_binary(const char* binary) { acl::add_binary(binary); }

void configure_launch(int64_t blocks, void* stream) { acl::next_launch = {blocks, stream}; }

void launch_stub(const Stub& stub, const Arguments& arguments) {
  const std::optional<acl::Configuration> given = std::exchange(acl::next_launch, std::nullopt);
  const Location location{stub.where.file, static_cast<unsigned>(stub.where.line)};
  // A launch returns nothing, so each failure is printed.
  const auto failure = [&](std::string_view cause) {
    return UsageError(cat("cannot launch ", stub.name, ": ", cause), location);
  };
  acl::last_status = acl::serve(stub.name, [&](acl::Driver& driver) {
    if (!given) throw failure("it has been called without <<<blocks, nullptr, stream>>>");
    acl::Stream* stream = nullptr;
    try {
      stream = &driver.stream(given->stream);
      acl::run_entry(driver, *stream, given->blocks, stub, arguments, location);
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

uint32_t refuse_arguments(const char* entry) {
  return acl::serve(entry, [&](acl::Driver& /*driver*/) {
    throw UsageError(cat("cannot launch ", entry,
                         ": ACLRT_LAUNCH_KERNEL must pass the blocks, the ",
                         "stream and one argument for each parameter, with a struct by pointer"));
  });
}

uint32_t status_of_launch() { return acl::last_status; }

}  // namespace tw::compat
