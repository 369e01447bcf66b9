// The model's estimate is the same every time, so there each candidate runs once. The clock's is
// not: candidates take turns, round after round, so that other work on the machine costs them all
// alike, and those that are far behind drop out.

#include "runtime/tuning/search.h"

#include <cmath>

#include "runtime/arguments.h"
#include "runtime/model_launch.h"
#include "runtime/tuning/progress.h"
#include "runtime/tuning/stand_ins.h"
#include "runtime/tuning/store.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/text.h"
#include "toolchain/digest.h"
#include "toolchain/source_kernel.h"

namespace tw::runtime::tuning {
namespace {

using detail::Candidate;
using detail::Search;

/// After two runs, a candidate that has always taken this many times the best time drops out.
constexpr int64_t hopeless_ratio = 2;

/// Null if it could not be recorded.
const Program* program_of(const Candidate& candidate) {
  const auto* kernel = std::get_if<AnyKernel>(&candidate.kernel);
  return kernel != nullptr ? detail::Impl::of(*kernel).get() : nullptr;
}

/// Without its source lines, so that a result outlives edits around the kernel.
std::string code_of(const Program* program) {
  if (program == nullptr) return {};
  if (program->source()) return program->name() + read_file(program->source()->file());
  return program->is_pto() ? program->name() + program->text() : program->emit_tile();
}

Key key_of(const Device& device, const Program& program, const Search& search) {
  std::string digest = toolchain::digest({search.variant + conditions_of(device)});
  for (const Candidate& each : search.candidates) {
    digest = toolchain::digest({digest, each.label, cat(each.blocks), code_of(program_of(each))});
  }
  const std::string chip = device.name() == "cpu"
                               ? llvm::StringRef(device.description()).split(": ").second.str()
                               : std::string(device.chip_for(program).name);
  return {program.name(), digest, device.name(), chip, describe(search.arguments)};
}

std::shared_ptr<const Device> device_for_trials(const std::shared_ptr<const Device>& device,
                                                const Program& program) {
  if (!device->is_model()) return device;
  // The model still computes whatever may steer the kernel, so the cycles are the same.
  ModelOptions options = device->model_options();
  options.timing_only = true;
  options.trace = false;
  return std::make_shared<Device>("model", device->chip_for(program).name, options);
}

/// Throws UsageError for a wrong argument.
std::vector<bool> written_by_any(const Device& device, const Search& search) {
  std::vector<bool> is_written(search.arguments.size());
  for (const Candidate& candidate : search.candidates) {
    const Program* program = program_of(candidate);
    if (program == nullptr) continue;
    check_arguments(*program, search.arguments);
    check_places(*program, search.arguments, device.card().get());
    for (const auto [index, parameter] : llvm::enumerate(program->parameters())) {
      if (parameter.is_written) is_written[index] = true;
    }
  }
  return is_written;
}

bool does_not_fit(const KernelError& error) {
  if (dynamic_cast<const TooManyBlocks*>(&error) != nullptr) return true;
  return !error.findings().empty() && llvm::all_of(error.findings(), [](const Finding& finding) {
    return finding.kind == Finding::Kind::Capacity || finding.kind == Finding::Kind::Limit;
  });
}

class Race {
 public:
  Race(const std::shared_ptr<const Device>& device, const Program& program, const Search& search)
      : search_(search),
        kernel_(program.name()),
        stream_(device_for_trials(device, program)),
        stand_ins_(search.arguments, written_by_any(*device, search)),
        progress_(kernel_),
        runners_(search.candidates.size()) {
    stream_.attend();
    if (stream_.npu() != nullptr) stream_.npu()->time_kernels();
  }

