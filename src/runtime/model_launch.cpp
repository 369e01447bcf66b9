#include "runtime/model_launch.h"

#include <atomic>

#include "chip/rules.h"
#include "model/checks/finding_log.h"
#include "runtime/arguments.h"
#include "runtime/model_arguments.h"
#include "support/loader_lock.h"
#include "support/text.h"
#include "toolchain/source_kernel.h"

namespace tw::runtime {
namespace {

/// Enough for tiling data, offsets and small tests, and too little for the copy to be felt.
constexpr size_t usual_kept_bytes = chip::mib;
std::atomic<bool> keeps_all_inputs = false;

chip::Language language_of(const Program& program) {
  if (program.is_pto()) return chip::Language::Pto;
  return program.has_local_buffers() ? chip::Language::Buffers : chip::Language::Tiles;
}

model::Options options_of(const Device& device, const Program& program) {
  const ModelOptions& given = device.model_options();
  const bool is_model = device.is_model();
  return {.checks = is_model,
          .timing = is_model,
          .strict = is_model && given.strict,
          .timing_only = is_model && given.timing_only,
          .trace = is_model && given.trace,
          .instruction_budget = given.max_instructions,
          .language = language_of(program)};
}

void keep_inputs(Report::Outcome& outcome, std::span<const KeptInputs::Tensor> tensors) {
  if (!outcome.options.timing) return;
  outcome.inputs.emplace(tensors,
                         outcome.options.trace || keeps_all_inputs ? SIZE_MAX : usual_kept_bytes);
}

/// Fills in the result.
using Run = std::function<void(Report::Outcome&)>;

Run translated_run(Report::Outcome& outcome, const Device& device,
                   std::span<const detail::Argument> arguments) {
  using interpreter::InnerPointer;
  const auto bound = std::make_shared<const ModelArguments>(*outcome.program, arguments);
  outcome.compiled_with = {device.model_options().insert_sync, bound->may_alias()};
  const auto kernel = outcome.program->translated(outcome.chip, outcome.compiled_with);
  const std::vector values(bound->values().begin(), bound->values().end());
  outcome.replay = [kernel, values, blocks = outcome.blocks](const KeptInputs::Copy& memory,
                                                             const model::Options& options) {
    std::vector moved = values;
    for (interpreter::Argument& value : moved) {
      if (auto* pointer = std::get_if<InnerPointer>(&value)) {
        const std::span<std::byte> bytes = memory.in_place_of(pointer->bytes);
        if (!bytes.empty())
          *pointer = {bytes, bytes.data() + (pointer->target - pointer->bytes.data())};
      }
    }
    return interpreter::run(*kernel, moved, blocks, options);
  };
  return [bound, kernel](Report::Outcome& launch) {
    bound->copy_in();
    std::vector<KeptInputs::Tensor> tensors;
    for (const auto [parameter, value] : llvm::zip(kernel->parameters, bound->values())) {
      if (const auto* pointer = std::get_if<InnerPointer>(&value)) {
        tensors.push_back({pointer->bytes, parameter.steers});
      }
    }
    keep_inputs(launch, tensors);
    launch.result = interpreter::run(*kernel, bound->values(), launch.blocks, launch.options);
    bound->copy_out();
  };
}

Run native_run(Report::Outcome& outcome, const Device& device,
               std::span<const detail::Argument> arguments) {
  const Program& program = *outcome.program;
  const std::shared_ptr<const toolchain::SourceKernel>& kernel = program.source();
  program.check_sync_option(device.model_options().insert_sync);
  kernel->prepare(outcome.chip);
  std::vector<toolchain::SourceKernel::Argument> values;
  std::vector<KeptInputs::Tensor> tensors;
  for (const auto [parameter, argument] : llvm::zip_equal(program.parameters(), arguments)) {
    if (const auto* number = std::get_if<detail::Literal>(&argument)) {
      values.emplace_back(scalar_bits(program, *number, parameter.element).value_or(0));
    } else {
      // There is no telling which values steer native code.
      tensors.push_back({bytes_of(std::get<detail::RawView>(argument)), /*steers=*/true});
      values.emplace_back(tensors.back().bytes);
    }
  }
  outcome.replay = [kernel, values, &chip = outcome.chip, blocks = outcome.blocks](
                       const KeptInputs::Copy& memory, const model::Options& options) {
    std::vector moved = values;
    for (toolchain::SourceKernel::Argument& value : moved) {
      if (auto* bytes = std::get_if<std::span<std::byte>>(&value))
        *bytes = memory.in_place_of(*bytes);
    }
    return kernel->run(chip, moved, blocks, options);
  };
  // The copy of the arguments keeps their buffers alive.
  return [kernel, values, tensors,
          held = std::vector(arguments.begin(), arguments.end())](Report::Outcome& launch) {
    keep_inputs(launch, tensors);
    launch.result = kernel->run(launch.chip, values, launch.blocks, launch.options);
  };
}

void throw_findings(const model::Result& result) {
  if (result.findings.empty()) return;
  const auto wants_fewer_blocks = [](const model::Evidence::Fault& fault) {
    return fault.fix.kind == chip::Fix::Kind::FewerBlocks;
  };
  if (result.evidence && std::ranges::all_of(result.evidence->findings, wants_fewer_blocks)) {
    throw TooManyBlocks(error_of(result));
  }
  throw error_of(result);
}

}  // namespace

KernelError error_of(const model::Result& result) {
  return {result.findings, llvm::StringRef(report::findings_text(result)).rtrim().str()};
}

void keep_all_inputs() { keeps_all_inputs = true; }

report::Run Report::run() const {
  queue->wait(ticket);
  if (outcome->error) std::rethrow_exception(outcome->error);
  return {outcome->kernel, outcome->chip, outcome->blocks, outcome->result};
}

std::shared_ptr<const Report> launch_on_model(const std::shared_ptr<Queue>& queue,
                                              const Device& device, const Program& program,
                                              int64_t blocks,
                                              std::span<const detail::Argument> arguments) {
  if (blocks < 0 || blocks > chip::max_blocks) {
    throw UsageError(
        cat(program.name(), ": expected 0 to ", chip::max_blocks, " blocks, got ", blocks));
  }
  auto outcome =
      std::make_shared<Report::Outcome>(Report::Outcome{.kernel = program.name(),
                                                        .chip = device.chip_for(program),
                                                        .blocks = blocks,
                                                        .program = program.shared_from_this(),
                                                        .options = options_of(device, program)});
  const Run run = program.source() ? native_run(*outcome, device, arguments)
                                   : translated_run(*outcome, device, arguments);
  Queue::Task task = [outcome, run](const std::exception_ptr& earlier_error) {
    outcome->error = earlier_error;
    if (earlier_error || outcome->blocks == 0) return;
    try {
      run(*outcome);
      Console::current().print(outcome->result.output);
    } catch (...) {
      outcome->error = std::current_exception();
      throw;
    }
    throw_findings(outcome->result);
  };
  const Queue::Ticket ticket =
      is_called_by_loader() ? queue->run_here(std::move(task)) : queue->submit(std::move(task));
  return std::make_shared<const Report>(Report{queue, ticket, std::move(outcome)});
}

}  // namespace tw::runtime
