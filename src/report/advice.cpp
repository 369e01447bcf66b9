// Each rule looks for one cause of lost time, and says nothing if the run does not show it.

#include "report/advice.h"

#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "chip/timing.h"
#include "report/figures.h"
#include "report/names.h"

namespace tw::report {
namespace {

using model::Profile;

/// A pipe that is busy for less of the time does not set the pace.
constexpr double saturated_share = 0.7;
/// The same for DRAM, whose writes cost more than their bytes.
constexpr double saturated_dram_share = 0.6;
/// What takes less of the run is not worth a change.
constexpr double notable_share = 0.02;
constexpr double notable_launch_share = 1.0 / 3;
/// A transfer is too small if its bytes take less of its time than this.
constexpr double efficient_share = 0.5;
/// A gain that is only guessed at must be this share of the run.
constexpr double notable_gain = 0.1;
constexpr size_t max_examples = 4;

/// Examples, of which the heaviest are kept.
class Ranking {
 public:
  void add(double weight, size_t statement, std::string note) {
    examples_.insert(
        {weight, {{static_cast<Profile::StatementIndex>(statement)}, std::move(note)}});
  }
  bool empty() const { return examples_.empty(); }

  std::vector<Advice::Example> heaviest() const {
    std::vector<Advice::Example> heaviest;
    for (const auto& [weight, example] : examples_) {
      if (heaviest.size() < max_examples) heaviest.push_back(example);
    }
    return heaviest;
  }

