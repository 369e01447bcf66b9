// One core of a launch: its parts, and the fiber on which it runs its blocks one after another.
#pragma once

#include <exception>

#include "model/machine/pipes.h"

namespace tw::model {

class CoreState {
 public:
  CoreState(const Launch& launch, const Topology& topology, int index, const GlobalMemory& global);

  /// Runs until it has to wait, or has done a turn's work, or has spent `allowance`.
  void take_turn(int64_t allowance);
  /// Unwinds its kernel, if that has started.
  void stop();

  /// The one whose turn it is on this thread, if any.
  static CoreState* running();

  /// Comes before each instruction. May end the turn.
  void step(const Site& site, int64_t instructions = 1);

  CoreContext context;
  Executor executor;
  Pipes pipes;
  Polling polling;

  Operation operation;
  /// The trips of all the loops that the kernel is in, outermost first.
  std::vector<uint32_t> trips;
  /// Where `Core::explain` writes.
  FindingLog::Entry* unexplained = nullptr;
  /// What each block printed.
  std::map<int32_t, std::string> output;
  size_t output_bytes = 0;
  /// Something other than a finding that ended the kernel, such as a lack of memory.
  std::exception_ptr error;
  void* attachment = nullptr;

 private:
  void run_blocks();
  void resume();

  bool has_started_ = false;
  Fiber fiber_;
};

}  // namespace tw::model
