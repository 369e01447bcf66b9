#include "runtime/model_launch.h"

#include "runtime/advice.h"
#include "runtime/arguments.h"
#include "runtime/model_arguments.h"
#include "support/text.h"
#include "toolchain/source_kernel.h"

namespace tw::runtime {
namespace {

/// The most that CANN launches.
constexpr int64_t max_blocks = 65535;

model::Options options_of(const Device& device) {
  const ModelOptions& given = device.model_options();
  if (!device.is_model()) {
    return {.checks = false, .timing = false, .instruction_budget = given.max_instructions};
  }
  return {.strict = given.strict,
          .timing_only = given.timing_only,
          .trace = given.trace,
          .instruction_budget = given.max_instructions};
}

using Run = std::function<model::Result(const model::Options&)>;

Run translated_run(Report::Outcome& outcome, const Device& device, const Program& program,
                   std::span<const detail::Argument> arguments) {
  const auto bound = std::make_shared<const ModelArguments>(program, arguments);
  outcome.program =
      program.translated(outcome.chip, {device.model_options().insert_sync, bound->may_alias()});
  return [bound, kernel = outcome.program, blocks = outcome.blocks, is_pto = program.is_pto(),
          has_buffers = program.has_local_buffers()](const model::Options& options) {
    bound->copy_in();
    model::Result result = interpreter::run(*kernel, bound->values(), blocks, options);
    bound->copy_out();
    if (has_buffers) {
      advise_on_buffers(result.findings);
      advise_on_buffers(result.warnings);
    } else if (!is_pto) {
      advise_on_tiles(result.findings);
    }
    return result;
  };
}

Run native_run(const Report::Outcome& outcome, const Device& device, const Program& program,
               std::span<const detail::Argument> arguments) {
  if (device.model_options().insert_sync) {
    throw UsageError("sync can be inserted into a .pto file, but not into C++",
                     {program.source()->file()});
  }
  program.source()->prepare(outcome.chip);
  std::vector<toolchain::SourceKernel::Argument> values;
  for (const auto [parameter, argument] : llvm::zip_equal(program.parameters(), arguments)) {
    if (const auto* number = std::get_if<detail::Literal>(&argument)) {
      values.emplace_back(scalar_bits(program, *number, parameter.element).value_or(0));
    } else {
      values.emplace_back(bytes_of(std::get<detail::RawView>(argument)));
    }
  }
  // The copy of the arguments keeps their buffers alive.
  return [kernel = program.source(), &chip = outcome.chip, blocks = outcome.blocks, values,
          held = std::vector(arguments.begin(), arguments.end())](const model::Options& options) {
    return kernel->run(chip, values, blocks, options);
  };
}

}  // namespace

bool has_too_many_blocks(const Finding& finding) {
  return finding.kind == Finding::Kind::Deadlock && finding.fix.starts_with("launch at most");
}

KernelError error_of(const model::Result& result) {
  return {result.findings, llvm::StringRef(report::findings_text(result)).rtrim().str()};
}

report::Run Report::run() const {
  queue->wait(ticket);
  if (outcome->error) std::rethrow_exception(outcome->error);
  return {outcome->kernel, outcome->chip, outcome->blocks, outcome->result};
}

std::shared_ptr<const Report> launch_on_model(const std::shared_ptr<Queue>& queue,
                                              const Device& device, const Program& program,
                                              int64_t blocks,
                                              std::span<const detail::Argument> arguments) {
  if (blocks < 0 || blocks > max_blocks) {
    throw UsageError(cat(program.name(), ": expected 0 to ", max_blocks, " blocks, got ", blocks));
  }
  auto outcome = std::make_shared<Report::Outcome>(
      Report::Outcome{program.name(), device.chip_for(program), blocks});
  const Run run = program.source() ? native_run(*outcome, device, program, arguments)
                                   : translated_run(*outcome, device, program, arguments);
  const Queue::Ticket ticket = queue->submit(
      [outcome, options = options_of(device), run](const std::exception_ptr& earlier_error) {
        outcome->error = earlier_error;
        if (earlier_error || outcome->blocks == 0) return;
        try {
          outcome->result = run(options);
          Console::current().print(outcome->result.output);
        } catch (...) {
          outcome->error = std::current_exception();
          throw;
        }
        if (!outcome->result.findings.empty()) throw error_of(outcome->result);
      });
  return std::make_shared<const Report>(Report{queue, ticket, std::move(outcome)});
}

}  // namespace tw::runtime