 private:
  std::multimap<double, Advice::Example, std::greater<>> examples_;
};

std::string relief_for(chip::Pipe pipe, const Run& run, const Profile& profile) {
  const double dram_share = static_cast<double>(run.result.timing.l2.dram_bytes) /
                            (chip::memory_system_of(run.chip).dram_rate * profile.cycles);
  const bool uses_global_memory = pipe >= chip::Pipe::Mte2;
  if (uses_global_memory && dram_share >= saturated_dram_share) {
    return cat("DRAM runs at ", percent(dram_share),
               " of its peak, so fewer bytes will help most: use a narrower type, or fuse the "
               "kernel with its neighbour.");
  }
  switch (pipe) {
    case chip::Pipe::S:
      return "The scalar unit issues every instruction and reads single elements. Use larger "
             "tiles, and replace loops over elements with operations on tiles.";
    case chip::Pipe::V:
      return "It does the vector arithmetic. Do fewer passes over each tile, use a 16-bit type, "
             "or use larger tiles, which share each instruction's fixed cost among more lanes.";
    case chip::Pipe::M:
      return "It does the matrix products, so this is the limit to aim for. What is left is to "
             "multiply less padding, or a narrower type.";
    case chip::Pipe::Mte1:
      return "It feeds the cube unit from L1. A larger tile of the result uses each operand more "
             "often.";
    case chip::Pipe::Mte2:
      return "It loads from global memory. Keep what is used again on the chip, and load long "
             "contiguous rows. With two buffers for a tile, a load can start before the last has "
             "landed.";
    case chip::Pipe::Mte3:
      return "It stores from UB. Store each result once, in long contiguous rows and in the "
             "narrowest type that serves.";
    case chip::Pipe::Fix:
    case chip::Pipe::All: break;
  }
  return "It takes results out of L0C. Accumulate the whole depth before a store, and store a "
         "narrower type.";
}

std::optional<Advice> on_limiting_pipe(const Run& run, const Profile& profile) {
  const std::optional<model::PipeUse>& use = run.result.timing.limiting_pipe;
  if (!use) return {};
  Ranking ranking;
  for (size_t index = 0; index < profile.statements.size(); ++index) {
    const Profile::Statement& statement = profile.statements[index];
    if ((statement.pipes & (1U << static_cast<int>(use->pipe))) == 0) continue;
    if (statement.busy_cycles < 1) continue;
    ranking.add(statement.busy_cycles, index, grouped(statement.busy_cycles) + " busy cycles");
  }
  Advice advice{.topic = "pipe", .examples = ranking.heaviest()};
  if (use->share >= saturated_share) {
    advice.title = cat(name_of(*use), " sets the pace, busy ", percent(use->share), " of the time");
    advice.text = relief_for(use->pipe, run, profile);
  } else {
    advice.title = cat("The pipes take turns: the busiest, ", name_of(*use), ", works ",
                       percent(use->share), " of the time");
    advice.text =
        "Let one tile's transfers overlap another's arithmetic. That takes two buffers for each "
        "tile of a loop, and several trips on each core.";
    if (profile.sync_is_generated) {
      advice.text +=
          " A tile kernel's loop gets them with `tw::buffers(2)` in C++, or `unroll_factor=2` in "
          "Python.";
    }
  }
  return advice;
}

/// How many blocks the chip runs at once.
int most_slots(const Run& run, const Profile& profile) {
  return profile.topology.shape.kind == model::CoreKind::Vector ? run.chip.vector_cores
                                                                : run.chip.cube_cores;
}

/// What the cores of one block add to the launch.
double start_of_a_slot(const Run& run, const Profile& profile) {
  return chip::delays_of(run.chip).core_start * profile.topology.shape.cores();
}

/// More blocks at once share the work, as far as memory allows, but take longer to launch.
int best_slots(const Run& run, const Profile& profile) {
  const model::Timing& timing = run.result.timing;
  const int slots = profile.topology.slots;
  const double least =
      static_cast<double>(timing.l2.dram_bytes) / chip::memory_system_of(run.chip).dram_rate;
  const auto estimate = [&](int count) {
    return timing.launch_cycles + (start_of_a_slot(run, profile) * (count - slots)) +
           std::max(least, profile.cycles * slots / count);
  };
  const int best =
      std::ranges::min(std::views::iota(1, most_slots(run, profile) + 1), {}, estimate);
  return estimate(best) <= (1 - notable_gain) * timing.cycles ? best : slots;
}

std::optional<Advice> on_queued_blocks(const Run& run, const Profile& profile) {
  // The kernel's head has the starts of the blocks.
  const double share = profile.statements.front().critical_cycles / profile.cycles;
  const int slots = profile.topology.slots;
  if (run.blocks <= slots || share < notable_share) return {};
  return Advice{
      .topic = "blocks",
      .title = cat("Starting blocks takes ", percent(share), " of the run"),
      .text = cat("The chip runs ", slots, " of the ", grouped(static_cast<double>(run.blocks)),
                  " blocks at once. Each further one takes ",
                  grouped(chip::delays_of(run.chip).dispatch),
                  " cycles to start, and overlaps nothing of the one before. Launch at most ",
                  slots, ", and let each loop over its share of the work.")};
}

std::optional<Advice> on_idle_cores(const Run& run, const Profile& profile) {
  const int best = best_slots(run, profile);
  if (best <= profile.topology.slots) return {};
  const model::CoreKind kind = profile.topology.shape.kind;
  return Advice{
      .topic = "cores",
      .title = cat("The launch uses ", profile.topology.slots, " of the chip's ",
                   most_slots(run, profile),
                   kind == model::CoreKind::Whole ? "" : cat(" ", name_of(kind)), " cores"),
      .text = cat("Divide the work among about ", best, " blocks. Each takes a core, and adds ",
                  grouped(start_of_a_slot(run, profile)), " cycles to the launch.")};
}

std::optional<Advice> on_launch(const Run& run, const Profile& profile) {
  const model::Timing& timing = run.result.timing;
  if (timing.launch_cycles < notable_launch_share * timing.cycles) return {};
  Advice advice{.topic = "launch",
                .title = cat("The launch takes ", percent(timing.launch_cycles / timing.cycles),
                             " of the estimate"),
                .text = cat("It lasts ", grouped(timing.launch_cycles),
                            " cycles, and the cores then run for ", grouped(profile.cycles),
                            ". Give the kernel more work, or fuse it with another.")};
  if (const int best = best_slots(run, profile); best < profile.topology.slots) {
    advice.text += cat(" Or divide this work among about ", count_text(best, "block"),
                       ", as each adds ", grouped(start_of_a_slot(run, profile)), " cycles.");
  }
  return advice;
}

/// As the page names a statement, which is not by its column.
using Label = std::tuple<std::string_view, unsigned, std::string_view>;

Label label_of(const Profile::Statement& statement) {
  return {statement.location.file, statement.location.line, statement.name};
}

/// The waits of one name on one line.
struct Waits {
  size_t first_statement = 0;
  double cost = 0;
  /// By the pipe that waits and the one that it waits for.
  std::map<std::pair<chip::Pipe, chip::Pipe>, double> stalls;

