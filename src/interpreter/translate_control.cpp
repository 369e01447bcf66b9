// Loops, branches, sections and calls.
//
//   before: %r = scf.for %i = %a to %b step %c iter_args(%x = %first) { ...; scf.yield %next }
//   after:      x = first; enter_for i, a, b, c, else to end
//         body: ...; x = next; repeat_for i, a, b, c, then to body
//          end: (r is x)

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "interpreter/cores.h"
#include "interpreter/translator.h"
#include "ir/pto/cores.h"
#include "ir/pto/module.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

namespace scf = mlir::scf;

std::vector<Register> define_all(Translator& to, mlir::ValueRange values) {
  std::vector<Register> registers;
  for (const mlir::Value value : values) registers.push_back(to.define(value));
  return registers;
}

/// Copies all at once: a target may also be a source.
void copy_all(Translator& to, mlir::ValueRange values, llvm::ArrayRef<Register> targets) {
  const auto is_same = [](Register a, Register b) {
    return a.file == b.file && a.index == b.index;
  };
  std::vector<Register> sources = to[values];
  for (auto [index, source] : llvm::enumerate(sources)) {
    if (llvm::none_of(targets.take_front(index), std::bind_front(is_same, source))) continue;
    const Register spare = to.make_register(values[index]);
    to.copy(source, spare);
    source = spare;
  }
  for (const auto [source, target] : llvm::zip_equal(sources, targets)) {
    if (!is_same(source, target)) to.copy(source, target);
  }
}

/// Translates the block, and copies what it yields.
void translate_into(Translator& to, mlir::Block& block, llvm::ArrayRef<Register> targets) {
  model::Site& site = to.site();
  translate_block(to, block);
  to.resume_site(site);
  copy_all(to, block.getTerminator()->getOperands(), targets);
}

void translate(Translator& to, scf::ForOp loop) {
  const std::vector<Register> carried = define_all(to, loop.getRegionIterArgs());
  copy_all(to, loop.getInitArgs(), carried);
  const std::vector<Register> bounds = {to[loop.getLowerBound()], to[loop.getUpperBound()],
                                        to[loop.getStep()],
                                        to.constant(loop.getUnsignedCmp() ? 1 : 0)};
  const Register counter = to.define(loop.getInductionVar());
  const size_t head = to.emit(steps::enter_for, bounds, counter);
  translate_into(to, *loop.getBody(), carried);
  to.emit(steps::repeat_for, bounds, counter, static_cast<int64_t>(head) + 1);
  to.land(head);
  for (const auto [result, at] : llvm::zip_equal(loop.getResults(), carried)) to.bind(result, at);
}

void translate(Translator& to, scf::WhileOp loop) {
  model::Site& site = to.site();
  const std::vector<Register> carried = define_all(to, loop.getBeforeArguments());
  copy_all(to, loop.getInits(), carried);
  const size_t head = to.emit(steps::enter_while);
  translate_block(to, *loop.getBeforeBody());
  to.resume_site(site);
  const std::vector<Register> passed = define_all(to, loop.getAfterArguments());
  copy_all(to, loop.getConditionOp().getArgs(), passed);
  const size_t test = to.emit(steps::jump_unless, {to[loop.getConditionOp().getCondition()]});
  translate_into(to, *loop.getAfterBody(), carried);
  to.emit(steps::repeat_while, {}, {}, static_cast<int64_t>(head) + 1);
  to.land(test);
  to.emit(steps::leave_while);
  for (const auto [result, at] : llvm::zip_equal(loop.getResults(), passed)) to.bind(result, at);
}

void translate(Translator& to, scf::IfOp branch) {
  const std::vector<Register> results = define_all(to, branch.getResults());
  size_t skip = to.emit(steps::jump_unless, {to[branch.getCondition()]});
  translate_into(to, *branch.thenBlock(), results);
  if (mlir::Block* otherwise = branch.elseBlock()) {
    to.land(std::exchange(skip, to.emit(steps::jump)));
    translate_into(to, *otherwise, results);
  }
  to.land(skip);
}

