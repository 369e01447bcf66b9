// A kernel's arguments hold the addresses of its tensors, so it is replayed in place: each replay
// starts from a copy of what they held, and what the launch left in them is put back afterwards.

#include "acl/page_dumper.h"

#include <utility>

#include "model/profiling/profiler.h"
#include "model/profiling/sources.h"
#include "native/destination_names.h"
#include "report/absence.h"
#include "report/html.h"
#include "support/environment.h"

namespace tw::acl {
namespace {

using model::Profile;
using toolchain::Binary;
using toolchain::BinaryLaunch;

class Snapshot {
 public:
  explicit Snapshot(std::span<const model::Tensor> tensors) : tensors_(tensors) {
    for (const model::Tensor& tensor : tensors) {
      copies_.emplace_back(tensor.bytes.begin(), tensor.bytes.end());
    }
  }

  void restore() const {
    for (size_t i = 0; i < copies_.size(); ++i)
      std::ranges::copy(copies_[i], tensors_[i].bytes.begin());
  }

 private:
  std::span<const model::Tensor> tensors_;
  std::vector<std::vector<std::byte>> copies_;
};

Profile profile_of(const Binary& binary, const BinaryLaunch& launch, const Snapshot& before,
                   const model::Result& result) {
  if (!result.evidence) return {.absence = std::string(report::never_started)};
  const Snapshot after(launch.tensors);
  BinaryLaunch again = launch;
  std::optional<Profile> profile =
      model::profile_of(result, launch.options, [&](const model::Options& options) {
        before.restore();
        again.options = options;
        return binary.run(again);
      });
  after.restore();
  if (!profile) return {.absence = std::string(report::took_another_course)};
  native::name_destinations(*profile);
  return std::move(*profile);
}

}  // namespace

model::Result PageDumper::run(const std::string& kernel, const Binary& binary,
                              const BinaryLaunch& launch) {
  if (!is_dumping() || written_[kernel] == Written::Faulty) return binary.run(launch);
  const Snapshot before(launch.tensors);
  model::Result result = binary.run(launch);
  const Written kind = result.findings.empty() ? Written::Clean : Written::Faulty;
  if (std::exchange(written_[kernel], kind) == kind) return result;

  Profile profile = profile_of(binary, launch, before, result);
  model::add_sources(profile, result, nullptr);
  dump_stage(kernel, "html",
             report::html_text({kernel, launch.chip, launch.blocks, result}, profile));
  return result;
}

}  // namespace tw::acl