  std::vector<Result> run() {
    const bool is_exact = stream_.device()->is_model();
    const int rounds = is_exact ? 1 : search_.runs;
    for (int round = 0; round < rounds; ++round) {
      const int64_t best = least_cost();
      for (const auto [index, runner] : llvm::enumerate(runners_)) {
        if (!runner.reason.empty()) continue;
        if (round >= 2 && std::ranges::min(runner.costs) > hopeless_ratio * best) continue;
        progress_.show(cat(is_exact ? "" : cat("round ", round + 1, "/", rounds, ", "), index + 1,
                           "/", runners_.size(), ", ", search_.candidates[index].label));
        take_turn(index, round == 0 && !is_exact ? search_.warmups : 0);
      }
    }
    if (least_cost() == no_cost) give_up();

    std::vector<Result> results;
    for (const auto [candidate, runner] : llvm::zip_equal(search_.candidates, runners_)) {
      results.push_back({candidate.label, runner.median(), runner.reason});
    }
    const Result best = std::ranges::min(
        results, {}, [](const Result& result) { return result.cost.value_or(no_cost); });
    progress_.finish(cat(best.label, " is the best of ", results.size(), ", at ",
                         is_exact ? cat("an estimated ", *best.cost, " cycles")
                                  : cat(static_cast<double>(*best.cost) / 1e3, " us")));
    return results;
  }

 private:
  static constexpr int64_t no_cost = std::numeric_limits<int64_t>::max();

  struct Runner {
    /// In ascending order.
    std::vector<int64_t> costs;
    /// Why it is skipped.
    std::string reason;

    std::optional<int64_t> median() const {
      return costs.empty() ? std::nullopt : std::optional(costs[(costs.size() - 1) / 2]);
    }
  };

  int64_t least_cost() const {
    int64_t least = no_cost;
    for (const Runner& runner : runners_) {
      if (!runner.costs.empty()) least = std::min(least, runner.costs.front());
    }
    return least;
  }

  void pause() {
    stream_.queue()->console().take_output();
    if (search_.pause) search_.pause();
  }

  void take_turn(size_t index, int warmups) {
    const Candidate& candidate = search_.candidates[index];
    Runner& runner = runners_[index];
    const auto skip = [&](const auto& error) {
      runner = {.reason = error.message()};
      if (!first_refusal_) first_refusal_ = std::make_exception_ptr(error);
    };
    if (const auto* error = std::get_if<CompileError>(&candidate.kernel)) return skip(*error);
    // It would win by doing nothing.
    if (candidate.blocks == 0 &&
        llvm::any_of(search_.candidates, std::mem_fn(&Candidate::blocks))) {
      return skip(UsageError("it has no blocks"));
    }
    try {
      for (int run = 0; run < warmups; ++run) measure(index);
      runner.costs.push_back(measure(index));
      llvm::sort(runner.costs);
    } catch (const CompileError& error) {
      skip(error);
    } catch (const UsageError& error) {
      // The arguments have been checked, so the device cannot start it like this.
      skip(error);
    } catch (const KernelError& error) {
      if (does_not_fit(error)) return skip(error);
      const std::string note = "autotune was trying " + candidate.label;
      if (error.findings().empty())
        throw KernelError(cat(error.message(), "; ", note), error.location());
      throw KernelError(error.findings(), cat(error.what(), "\nnote: ", note));
    }
  }

  /// Cycles or nanoseconds.
  int64_t measure(size_t index) {
    const Candidate& candidate = search_.candidates[index];
    pause();
    if (search_.before_run) search_.before_run(index);
    const Program& program = *program_of(candidate);
    // So that the clock does not count compiling.
    stream_.launch(program, 0, stand_ins_.arguments());
    stand_ins_.reset();
    const Event start = stream_.record();
    const auto report = stream_.launch(program, candidate.blocks, stand_ins_.arguments());
    const Event end = stream_.record();
    stream_.synchronize([&] { pause(); });
    if (stream_.device()->is_model()) return std::llround(report->run().result.timing.cycles);
    // Between a card's events lie the host's delays too, and the copies of its arrays.
    const bool ran_on_card = stream_.npu() != nullptr && candidate.blocks != 0;
    const auto time = ran_on_card ? stream_.npu()->last_kernel_time() : end.since(start);
    return std::chrono::round<std::chrono::nanoseconds>(time).count();
  }

