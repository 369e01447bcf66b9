// From walks to verdicts. Each round looks more closely for a proof, and then tries more inputs on
// what is still suspect.

#include "ascend/check/check.h"

#include "ascend/check/language.h"
#include "ascend/check/placement.h"
#include "ascend/check/reader.h"
#include "ascend/check/trials.h"
#include "ascend/check/walker.h"
#include "support/silences.h"
#include "support/text.h"

namespace tw::ascend {
namespace checking {
namespace {

using Kind = Finding::Kind;

struct Round {
  Effort effort;
  int trials;
};

/// Budgets grow with the kernel's length.
constexpr int64_t budget_per_position = 40;
constexpr Round rounds[] = {
    {{.short_loop = 1, .budget = 4'000'000}, 5},
    {{.follows_conditions = true, .first_trips = 1, .short_loop = 2, .budget = 400'000}, 20},
    {{.follows_conditions = true,
      .first_trips = 2,
      .short_loop = 32,
      .width = 8,
      .budget = 1'000'000},
     400},
};
constexpr int64_t budget_when_quick = 400'000;
constexpr int64_t budget_for_trials = 500'000;
constexpr int64_t budget_when_proved = 20'000;

class Verifier {
 public:
  Verifier(const Program& program, const chip::Chip& chip, const CheckOptions& options,
           Silences& silences)
      : program_(program), chip_(chip), options_(options), silences_(silences), trials_(program) {}

  void run(chip::Language language, CheckResult& result) {
    for (Fault& fault : find_misplaced(program_, chip_)) {
      if (fault.key.kind == Kind::Capacity) keep(std::move(fault));
    }
    for (const Round& round : rounds) {
      if (llvm::any_of(found_, [](const Fault& each) { return each.key.kind == Kind::Capacity; }))
        break;
      Effort effort = round.effort;
      if (options_.is_quick) effort.budget = budget_when_quick;
      effort.budget += budget_per_position * program_.end;
      Walk walk = Walker(program_, chip_, options_.may_alias, effort, nullptr).walk();
      if (!proof_ || proof_->stopped_at != nullptr || walk.stopped_at == nullptr)
        proof_ = std::move(walk);
      if (is_settled() && options_.is_quick) break;
      try_inputs(round.trials);
      if (is_settled() || has_error() || options_.is_quick) break;
    }
    for (Fault& fault : found_) {
      if (fault.fix) fault.finding.fix = fix_text(*fault.fix, language);
    }
    conclude(result);
  }

 private:
  bool is_silenced(const FaultKey& key) const {
    return silences_.covers(location_of(key.op), key.kind) ||
           (key.other != nullptr && silences_.covers(location_of(key.other), key.kind));
  }

  bool is_found(const FaultKey& key) const {
    return llvm::any_of(found_, [&](const Fault& fault) {
      return fault.key.kind == key.kind && fault.key.op == key.op &&
             (key.is_warning || options_.strict || !fault.key.is_warning);
    });
  }

  /// Bounds are no part of the proof.
  bool is_open(const Fault& suspect) const {
    if (is_silenced(suspect.key)) return suspect.ends_path;
    return !suspect.may_blame_input && !is_found(suspect.key);
  }

  bool is_settled() const {
    return proof_->stopped_at == nullptr &&
           llvm::none_of(proof_->faults, [&](const Fault& suspect) { return is_open(suspect); });
  }

  bool has_error() const {
    return llvm::any_of(
        found_, [&](const Fault& fault) { return options_.strict || !fault.key.is_warning; });
  }

  void keep(Fault fault) {
    const bool ends_run = fault.key.kind == Kind::Deadlock || fault.key.kind == Kind::Capacity;
    if ((ends_run || !is_silenced(fault.key)) && keys_.insert(fault.key).second) {
      found_.push_back(std::move(fault));
    }
  }

  void try_inputs(int count) {
    const bool is_proved = is_settled();
    int64_t budget = is_proved ? budget_when_proved + (4 * program_.end)
                               : budget_for_trials + (budget_per_position * program_.end);
    for (int tried = 0; tried < count && budget > 0 && !has_error(); ++tried) {
      const std::optional<Trial> trial = trials_.next();
      if (!trial || (!is_proved && is_settled())) return;
      // One long run must leave room for other inputs.
      const Effort effort{.first_trips = INT64_MAX,
                          .width = SIZE_MAX,
                          .budget = tried == 0 ? budget * 3 / 4 : budget / 4};
      Walk walk = Walker(program_, chip_, false, effort, &*trial).walk();
      budget -= walk.cost + 1;
      // Undefined bytes that only some inputs store, such as a size of 0, are the input's fault.
      const auto is_undefined = [](const Fault& fault) {
        return fault.key.kind == Kind::Uninitialised;
      };
      if (has_stored_only_defined_) std::erase_if(walk.faults, is_undefined);
      has_stored_only_defined_ |=
          walk.stopped_at == nullptr && llvm::none_of(walk.faults, is_undefined);
      for (Fault& fault : walk.faults) {
        const bool is_suspect =
            llvm::any_of(proof_->faults, [&](const Fault& each) { return each.key == fault.key; });
        const bool is_beyond_proof =
            fault.key.kind == Kind::Uninitialised || fault.key.kind == Kind::OutOfBounds;
        if (is_beyond_proof ? is_suspect || !fault.may_blame_input : !is_proved)
          keep(std::move(fault));
      }
    }
  }

  Finding undecided(const Fault& suspect) const {
    Finding finding = suspect.finding;
    finding.fix.clear();
    if (is_silenced(suspect.key)) {
      finding.message = "cannot decide what follows, if " + finding.message;
      return finding;
    }
    std::string doubt = suspect.doubt;
    if (doubt.empty() && program_.cross_core != nullptr && suspect.lacks_order) {
      doubt = "nothing in this core orders them, but signals through another may";
    }
    if (doubt.empty()) doubt = "a path leads there, but no input was found that takes it";
    finding.message = cat("cannot decide whether ", finding.message, ": ", doubt);
    return finding;
  }

  void conclude(CheckResult& result) const {
    for (const Fault& fault : found_) {
      (fault.key.is_warning && !options_.strict ? result.warnings : result.findings)
          .push_back(fault.finding);
      if (fault.blames_planner && !result.fault_of_planner) result.fault_of_planner = fault.finding;
    }
    // One fault makes many suspects.
    if (has_error()) return;
    if (program_.cross_core != nullptr)
      result.cross_core.push_back(location_of(program_.cross_core));
    for (const Fault& suspect : proof_->faults) {
      if (is_open(suspect)) result.undecided.push_back(undecided(suspect));
    }
    if (proof_->stopped_at != nullptr) {
      result.undecided.push_back(
          {Kind::Limit, location_of(proof_->stopped_at),
           "cannot decide what happens from here on: there are too many paths to follow"});
    }
  }

  const Program& program_;
  const chip::Chip& chip_;
  const CheckOptions& options_;
  Silences& silences_;
  Trials trials_;
  /// The closest walk over all paths that came to the end.
  std::optional<Walk> proof_;
  std::vector<Fault> found_;
  std::set<FaultKey> keys_;
  bool has_stored_only_defined_ = false;
};

/// Two kinds of core may run the same statement.
void drop_repeats(std::vector<Finding>& findings) {
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    const Location& at = finding.location;
    return !seen.emplace(at.file, at.line, at.column, finding.message).second;
  });
}

}  // namespace
}  // namespace checking

llvm::DenseSet<mlir::Value> unplaced_buffers(mlir::ModuleOp module) {
  llvm::DenseSet<mlir::Value> buffers;
  module.walk([&](mlir::Operation* op) {
    auto tile = llvm::dyn_cast<pto::AllocTileOp>(op);
    auto tiles = llvm::dyn_cast<pto::AllocMultiTileOp>(op);
    auto reserved = llvm::dyn_cast<pto::ReserveBufferOp>(op);
    if ((tile && !tile.getAddress()) || (tiles && !tiles.getAddress()) ||
        (reserved && !reserved.getBaseAttr())) {
      buffers.insert(op->getResult(0));
    }
  });
  return buffers;
}

CheckResult check(mlir::ModuleOp module, const chip::Chip& chip, const CheckOptions& options) {
  using namespace checking;
  CheckResult result;
  Silences silences;
  for (const Role& role : find_roles(module)) {
    try {
      const Program program = read_program(role, chip, options);
      Verifier(program, chip, options, silences).run(language_of(module), result);
    } catch (const Unreadable& unreadable) {
      result.undecided.push_back(
          {Kind::Unsupported, location_of(unreadable.op),
           "cannot decide anything, as the verifiers do not follow " + unreadable.what});
    }
  }
  for (auto* list : {&result.findings, &result.warnings, &result.undecided}) drop_repeats(*list);
  return result;
}

void require_no_bug(const CheckResult& result, bool owns_sync) {
  std::optional<Finding> fault = result.fault_of_planner;
  for (const Finding& finding : result.findings) {
    using enum Finding::Kind;
    if (!fault && owns_sync && llvm::is_contained({Race, Flag, Deadlock}, finding.kind))
      fault = finding;
  }
  if (!fault) return;
  std::string message = cat("the compiled kernel fails its check: ", fault->message);
  for (const Finding::Note& note : fault->notes) {
    message += cat("; at line ", note.location.line, ", ", note.message);
  }
  throw CompileError(message + "; this is a bug in Tilewright", fault->location);
}

}  // namespace tw::ascend