  /// "V waits for MTE2, MTE2 for V: ". Empty if none of them was kept.
  std::string who() const {
    std::string text;
    double longest = 0;
    for (const auto& [pipes, stall] : stalls) longest = std::max(longest, stall);
    for (const auto& [pipes, stall] : stalls) {
      if (stall < notable_gain * longest) continue;
      text += cat(text.empty() ? "" : ", ", name_of(pipes.first), text.empty() ? " waits" : "",
                  " for ", pipes.first == pipes.second ? "itself" : name_of(pipes.second));
    }
    return text.empty() ? text : text + ": ";
  }
};

std::optional<Advice> on_waits(const Run& /*run*/, const Profile& profile) {
  std::map<Label, Waits> lines;
  std::vector<Waits*> of_statement;
  for (const Profile::Statement& statement : profile.statements) {
    Waits& waits = lines.try_emplace(label_of(statement), of_statement.size()).first->second;
    waits.cost += statement.wait_cost;
    of_statement.push_back(&waits);
  }
  for (const Profile::Wait& wait : profile.waits) {
    if (wait.end == wait.start || profile.statements[wait.statement].wait_cost == 0) continue;
    of_statement[wait.statement]->stalls[{wait.lane.pipe, wait.from.pipe}] += wait.end - wait.start;
  }
  Ranking ranking;
  for (const auto& [label, waits] : lines) {
    if (waits.cost < notable_share * profile.cycles) continue;
    ranking.add(waits.cost, waits.first_statement,
                cat(waits.who(), grouped(waits.cost), " cycles, ",
                    percent(waits.cost / profile.cycles), " of the run"));
  }
  if (ranking.empty()) return {};
  return Advice{.topic = "waits",
                .title = "The waits that cost most",
                .text =
                    "Each holds up this much of the critical path, which could have run while its "
                    "pipe stood idle. Start what it waits for earlier, or give the pipe another "
                    "tile to work on. A pipe waits for itself less often with larger tiles.",
                .examples = ranking.heaviest()};
}

/// Whether the critical path has a notable part on one of these pipes.
bool is_critical(uint32_t pipes, const Profile& profile) {
  double cycles = 0;
  for (const Profile::Statement& statement : profile.statements) {
    if ((statement.pipes & pipes) != 0 && statement.busy_cycles > 0)
      cycles += statement.critical_cycles;
  }
  return cycles >= notable_gain * profile.cycles;
}

std::optional<Advice> on_small_transfers(const Run& run, const Profile& profile) {
  const chip::MemorySystem memory = chip::memory_system_of(run.chip);
  Ranking ranking;
  for (const Profile::Transfers& moved : profile.transfers) {
    if (moved.count == 0 || moved.runs == 0) continue;
    const Profile::Statement& statement = profile.statements[moved.statement];
    if (statement.busy_cycles < notable_share * profile.cycles * profile.topology.slots) continue;
    const double rate = moved.to == model::Space::Global ? memory.write_rate : memory.hit_rate;
    const double needed = static_cast<double>(moved.bytes) / rate;
    const double taken = (static_cast<double>(moved.count) * memory.transfer_setup) +
                         (static_cast<double>(moved.runs) * memory.burst_setup) +
                         (static_cast<double>(moved.carried_bytes) / rate);
    if (needed >= efficient_share * taken) continue;
    const std::string rows =
        moved.runs > moved.count ? " in rows of " + bytes_text(moved.bytes / moved.runs) : "";
    ranking.add(taken - needed, moved.statement,
                cat(bytes_text(moved.bytes / moved.count), " at a time", rows, ", ",
                    percent(needed / taken), " efficient",
                    is_critical(statement.pipes, profile) ? "" : "; other work hides it"));
  }
  if (ranking.empty()) return {};
  return Advice{.topic = "transfers",
                .title = "Transfers too small to be efficient",
                .text = cat("Each takes ", grouped(memory.transfer_setup),
                            " cycles to set up, and moves its rows in aligned pieces of ",
                            chip::beat_bytes, " bytes. Move several KiB at a time, in rows of ",
                            chip::l2_line_bytes, " bytes or more."),
                .examples = ranking.heaviest()};
}

std::optional<Advice> on_spare_sync(const Run& /*run*/, const Profile& profile) {
  if (profile.spare_sync.empty()) return {};
  Advice advice{.topic = "sync", .title = "Sync that this input did not need"};
  advice.text = "Without any one of these, the run still has no finding. ";
  advice.text +=
      profile.sync_is_generated
          ? "The compiler added them to serve every input, so there is no line to remove."
          : "Another input may need them, and one may stand in for another, so remove "
            "one at a time and run `tilewright check`.";
  if (profile.untried_sync > 0) {
    advice.text += cat(" Of ", profile.tried_sync + profile.untried_sync, " groups of sync, ",
                       profile.untried_sync, " went untried.");
  }
  // The compiler makes several groups for one line, of which the one that saves most is listed.
  std::set<std::set<Label>> listed;
  for (const auto& [statements, saved] : profile.spare_sync) {
    std::set<Label> labels;
    for (const auto index : statements) labels.insert(label_of(profile.statements[index]));
    if (!listed.insert(labels).second && profile.sync_is_generated) continue;
    advice.examples.push_back(
        {statements, saved >= 1.5 ? cat("costs ", grouped(saved), " cycles") : "costs nothing"});
  }
  return advice;
}

}  // namespace

std::vector<Advice> advise(const Run& run, const Profile& profile) {
  if (!run.result.is_complete || !profile.absence.empty() || profile.cycles <= 0) return {};
  std::vector<Advice> all;
  for (const auto rule : {on_queued_blocks, on_limiting_pipe, on_idle_cores, on_launch, on_waits,
                          on_small_transfers, on_spare_sync}) {
    if (std::optional<Advice> advice = rule(run, profile)) all.push_back(std::move(*advice));
  }
  return all;
}

}  // namespace tw::report
