#include "report/json.h"

#include <cmath>

#include "chip/timing.h"
#include "report/names.h"
#include "support/diagnostic.h"
#include "support/text.h"

namespace tw::report {
namespace {

constexpr int report_version = 1;

/// To four decimals, beyond which an estimate is noise.
double rounded(double value) { return std::round(value * 1e4) / 1e4; }

Json finding_json(const Finding& finding) {
  Json locations = Json::array();
  const auto add_place = [&](const Location& place) {
    if (place.file.empty()) return;
    locations.push_back({{"file", place.file}, {"line", place.line}, {"column", place.column}});
  };
  add_place(finding.location);
  std::string message = finding.message;
  for (const Finding::Note& note : finding.notes) {
    add_place(note.location);
    const std::string place = place_text(note.location);
    message += cat("\n", place, place.empty() ? "" : ": ", "note: ", note.message);
  }
  return {{"kind", to_string(finding.kind)},
          {"message", message},
          {"locations", locations},
          {"fix", finding.fix},
          {"count", finding.count}};
}

Json pipe_json(const model::PipeUse& use) {
  return {{"core", name_of(use.kind)},
          {"pipe", name_of(use.pipe)},
          {"busy_cycles", std::llround(use.busy_cycles)},
          {"share", rounded(use.share)}};
}

Json traffic_json(const model::Traffic& traffic) {
  return {{"from", name_of(traffic.from)}, {"to", name_of(traffic.to)}, {"bytes", traffic.bytes}};
}

Json buffers_json(const Run& run) {
  Json array = Json::array();
  for (const model::Space space : buffers) {
    array.push_back({{"name", name_of(space)},
                     {"peak_bytes", run.result.peak_bytes[static_cast<size_t>(space)]},
                     {"capacity_bytes", model::capacity_of(space, run.chip)}});
  }
  return array;
}

}  // namespace

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Json report_json(const Run& run) {
  const model::Result& result = run.result;
  const model::Timing& timing = result.timing;
  return {
      {"version", report_version},
      {"kernel", run.kernel},
      {"chip", run.chip.name},
      {"blocks", run.blocks},
      {"complete", result.is_complete},
      {"findings", array_of(result.findings, finding_json)},
      {"warnings", array_of(result.warnings, finding_json)},
      {"cycles", std::llround(timing.cycles)},
      {"launch_cycles", std::llround(timing.launch_cycles)},
      {"microseconds", rounded(timing.microseconds)},
      {"estimated", timing.cycles > 0},
      {"calibrated", timing.cycles > 0 && chip::is_calibrated(run.chip)},
      {"instructions", result.instructions},
      {"pipes", array_of(timing.pipes, pipe_json)},
      {"limiting_pipe", timing.limiting_pipe ? pipe_json(*timing.limiting_pipe) : Json()},
      {"traffic", array_of(timing.traffic, traffic_json)},
      {"l2",
       {{"read_hit_bytes", timing.l2.read_hits},
        {"read_miss_bytes", timing.l2.read_misses},
        {"dram_bytes", timing.l2.dram_bytes}}},
      {"buffers", buffers_json(run)},
  };
}

std::string json_text(const Run& run) { return dump(report_json(run), 2) + "\n"; }

}  // namespace tw::report
