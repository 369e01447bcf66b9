// Launches that run on the model, and their reports.
#pragma once

#include "interpreter/program.h"
#include "report/report.h"
#include "runtime/device.h"
#include "runtime/kept_inputs.h"
#include "runtime/program.h"

namespace tw::runtime {

class Report {
 public:
  /// What the launch leaves behind.
  struct Outcome {
    std::string kernel;
    const chip::Chip& chip;
    int64_t blocks = 0;
    std::shared_ptr<const Program> program;
    ascend::Options compiled_with;
    model::Options options;
    /// Runs it again, on a copy of `inputs`. It holds the sites that the result points to.
    std::function<model::Result(const KeptInputs::Copy&, const model::Options&)> replay;
    /// None on the cpu device.
    std::optional<KeptInputs> inputs;
    model::Result result;
    /// Why there is no result.
    std::exception_ptr error;
  };

  /// Waits for the launch. Throws the error that kept it from running.
  report::Run run() const;

  std::shared_ptr<Queue> queue;
  Queue::Ticket ticket = 0;
  /// Apart from the report, since the queue's task holds it and the report holds the queue.
  std::shared_ptr<Outcome> outcome;
};

/// Its findings all say that blocks wait for each other, and the chip cannot run them all at once.
class TooManyBlocks : public KernelError {
 public:
  explicit TooManyBlocks(const KernelError& error) : KernelError(error) {}
};

/// The result has findings.
KernelError error_of(const model::Result& result);

/// From now on every launch keeps all the inputs that may steer it, as one with a trace does.
void keep_all_inputs();

/// Queues the launch, whose arguments have been checked. Findings become the queue's KernelError.
/// Throws UsageError and CompileError.
std::shared_ptr<const Report> launch_on_model(const std::shared_ptr<Queue>& queue,
                                              const Device& device, const Program& program,
                                              int64_t blocks,
                                              std::span<const detail::Argument> arguments);

}  // namespace tw::runtime
