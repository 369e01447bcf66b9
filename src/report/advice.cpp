// Each rule looks for one cause of lost time, and says nothing if the run does not show it.

#include "report/advice.h"

#include <functional>
#include <map>
#include <optional>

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
               " of its peak, so only fewer bytes will help: use a narrower type, or fuse the "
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
             "contiguous rows.";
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
  }
  return advice;
}

std::optional<Advice> on_idle_cores(const Run& run, const Profile& profile) {
  const model::CoreKind kind = profile.topology.shape.kind;
  const int cores = kind == model::CoreKind::Vector ? run.chip.vector_cores : run.chip.cube_cores;
  // More cores would only add to a launch that already takes much of the time.
  const model::Timing& timing = run.result.timing;
  if (2 * run.blocks > cores || timing.launch_cycles >= notable_launch_share * timing.cycles) {
    return {};
  }
  return Advice{
      .topic = "cores",
      .title = cat("The launch uses ", run.blocks, " of the chip's ", cores,
                   kind == model::CoreKind::Whole ? "" : cat(" ", name_of(kind)), " cores"),
      .text = "Each block runs on one core. Divide the work among more blocks."};
}

std::optional<Advice> on_launch(const Run& run, const Profile& profile) {
  const model::Timing& timing = run.result.timing;
  if (timing.launch_cycles < notable_launch_share * timing.cycles) return {};
  return Advice{.topic = "launch",
                .title = cat("The launch takes ", percent(timing.launch_cycles / timing.cycles),
                             " of the estimate"),
                .text = cat("It lasts ", grouped(timing.launch_cycles),
                            " cycles, and the cores then run for ", grouped(profile.cycles),
                            ". Give the kernel more work, or fuse it with another.",
                            profile.topology.slots > 1 ? " Fewer blocks start sooner." : "")};
}

std::optional<Advice> on_waits(const Run& run, const Profile& profile) {
  Ranking ranking;
  for (size_t index = 0; index < profile.statements.size(); ++index) {
    const double cycles = profile.statements[index].critical_stall_cycles;
    if (cycles < notable_share * profile.cycles) continue;
    ranking.add(cycles, index,
                cat("idle for ", grouped(cycles), " cycles, ", percent(cycles / profile.cycles),
                    " of the run"));
  }
  if (ranking.empty()) return {};
  return Advice{.topic = "waits",
                .title = "The waits that cost most",
                .text =
                    "The critical path goes through these, and their pipes stand idle meanwhile, "
                    "some at the same time. Start what they wait for earlier, or give their pipes "
                    "another tile to work on.",
                .examples = ranking.heaviest()};
}

std::optional<Advice> on_small_transfers(const Run& run, const Profile& profile) {
  const chip::MemorySystem memory = chip::memory_system_of(run.chip);
  Ranking ranking;
  for (const Profile::Transfers& moved : profile.transfers) {
    if (moved.count == 0 || moved.runs == 0) continue;
    const double busy = profile.statements[moved.statement].busy_cycles;
    if (busy < notable_share * profile.cycles * profile.topology.slots) continue;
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
                    percent(needed / taken), " efficient"));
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

std::optional<Advice> on_spare_sync(const Run& run, const Profile& profile) {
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
  for (const auto& [statements, saved] : profile.spare_sync) {
    advice.examples.push_back(
        {statements, saved >= 1.5 ? cat("costs ", grouped(saved), " cycles") : "costs nothing"});
  }
  return advice;
}

}  // namespace

std::vector<Advice> advise(const Run& run, const Profile& profile) {
  if (!run.result.is_complete || !profile.absence.empty() || profile.cycles <= 0) return {};
  std::vector<Advice> all;
  for (const auto rule :
       {on_limiting_pipe, on_idle_cores, on_launch, on_waits, on_small_transfers, on_spare_sync}) {
    if (std::optional<Advice> advice = rule(run, profile)) all.push_back(std::move(*advice));
  }
  return all;
}

}  // namespace tw::report
