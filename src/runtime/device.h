// The state behind the public Device and Context.
#pragma once

#include "chip/chip.h"
#include "cpu/target.h"
#include "runtime/queue.h"

namespace tw::runtime {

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
  Device(std::string_view name, std::string_view soc);

  const std::string& name() const { return name_; }
  const chip::Chip& chip() const { return chip_; }
  const cpu::Target& target() const { return target_; }
  int cores() const { return cores_; }
  std::string description() const;

 private:
  std::string name_;
  const chip::Chip& chip_;
  cpu::Target target_;
  int cores_;
};

/// The chip of this name, or the default one for an empty name.
const chip::Chip& chip_or_default(std::string_view soc);

}  // namespace tw::runtime
