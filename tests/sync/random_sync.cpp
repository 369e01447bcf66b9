// tilewright-random-sync check|removals|print FIRST COUNT
//
//   check     Each program, with sync inserted, must be clean under --strict, and give the bytes
//             that it gives with a barrier on all pipes after every instruction.
//   removals  Also takes out a random tenth of the inserted sync, one piece at a time, and counts
//             how often the model reports that, and how often no input even runs the piece.
//   print     Shows each program before and after. A flag or a barrier whose removal the model does
//             not report is marked `test.unreported`.
//
// Prints each failure, then one line of JSON with the counts.

#include <llvm/Support/raw_ostream.h>
#include <mlir/IR/Verifier.h>

#include <bit>
#include <map>
#include <random>

#include "ascend/sync/insert_sync.h"
#include "generator.h"
#include "interpreter/run.h"
#include "interpreter/translate.h"
#include "ir/pto/module.h"
#include "ir/pto/ops.h"
#include "support/text.h"

namespace tw::testing {
namespace {

using mlir::Operation;
using Counts = std::map<std::string, int64_t>;

constexpr int checked_inputs = 3;
constexpr int inputs_for_removals = 128;
constexpr int one_removal_in = 10;

struct Input {
  std::array<uint64_t, 4> scalars{};
  bool aliases = false;
};

/// The first makes every loop run long, and the second lets some never run.
Input input_for(uint64_t seed, int number, bool may_alias) {
  std::mt19937_64 random((seed * 1000) + number);
  Input input{.aliases = may_alias && number % 3 != 2};
  for (uint64_t& trips : input.scalars) {
    trips = number == 0 ? max_trips : random() % (number % 4 == 1 ? 3 : max_trips + 1);
  }
  input.scalars.back() = random();
  return input;
}

/// Three tensors of f32 and one of f16, end to end.
const std::vector<uint32_t>& initial_memory() {
  static const std::vector<uint32_t> memory = [] {
    std::vector<uint32_t> words(4 * tensor_elements);
    for (int64_t i = 0; i < std::ssize(words); ++i) {
      const uint32_t small_halves = 0x2000'2000 + ((i % 61) * 0x0008'0010);
      words[i] = i < 3 * tensor_elements ? std::bit_cast<uint32_t>(static_cast<float>(i % 997))
                                         : small_halves;
    }
    return words;
  }();
  return memory;
}

struct Outcome {
  std::vector<uint32_t> memory;
  std::vector<Finding> findings;
};

Outcome run(const interpreter::Program& program, const Input& input, model::Options options) {
  Outcome outcome{initial_memory()};
  std::vector<interpreter::Argument> arguments;
  for (const int64_t tensor : {0, input.aliases ? 0 : 1, 2, 3}) {
    arguments.emplace_back(std::as_writable_bytes(
        std::span(outcome.memory).subspan(tensor * tensor_elements, tensor_elements)));
  }
  arguments.insert(arguments.end(), input.scalars.begin(), input.scalars.end());
  options.timing = false;
  outcome.findings = interpreter::run(program, arguments, 1, options).findings;
  return outcome;
}

bool is_inserted(Operation* op) {
  return llvm::isa<pto::SetFlagOp, pto::WaitFlagOp, pto::BarrierOp>(op) && !op->hasAttr(given_mark);
}

/// The block that holds it, or the section that was made for it.
mlir::Block* home_of(Operation* op) {
  const bool is_wrapped =
      llvm::isa<pto::SectionCubeOp, pto::SectionVectorOp>(op->getParentOp()) &&
      llvm::all_of(*op->getBlock(), [](Operation& each) { return is_inserted(&each); });
  return is_wrapped ? op->getParentOp()->getBlock() : op->getBlock();
}

/// Each barrier alone, and each set with all that it pairs up with: the sets and waits of its flag
/// up to the next wait in its own block.
std::vector<std::vector<Operation*>> balanced_groups(mlir::ModuleOp module) {
  std::vector<std::vector<Operation*>> groups;
  llvm::DenseMap<mlir::Attribute, std::vector<Operation*>> open;
  module.walk([&](Operation* op) {
    if (!is_inserted(op)) return;
    std::vector<Operation*>& group = open[op->getAttrDictionary()];
    group.push_back(op);
    if (!llvm::isa<pto::SetFlagOp>(op) && home_of(op) == home_of(group.front())) {
      groups.push_back(std::exchange(group, {}));
    }
  });
  return groups;
}

/// The reference, which drains all pipes after each instruction.
std::shared_ptr<const interpreter::Program> translate_with_barriers(mlir::ModuleOp module,
                                                                    const chip::Chip& chip) {
  const mlir::OwningOpRef<mlir::ModuleOp> copy = module.clone();
  mlir::OpBuilder builder(module.getContext());
  copy.get().walk([&](Operation* op) {
    if (pto::instruction_of(op) == nullptr) return;
    builder.setInsertionPointAfter(op);
    pto::BarrierOp::create(builder, op->getLoc(),
                           pto::PipeAttr::get(op->getContext(), chip::Pipe::All));
  });
  return interpreter::translate(*copy, "kernel", chip);
}

class Trial {
 public:
  Trial(mlir::MLIRContext& context, uint64_t seed)
      : seed_(seed),
        source_(generate_program(seed)),
        chip_(chip::find_chip(source_.is_a5 ? "Ascend950PR_9599" : "Ascend910B1")),
        module_(pto::parse(context, source_.text, "random.pto", chip_)),
        reference_(translate_with_barriers(*module_, chip_)) {
    ascend::insert_sync(*module_, chip_, {.may_alias = source_.may_alias});
  }