  /// The error has the type and the place of the first refusal.
  [[noreturn]] void give_up() const {
    std::string text = cat("autotune: no configuration of '", kernel_, "' fits");
    for (const auto [candidate, runner] : llvm::zip_equal(search_.candidates, runners_)) {
      text += cat("\n  ", candidate.label, ": ", runner.reason);
    }
    try {
      std::rethrow_exception(first_refusal_);
    } catch (const KernelError& error) {
      throw KernelError(error.findings(), cat(error.what(), "\nnote: ", text));
    } catch (const CompileError& error) {
      throw CompileError(text, error.location());
    } catch (const UsageError& error) {
      throw UsageError(text, error.location());
    }
  }

  const Search& search_;
  std::string kernel_;
  Stream stream_;
  StandIns stand_ins_;
  Progress progress_;
  std::vector<Runner> runners_;
  std::exception_ptr first_refusal_;
};

/// A line of the file may be well formed and still have been edited.
bool is_plausible(const std::vector<Result>& results, const Search& search) {
  const auto has_cost = [](const Result& result) { return result.cost.has_value(); };
  const auto suits = [](const Result& result, const Candidate& candidate) {
    return !result.cost || program_of(candidate) != nullptr;
  };
  return llvm::any_of(results, has_cost) && std::ranges::equal(results, search.candidates, suits);
}

std::vector<detail::Score> rank(const std::vector<Result>& results, const Key& key) {
  std::vector<detail::Score> scores;
  for (const auto [index, result] : llvm::enumerate(results)) {
    const double cost = result.cost ? static_cast<double>(*result.cost) : INFINITY;
    scores.push_back({index, key.counts_cycles() ? cost : cost / 1e9, result.reason});
  }
  std::ranges::sort(scores, {},
                    [](const auto& each) { return std::pair(each.cost, each.candidate); });
  return scores;
}

}  // namespace

std::string conditions_of(const Device& device) {
  const ModelOptions& options = device.model_options();
  const bool has_usual_limit = options.max_instructions == ModelOptions().max_instructions;
  return (options.insert_sync ? " insert_sync" : "") +
         (has_usual_limit ? "" : cat(" max_instructions=", options.max_instructions));
}

std::string describe(std::span<const detail::Argument> arguments) {
  // Every launch comes here, so it goes without `cat`.
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::interleaveComma(arguments, out, [&](const detail::Argument& argument) {
    const auto* view = std::get_if<detail::RawView>(&argument);
    if (view == nullptr) {
      out << "number";
      return;
    }
    out << to_string(view->element) << "[";
    llvm::interleave(llvm::ArrayRef(view->sizes.data(), view->rank), out, "x");
    if (!is_row_major(*view)) {
      llvm::interleave(llvm::ArrayRef(view->strides.data(), view->rank), out << ", strides ", "x");
    }
    out << "]";
  });
  return text;
}

std::vector<detail::Score> tune(const std::shared_ptr<const Device>& device, const Search& search) {
  const auto recorded = llvm::find_if(search.candidates, program_of);
  if (recorded == search.candidates.end()) {
    throw CompileError(std::get<CompileError>(search.candidates.front().kernel));
  }
  const Program& program = *program_of(*recorded);
  const Store store(search.file);
  const Key key = key_of(*device, program, search);

  std::vector<Key> wanted{key};
  // Whoever tunes on the model does so for a card.
  if (key.device == "npu") wanted.emplace_back(key).device = "model";
  for (const Key& each : wanted) {
    const std::optional<std::vector<Result>> stored = store.find(each);
    if (!stored || !is_plausible(*stored, search)) continue;
    log_line(cat(key.kernel, ": autotuned before, on the ", each.device, ", for ", key.arguments));
    return rank(*stored, each);
  }
  const std::vector<Result> results = Race(device, program, search).run();
  store.add(key, results);
  return rank(results, key);
}

}  // namespace tw::runtime::tuning
