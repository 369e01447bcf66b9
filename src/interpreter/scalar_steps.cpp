// Arithmetic, loops and branches.

#include <llvm/ADT/StringRef.h>

#include "interpreter/format.h"
#include "interpreter/machine.h"
#include "interpreter/steps.h"
#include "support/text.h"

namespace tw::interpreter::steps {
namespace {

using model::Origin;
using model::Scalar;

/// Of a result, at least one of whose operands is undefined.
Origin origin_of(const Step& step, const Scalar& a, const Scalar& b) {
  const Scalar& other = a.undefined ? b : a;
  const Formula::Trait trait = step.formula->trait;
  const bool is_decided =
      (trait == Formula::Trait::ZerosDecide && other.bits == 0) ||
      (trait == Formula::Trait::OnesDecide && other.bits == step.result.type.all_ones());
  if (is_decided && !other.undefined) return {};
  return a.undefined ? a.undefined : b.undefined;
}

/// A loop's counter or bound, wide enough that no step overflows.
__int128_t loop_value(Machine& machine, const Step& step, Register at) {
  const uint64_t bits = machine.scalar(at).bits;
  if (machine.scalar(step.operands[3]).bits != 0) return bits;
  return at.type.to_signed(bits);
}

/// Null if an index is out of bounds, which is then reported.
Scalar* element_of(Machine& machine, const Step& step) {
  int64_t offset = 0;
  for (size_t operand = 1; operand < step.operands.size(); operand += 2) {
    const int64_t index = machine.integer(step, operand, "an address");
    const int64_t size = machine.integer(step, operand + 1, "a size");
    if (index < 0 || index >= size) {
      machine.core.report(Finding::Kind::OutOfBounds, *step.site, [&] {
        return model::Complaint{
            cat(step.site->name, " has index ", index, " on an axis of size ", size)};
      });
      return nullptr;
    }
    offset = (offset * size) + index;
  }
  return &machine.scalar(step.operands[0]) + offset;
}

}  // namespace

void calculate(Machine& machine, const Step& step) {
  const Scalar& a = machine.scalar(step.operands.front());
  const Scalar& b = machine.scalar(step.operands.back());
  Scalar result;
  if (step.formula->trait != Formula::Trait::Divides || b.bits != 0) {
    result.bits = (*step.formula)(
        {a.bits, b.bits, step.operands.front().type, step.result.type, step.immediate});
  } else if (!b.undefined) {
    machine.core.fail(Finding::Kind::Trap, *step.site,
                      {cat(step.site->name, " divides by zero"), "test the divisor first"});
  }
  if (a.undefined || b.undefined) result.undefined = origin_of(step, a, b);
  machine.scalar(step.result) = result;
}

void copy(Machine& machine, const Step& step) { machine.copy(step.operands[0], step.result); }

void select(Machine& machine, const Step& step) {
  const Scalar condition = machine.scalar(step.operands[0]);
  machine.copy(step.operands[condition.bits != 0 ? 1 : 2], step.result);
  if (!condition.undefined) return;
  if (step.result.file == Register::File::Scalar) {
    machine.scalar(step.result).undefined = condition.undefined;
  } else {
    machine.core.require_defined(*step.site, condition.undefined, "an address");
  }
}

void jump(Machine& machine, const Step& step) { machine.jump(step); }

void jump_unless(Machine& machine, const Step& step) {
  if (machine.integer(step, 0, "the branch") == 0) machine.jump(step);
}

void jump_unless_equal(Machine& machine, const Step& step) {
  if (machine.integer(step, 0, "the branch") != machine.integer(step, 1, "the branch")) {
    machine.jump(step);
  }
}

void jump_unless_core(Machine& machine, const Step& step) {
  const model::CoreKind kind = machine.core.kind();
  const auto wanted = static_cast<model::CoreKind>(machine.scalar(step.operands[0]).bits);
  if (kind != wanted && kind != model::CoreKind::Whole) machine.jump(step);
}

void enter_for(Machine& machine, const Step& step) {
  machine.set_result(step, machine.integer(step, 0, "the loop"));
  machine.integer(step, 1, "the loop");
  if (loop_value(machine, step, step.result) >= loop_value(machine, step, step.operands[1])) {
    machine.jump(step);
    return;
  }
  const int64_t stride = machine.integer(step, 2, "the loop");
  if (loop_value(machine, step, step.operands[2]) < 1) {
    machine.core.fail(Finding::Kind::Trap, *step.site,
                      {cat("the loop's step is ", stride, ", so it never reaches its end"),
                       "give it a step of at least 1"});
  }
  machine.core.enter_loop();
}

void repeat_for(Machine& machine, const Step& step) {
  machine.pay(*step.site);
  const __int128_t next =
      loop_value(machine, step, step.result) + loop_value(machine, step, step.operands[2]);
  if (next >= loop_value(machine, step, step.operands[1])) {
    machine.core.leave_loop();
    return;
  }
  machine.set_result(step, static_cast<int64_t>(next));
  machine.core.next_trip();
  machine.jump(step);
}

void enter_while(Machine& machine, const Step& /*step*/) { machine.core.enter_loop(); }

void repeat_while(Machine& machine, const Step& step) {
  machine.pay(*step.site);
  machine.core.next_trip();
  machine.jump(step);
}

void leave_while(Machine& machine, const Step& /*step*/) { machine.core.leave_loop(); }

void declare_array(Machine& machine, const Step& step) {
  const int64_t count = machine.integer(step, 0, "a size");
  const Origin origin{step.site, machine.program.texts[step.immediate].c_str()};
  std::fill_n(&machine.scalar(step.result), count, Scalar{0, origin});
  machine.core.spend(*step.site, count);
}

void read_array(Machine& machine, const Step& step) {
  const Scalar* element = element_of(machine, step);
  machine.scalar(step.result) = element != nullptr ? *element : Scalar{};
}

void write_array(Machine& machine, const Step& step) {
  if (Scalar* element = element_of(machine, step)) *element = machine.scalar(step.result);
}

void block_index(Machine& machine, const Step& step) {
  machine.set_result(step, machine.core.block());
}

void block_count(Machine& machine, const Step& step) {
  machine.set_result(step, machine.core.block_count());
}

void subblock_index(Machine& machine, const Step& step) {
  machine.set_result(step, machine.core.subblock());
}

void subblock_count(Machine& machine, const Step& step) {
  machine.set_result(step, machine.core.subblock_count());
}

static std::string formatted(Machine& machine, const Step& step) {
  const Register value = step.operands[0];
  return format(machine.program.texts[step.immediate], machine.scalar(value).bits, value);
}

void print(Machine& machine, const Step& step) {
  const std::string text = formatted(machine, step);
  // Each byte counts, so that the budget also bounds the output of an endless loop.
  machine.core.spend(*step.site, std::ssize(text));
  machine.core.print(text);
}

void explain_trap(Machine& machine, const Step& step) {
  machine.trap_message += formatted(machine, step);
}

void trap(Machine& machine, const Step& step) {
  const llvm::StringRef message = llvm::StringRef(machine.trap_message).trim();
  machine.core.fail(static_cast<Finding::Kind>(step.immediate), *step.site,
                    {message.empty() ? "the kernel has reached a trap" : message.str()});
}

}  // namespace tw::interpreter::steps
