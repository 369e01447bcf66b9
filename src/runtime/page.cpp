#include "runtime/page.h"

#include "ascend/emit/line_marks.h"
#include "model/profiling/profiler.h"
#include "native/call_text.h"
#include "report/absence.h"
#include "report/html.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tw::runtime {
namespace {

using model::Profile;

constexpr std::string_view how_to_keep_inputs =
    "launch it with the option trace (in C++ ModelOptions::trace, in Python "
    "set_platform(\"Model\", "
    "trace=True)), which keeps inputs of any size";

std::optional<Profile::EmittedCode> emitted_code(const Report::Outcome& outcome) {
  const Program& program = *outcome.program;
  if (program.source()) return std::nullopt;
  const bool is_pto_cpp = outcome.chip.has_pto();
  const ascend::Options options = program.settle(outcome.compiled_with);
  const ascend::CppOptions how{
      .language = is_pto_cpp ? ascend::CppOptions::Pto : ascend::CppOptions::AscendC,
      .is_tile_kernel = !program.is_pto(),
      .forbids_overlap = options.inserts_sync && !options.may_alias};
  Profile::EmittedCode code{is_pto_cpp ? "PTO C++" : "Ascend C"};
  try {
    program.with_pto(outcome.chip, options, [&](mlir::ModuleOp module) {
      module->setAttr(ascend::line_marks_attribute, mlir::UnitAttr::get(module.getContext()));
      code.text = ascend::finish_as_cpp(module, program.name(), outcome.chip, options, how);
    });
  } catch (const CompileError&) {
    return std::nullopt;
  }
  code.origins = ascend::take_line_marks(code.text);
  return code;
}

/// The model knows an Ascend C tensor only by its role in a call. What a call writes is its first
/// argument, so the source has a better name for that.
void name_destinations(Profile& profile) {
  const auto role = std::ranges::find(profile.names, "dst") - profile.names.begin();
  std::map<std::string, Profile::NameIndex> added;
  std::map<Profile::StatementIndex, Profile::NameIndex> names;
  if (role == std::ssize(profile.names)) return;
  const auto rename = [&](auto& item) {
    if (item.name != role) return;
    const auto [known, is_new] = names.try_emplace(item.statement, item.name);
    if (is_new) {
      const Profile::Statement& statement = profile.statements[item.statement];
      const std::string text = native::argument_text({statement.location, statement.name}, 0);
      if (text.empty()) return;
      const auto [name, is_first] = added.try_emplace(text, profile.names.size());
      if (is_first) profile.names.push_back(text);
      known->second = name->second;
    }
    item.name = known->second;
  };
  std::ranges::for_each(profile.touches, rename);
  std::ranges::for_each(profile.stays, rename);
  for (std::vector<Profile::Mark>& marks : profile.marks) std::ranges::for_each(marks, rename);
}

Profile profile_of(const Report::Outcome& outcome) {
  if (!outcome.options.timing) return {.absence = std::string(report::only_on_the_model)};
  if (outcome.blocks == 0) return {.absence = "The launch had no blocks, so nothing ran."};
  if (!outcome.result.evidence) return {.absence = std::string(report::never_started)};

  const Program& program = *outcome.program;
  const KeptInputs& inputs = *outcome.inputs;
  const bool has_own_sync = program.is_pto() || program.has_local_buffers();
  model::ProfileOptions how{.sync_is_generated =
                                !has_own_sync || outcome.compiled_with.inserts_sync};
  // On other values, sync may be spare that these needed.
  if (!inputs.is_whole()) how.search_budget = 0;
  std::optional<Profile> profile = model::profile_of(
      outcome.result, outcome.options,
      [&](const model::Options& options) {
        check_for_interrupt();
        return outcome.replay(inputs.copy(), options);
      },
      how);
  if (!profile && inputs.is_whole()) {
    return {.absence =
                "The launch was run again to record its timeline, and took another course. Look "
                "for a global variable that the kernel changes."};
  }
  if (!profile) {
    return {.absence = cat("The kernel's course depends on inputs that were too large to keep. For "
                           "a timeline, ",
                           how_to_keep_inputs, ".")};
  }
  if (!inputs.is_whole()) {
    profile->caveat = cat(
        "Some inputs were too large to keep, so the timeline is that of a run on zeros in their "
        "place. It took exactly as many instructions and cycles. To search for spare sync, ",
        how_to_keep_inputs, ".");
  }
  if (program.source()) name_destinations(*profile);
  return std::move(*profile);
}

}  // namespace

std::string page_of(const Report* report, const model::SourceReader& reader) {
  if (report == nullptr) {
    return report::html_text({"", chip::default_chip(), 0, {}},
                             {.absence = std::string(report::only_on_the_model)});
  }
  const report::Run run = report->run();
  const Report::Outcome& outcome = *report->outcome;
  const Program& program = *outcome.program;
  Profile profile = profile_of(outcome);
  if (outcome.options.timing) profile.emitted = emitted_code(outcome);
  model::add_sources(profile, run.result, [&](const std::string& path) {
    if (path == program.pto_file()) return std::optional(program.text());
    return reader ? reader(path) : std::nullopt;
  });
  return report::html_text(run, profile);
}

}  // namespace tw::runtime
