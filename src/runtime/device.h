// The state behind the public Device and Context.
#pragma once

#include "chip/chip.h"
#include "cpu/target.h"
#include "npu/card.h"
#include "runtime/npu_code.h"
#include "runtime/program.h"
#include "runtime/queue.h"

namespace tw::runtime {

/// The chip of this name, or for an empty name TILEWRIGHT_SOC's. Null if neither names one.
const chip::Chip* named_chip(std::string_view soc);

/// The named chip, else the one that the kernel is written for, else the default.
const chip::Chip& chip_for(const Program& program, const chip::Chip* named);

/// Queues that something waits for together.
class Context {
 public:
  void add(const std::shared_ptr<Queue>& queue);
  /// Waits for all, then throws the first error.
  void synchronize();

 private:
  /// A queue stays here after its stream is gone, until its error has been reported.
  std::vector<std::shared_ptr<Queue>> queues_;
};

class Device {
 public:
  /// Empty arguments take their defaults. Throws UsageError.
  Device(std::string_view name, std::string_view soc, const ModelOptions& model_options);

  const std::string& name() const { return name_; }
  bool is_model() const { return name_ == "model"; }
  /// Null unless it is the npu.
  const std::shared_ptr<const npu::Card>& card() const { return card_; }
  bool interprets(const Program& program) const {
    return !card_ && (program.is_pto() || program.has_local_buffers() || is_model());
  }
  const ModelOptions& model_options() const { return model_options_; }
  const chip::Chip& chip() const { return chip_; }
  const chip::Chip& chip_for(const Program& program) const {
    return card_ ? chip_ : runtime::chip_for(program, named_chip_);
  }
  /// For the card. Throws CompileError and UsageError.
  std::shared_ptr<const NpuKernel> load(const Program& program, bool may_alias) const {
    return program.npu_kernels().load(program, chip_, {model_options_.insert_sync, may_alias},
                                      route_);
  }
  const cpu::Target& target() const { return target_; }
  int cores() const { return cores_; }
  std::string description() const;

 private:
  std::string name_;
  ModelOptions model_options_;
  const chip::Chip* named_chip_;
  std::shared_ptr<const npu::Card> card_;
  Route route_;
  const chip::Chip& chip_;
  cpu::Target target_;
  int cores_;
};

}  // namespace tw::runtime
