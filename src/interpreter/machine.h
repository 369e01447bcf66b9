// The scalar unit of one core, while it runs a program.
#pragma once

#include <utility>

#include "interpreter/program.h"

namespace tw::interpreter {

class Machine {
 public:
  Machine(const Program& program, model::Core& core, Registers registers)
      : program(program),
        core(core),
        queues(program.queues.size()),
        registers_(std::move(registers)) {}

  void run() {
    const std::span<const Step> steps = program.steps;
    while (next_ < steps.size()) {
      const Step& step = steps[next_++];
      ++unpaid_steps_;
      step.action(*this, step);
    }
    pay(program.sites.front());
  }

  void jump(const Step& step) { next_ = step.immediate; }
  /// Counts the steps so far against the launch's budget.
  void pay(const model::Site& site) { core.spend(site, std::exchange(unpaid_steps_, 0)); }

  model::Scalar& scalar(Register at) { return registers_.scalars[at.index]; }
  model::tiles::Tile& tile(Register at) { return registers_.tiles[at.index]; }
  View& view(Register at) { return registers_.views[at.index]; }

  /// An operand that steers something: `use` is "the branch", "an address".
  int64_t integer(const Step& step, size_t operand, std::string_view use) {
    const Register at = step.operands[operand];
    const model::Scalar& value = scalar(at);
    if (value.undefined) core.require_defined(*step.site, value.undefined, use);
    return is_unsigned(at.element) ? static_cast<int64_t>(value.bits)
                                   : at.type.to_signed(value.bits);
  }

  void set_result(const Step& step, int64_t value) {
    scalar(step.result) = {static_cast<uint64_t>(value) & step.result.type.all_ones()};
  }

  void copy(Register from, Register to) {
    switch (from.file) {
      case Register::File::Scalar: scalar(to) = scalar(from); break;
      case Register::File::Tile: tile(to) = tile(from); break;
      case Register::File::View: view(to) = view(from); break;
    }
  }

  const Program& program;
  model::Core& core;
  /// Those of the instruction that is being issued. Kept, so that issuing allocates nothing.
  std::vector<model::tiles::Operand> operands;
  std::vector<std::optional<model::tiles::Queue>> queues;
  std::string trap_message;

 private:
  Registers registers_;
  size_t next_ = 0;
  int64_t unpaid_steps_ = 0;
};

}  // namespace tw::interpreter