void translate(Translator& to, scf::IndexSwitchOp choice) {
  const std::vector<Register> results = define_all(to, choice.getResults());
  std::vector<size_t> exits;
  for (const auto [index, label] : llvm::enumerate(choice.getCases())) {
    const size_t skip =
        to.emit(steps::jump_unless_equal, {to[choice.getArg()], to.constant(label)});
    translate_into(to, choice.getCaseBlock(index), results);
    exits.push_back(to.emit(steps::jump));
    to.land(skip);
  }
  translate_into(to, choice.getDefaultBlock(), results);
  for (const size_t exit : exits) to.land(exit);
}

void translate(Translator& to, scf::ExecuteRegionOp op) {
  if (!op.getRegion().hasOneBlock()) refuse(op.getLoc(), "a region of several blocks");
  translate_into(to, op.getRegion().front(), define_all(to, op.getResults()));
}

void translate(Translator& to, mlir::func::CallOp call) {
  const mlir::func::FuncOp callee = pto::callee_of(call);
  const std::string name = "@" + call.getCallee().str();
  if (!callee) refuse(call.getLoc(), cat("a call of ", name, ", whose body is not in this file"));
  if (llvm::is_contained(to.callers, callee)) {
    refuse(call.getLoc(), cat("recursion, and this calls ", name, " from within itself"));
  }
  std::vector<Register> arguments = to[call.getOperands()];
  for (auto [value, argument] : llvm::zip_equal(call.getOperands(), arguments)) {
    // A tile is passed by value, so what the callee does to its valid shape stays there.
    if (argument.file != Register::File::Tile) continue;
    const Register own = to.make_register(value);
    to.copy(std::exchange(argument, own), own);
  }
  const std::vector<Register> results = translate_function(to, callee, arguments);
  for (const auto [result, at] : llvm::zip_equal(call.getResults(), results)) to.bind(result, at);
}

/// `body` runs on the cores that a function or a section is for.
void translate_scope(Translator& to, mlir::Operation* scope, llvm::function_ref<void()> body) {
  translate_for(to, stated_core(scope), [&] {
    if (to.program.chip->family() != chip::Family::A5 || !pto::is_for_first_vector_core(scope)) {
      body();
      return;
    }
    const Register subblock =
        to.make_scalars(mlir::IndexType::get(scope->getContext()), scope->getLoc());
    to.emit(steps::subblock_index, {}, subblock);
    const size_t skip = to.emit(steps::jump_unless_equal, {subblock, to.constant(0)});
    body();
    to.land(skip);
  });
}

void translate_section(Translator& to, mlir::Operation* section) {
  translate_scope(to, section, [&] { translate_block(to, section->getRegion(0).front()); });
}

}  // namespace

std::vector<Register> translate_function(Translator& to, mlir::func::FuncOp function,
                                         const std::vector<Register>& arguments) {
  if (!function.getBody().hasOneBlock()) refuse(function.getLoc(), "a function of several blocks");
  for (const auto [parameter, at] : llvm::zip_equal(function.getArguments(), arguments)) {
    to.bind(parameter, at);
  }
  mlir::Operation* end = function.front().getTerminator();
  to.callers.push_back(function);
  const size_t queues_outside = to.open_queues.size();
  translate_scope(to, function, [&] {
    translate_block(to, function.front());
    to.start_site(end);
    for (; to.open_queues.size() > queues_outside; to.open_queues.pop_back()) {
      to.emit(steps::close_queue, {}, {}, static_cast<int64_t>(to.open_queues.back()));
    }
  });
  to.callers.pop_back();
  return to[end->getOperands()];
}

bool translate_control(Translator& to, mlir::Operation* op) {
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
            mlir::func::CallOp>([&](auto typed) {
        translate(to, typed);
        return true;
      })
      .Case<pto::SectionCubeOp, pto::SectionVectorOp>([&](mlir::Operation* section) {
        translate_section(to, section);
        return true;
      })
      .Default(false);
}

}  // namespace tw::interpreter
