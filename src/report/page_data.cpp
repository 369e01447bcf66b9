#include "report/page_data.h"

#include <cmath>
#include <map>

#include "report/absence.h"
#include "report/advice.h"
#include "report/names.h"
#include "report/page_events.h"
#include "report/roofline.h"
#include "support/source_file.h"

namespace tw::report {
namespace {

using model::Profile;

/// Empty for a file that is no source text, which the page then treats as unreadable.
std::string source_text(std::string_view bytes, const std::string& path) {
  try {
    return decode_source(bytes, path);
  } catch (const UsageError&) {
    return {};
  }
}

/// The names of an enumeration's first values.
template <class Enum>
Json names_of(int count) {
  Json names = Json::array();
  for (int value = 0; value < count; ++value) names.push_back(name_of(static_cast<Enum>(value)));
  return names;
}

Json cores_json(const model::Topology& topology) {
  Json cores = Json::array();
  for (int core = 0; core < topology.cores(); ++core) {
    cores.push_back({{"name", core_name(topology, core)}, {"slot", topology.slot_of(core)}});
  }
  return cores;
}

Json mark_json(const Profile::Mark& mark) {
  return {{"core", mark.lane.core},
          {"pipe", mark.lane.pipe},
          {"statement", mark.statement},
          {"start", std::llround(mark.start)},
          {"end", std::llround(mark.end)},
          {"bytes", {{"begin", mark.bytes.begin}, {"end", mark.bytes.end}}},
          {"space", mark.space},
          {"writes", mark.writes},
          {"name", mark.name},
          {"owner", mark.owner}};
}

Json advice_json(const Advice& advice) {
  const auto example_json = [](const Advice::Example& example) -> Json {
    return {{"statements", example.statements}, {"note", example.note}};
  };
  return {{"topic", advice.topic},
          {"title", advice.title},
          {"text", advice.text},
          {"examples", array_of(advice.examples, example_json)}};
}

Json roofline_json(const Roofline& roofline) {
  const auto unit_json = [](const Roofline::Unit& unit) -> Json {
    return {{"pipe", unit.pipe}, {"operations", unit.operations},
            {"rate", unit.rate}, {"peak", unit.peak},
            {"roof", unit.roof}, {"limit", unit.limit}};
  };
  return {{"bytes", roofline.bytes},
          {"byteRate", roofline.byte_rate},
          {"l2Rate", roofline.l2_rate},
          {"dramRate", roofline.dram_rate},
          {"units", array_of(roofline.units, unit_json)}};
}

class PageWriter {
 public:
  PageWriter(const Run& run, const Profile& profile) : run_(run), profile_(profile) {
    for (const Profile::SourceFile& source : profile.sources) file_index(source.path, source.text);
  }

  Json write() && {
    const std::optional<Roofline> roofline = roofline_of(run_, profile_);
    Json data = {
        {"report", report_json(run_)},
        {"absence", profile_.absence},
        {"isOnModel", profile_.absence != only_on_the_model},
        {"caveat", profile_.caveat},
        {"pipes", names_of<chip::Pipe>(model::pipe_count)},
        {"spaces", names_of<model::Space>(model::space_count)},
        {"cores", cores_json(profile_.topology)},
        {"cycles", std::llround(profile_.cycles)},
        {"cutAt", profile_.cut_at ? Json(std::llround(*profile_.cut_at)) : Json()},
        {"binCycles", profile_.bin_cycles},
        {"sliceCount", profile_.slice_count},
        {"waitCount", profile_.wait_count},
        {"names", profile_.names},
        {"statements", array_of(profile_.statements,
                                [&](const auto& statement) { return statement_json(statement); })},
        {"findings", findings_json()},
        {"advice", array_of(advise(run_, profile_), advice_json)},
        {"roofline", roofline ? roofline_json(*roofline) : Json()},
        {"emitted", profile_.emitted ? emitted_json(*profile_.emitted) : Json()},
    };
    data["events"] = events_json(profile_);
    // Last, as the places above add to them.
    data["files"] = std::move(files_);
    return data;
  }

 private:
  size_t file_index(const std::string& path, std::string_view bytes = {}) {
    const auto [entry, is_new] = file_indices_.try_emplace(path, files_.size());
    if (is_new) files_.push_back({{"path", path}, {"text", source_text(bytes, path)}});
    return entry->second;
  }

  /// The file's index and the line. The file may be one with no name, and the line 0.
  Json place_json(const Location& location) {
    return Json::array({file_index(location.file), location.line});
  }

  Json statement_json(const Profile::Statement& statement) {
    return {{"name", statement.name},
            {"place", place_json(statement.location)},
            {"count", statement.count},
            {"pipes", statement.pipes},
            {"busy", statement.busy_cycles},
            {"stalled", statement.stall_cycles},
            {"critical", statement.critical_cycles}};
  }

  Json findings_json() {
    const auto note_json = [&](const Finding::Note& note) -> Json {
      return {{"place", place_json(note.location)}, {"message", note.message}};
    };
    Json findings = Json::array();
    const auto add = [&](const Finding& finding, std::string_view severity) {
      const size_t index = findings.size();
      const bool has_marks = index < profile_.marks.size();
      findings.push_back(
          {{"severity", severity},
           {"kind", to_string(finding.kind)},
           {"place", place_json(finding.location)},
           {"message", finding.message},
           {"notes", array_of(finding.notes, note_json)},
           {"fix", finding.fix},
           {"count", finding.count},
           {"marks", has_marks ? array_of(profile_.marks[index], mark_json) : Json::array()}});
    };
    for (const Finding& finding : run_.result.findings) add(finding, "error");
    for (const Finding& warning : run_.result.warnings) add(warning, "warning");
    return findings;
  }

  Json emitted_json(const Profile::EmittedCode& code) {
    const auto origin_json = [&](const Location& origin) {
      return origin.line == 0 ? Json() : place_json(origin);
    };
    return {{"language", code.language},
            {"text", code.text},
            {"origins", array_of(code.origins, origin_json)}};
  }

  const Run& run_;
  const Profile& profile_;
  Json files_ = Json::array();
  std::map<std::string, size_t> file_indices_;
};

}  // namespace

std::string page_data(const Run& run, const Profile& profile) {
  return dump(PageWriter(run, profile).write());
}

}  // namespace tw::report