  void print() const {
    for (const std::vector<Operation*>& group : balanced_groups(*module_)) {
      if (is_reported_without(group)) continue;
      for (Operation* op : group)
        op->setAttr("test.unreported", mlir::UnitAttr::get(op->getContext()));
    }
    llvm::outs() << *module_ << "\n";
  }

  /// Empty if all is well.
  std::string check(Counts& counts) const {
    if (failed(mlir::verify(*module_))) return "the result does not verify";
    module_.get().walk([&](Operation* op) {
      auto barrier = llvm::dyn_cast<pto::BarrierOp>(op);
      if (!is_inserted(op)) return;
      ++counts["inserted"];
      counts["barriers_on_all_pipes"] += barrier && barrier.getPipe().getValue() == chip::Pipe::All;
    });
    const auto synced = interpreter::translate(*module_, "kernel", chip_);
    for (int number = 0; number < checked_inputs; ++number) {
      const Input input = input_for(seed_, number, source_.may_alias);
      const Outcome outcome = run(*synced, input, {.strict = true});
      if (!outcome.findings.empty()) {
        const Finding& first = outcome.findings.front();
        return cat("input ", number, ", line ", first.location.line, ": ", first.message);
      }
      if (outcome.memory != run(*reference_, input, {.checks = false}).memory) {
        return cat("input ", number, ": other bytes than with barriers");
      }
    }
    return {};
  }

  void count_removals(Counts& counts) const {
    std::mt19937_64 random(seed_);
    const auto count = [&](const std::string& kind, llvm::ArrayRef<Operation*> ops) {
      if (random() % one_removal_in != 0) return;
      ++counts[kind];
      const bool is_reported = is_reported_without(ops);
      counts[kind + "_reported"] += is_reported ? 1 : 0;
      counts[kind + "_never_run"] += is_reported || is_run(ops.front()) ? 0 : 1;
    };
    for (const std::vector<Operation*>& group : balanced_groups(*module_)) {
      count(group.size() == 1 ? "barriers" : "flags", group);
      if (group.size() == 1) continue;
      for (Operation* op : group) count("halves", op);
    }
  }

 private:
  bool has_findings(const interpreter::Program& program) const {
    return llvm::any_of(llvm::seq(inputs_for_removals), [&](int number) {
      return !run(program, input_for(seed_, number, source_.may_alias), {.strict = true})
                  .findings.empty();
    });
  }

  bool is_run(Operation* op) const {
    mlir::OpBuilder builder(op);
    const mlir::OwningOpRef<pto::TrapOp> trap = pto::TrapOp::create(builder, op->getLoc());
    return has_findings(*interpreter::translate(*module_, "kernel", chip_));
  }

  bool is_reported_without(llvm::ArrayRef<Operation*> ops) const {
    std::vector<std::pair<mlir::Block*, mlir::Block::iterator>> places;
    for (Operation* op : ops) {
      places.emplace_back(op->getBlock(), ++op->getIterator());
      op->remove();
    }
    const auto mutant = interpreter::translate(*module_, "kernel", chip_);
    for (size_t i = ops.size(); i-- > 0;) {
      places[i].first->getOperations().insert(places[i].second, ops[i]);
    }
    return has_findings(*mutant);
  }

  uint64_t seed_;
  RandomProgram source_;
  const chip::Chip& chip_;
  mlir::OwningOpRef<mlir::ModuleOp> module_;
  std::shared_ptr<const interpreter::Program> reference_;
};

int run_seeds(std::string_view mode, uint64_t first, uint64_t count) {
  Counts counts{{"programs", count}, {"failures", 0}};
  std::unique_ptr<mlir::MLIRContext> context;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    // A context keeps every location that it has seen.
    if ((seed - first) % 1000 == 0) context = pto::make_context();
    std::string failure;
    try {
      if (mode == "print") llvm::outs() << generate_program(seed).text;
      const Trial trial(*context, seed);
      failure = trial.check(counts);
      if (mode == "print") trial.print();
      if (failure.empty() && mode == "removals") trial.count_removals(counts);
    } catch (const Error& error) {
      failure = error.what();
    }
    if (failure.empty()) continue;
    ++counts["failures"];
    llvm::outs() << "seed " << seed << ": " << failure << "\n";
    llvm::outs().flush();
  }
  llvm::ListSeparator comma;
  llvm::outs() << "{";
  for (const auto& [name, value] : counts) llvm::outs() << comma << '"' << name << "\": " << value;
  llvm::outs() << "}\n";
  return counts["failures"] == 0 ? 0 : 1;
}

}  // namespace
}  // namespace tw::testing

int main(int argc, char** argv) {
  uint64_t first = 0;
  uint64_t count = 0;
  if (argc != 4 || !llvm::is_contained({"check", "removals", "print"}, llvm::StringRef(argv[1])) ||
      llvm::StringRef(argv[2]).getAsInteger(10, first) ||
      llvm::StringRef(argv[3]).getAsInteger(10, count)) {
    llvm::errs() << "usage: tilewright-random-sync check|removals|print FIRST COUNT\n";
    return 2;
  }
  return tw::testing::run_seeds(argv[1], first, count);
}
