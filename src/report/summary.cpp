// A few lines on where a run's time and memory went.

#include <cmath>

#include "chip/timing.h"
#include "report/figures.h"
#include "report/names.h"
#include "report/report.h"
#include "support/text.h"

namespace tw::report {
namespace {

using Items = std::vector<std::string>;

/// A label and its items, over as many lines as they need. Nothing if there are none.
std::string row(std::string_view label, const Items& items) {
  constexpr size_t indent = 17;
  constexpr size_t width = 100;
  if (items.empty()) return {};
  std::string text;
  std::string line = cat("  ", label);
  line.resize(indent, ' ');
  for (const std::string& item : items) {
    if (line.size() > indent && line.size() + item.size() + 3 > width) {
      text += line + ",\n";
      line.assign(indent, ' ');
    }
    line += (line.size() > indent ? ", " : "") + item;
  }
  return text + line + "\n";
}

std::string heading(const Run& run) {
  const model::Result& result = run.result;
  Items verdict;
  if (!result.findings.empty()) verdict.push_back(count_text(result.findings.size(), "error"));
  if (!result.warnings.empty()) verdict.push_back(count_text(result.warnings.size(), "warning"));
  if (!result.is_complete) verdict.emplace_back("ended early");
  return cat(run.kernel, " on the model of ", run.chip.name, ", ", count_text(run.blocks, "block"),
             verdict.empty() ? "" : ": ", list_text(verdict, ", "), "\n");
}

std::string estimate_rows(const Run& run) {
  const model::Timing& timing = run.result.timing;
  Items estimate = {cat(std::llround(timing.cycles), " cycles (",
                        std::llround(timing.launch_cycles), " of them to launch)"),
                    fixed(timing.microseconds, 2) + " us"};
  if (!chip::is_calibrated(run.chip)) estimate.emplace_back("uncalibrated for this chip");
  std::string text = row("estimate", estimate);

  for (const auto kind : {model::CoreKind::Whole, model::CoreKind::Cube, model::CoreKind::Vector}) {
    Items shares;
    for (const model::PipeUse& use : timing.pipes) {
      if (use.kind == kind) shares.push_back(cat(name_of(use.pipe), " ", percent(use.share)));
    }
    text += row(kind == model::CoreKind::Whole ? "pipes" : cat(name_of(kind), " pipes"), shares);
  }
  if (timing.limiting_pipe) text += row("limiting pipe", {name_of(*timing.limiting_pipe)});
  return text;
}

std::string traffic_rows(const model::Timing& timing) {
  Items paths;
  for (const auto& [from, to, bytes] : timing.traffic) {
    paths.push_back(cat(name_of(from), " to ", name_of(to), " ", bytes_text(bytes)));
  }
  Items cache;
  if (const int64_t read = timing.l2.read_hits + timing.l2.read_misses; read > 0) {
    const double hits = static_cast<double>(timing.l2.read_hits) / static_cast<double>(read);
    cache = {percent(hits) + " of the bytes read were hits",
             bytes_text(timing.l2.dram_bytes) + " to or from DRAM"};
  }
  return row("moved", paths) + row("L2 cache", cache);
}

std::string buffer_row(const Run& run) {
  Items peaks;
  for (const model::Space space : buffers) {
    const int64_t peak = run.result.peak_bytes[static_cast<size_t>(space)];
    if (peak == 0) continue;
    peaks.push_back(cat(name_of(space), " ", bytes_text(peak), " of ",
                        bytes_text(model::capacity_of(space, run.chip))));
  }
  return row("peak use", peaks);
}

}  // namespace

std::string summary_text(const Run& run) {
  const model::Timing& timing = run.result.timing;
  std::string text = heading(run);
  // The time of half a run says nothing about the kernel.
  if (run.result.is_complete && timing.cycles > 0) {
    text += estimate_rows(run) + traffic_rows(timing);
  }
  text += buffer_row(run);
  if (const auto& cut_at = timing.trace.cut_at) {
    text +=
        row("trace", {cat("cut after ", std::llround(*cut_at), " cycles, as it grew too long")});
  }
  return text;
}

}  // namespace tw::report
