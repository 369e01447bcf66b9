// What the model learnt from a launch.
#pragma once

#include "tilewright/device.h"

namespace tw {
namespace runtime {
class Report;
}

/// A shared handle that `Stream::launch` returns. Each function first waits for the launch. None
/// throws its findings, which the stream does at its next synchronisation. If the launch never ran,
/// they throw the error that kept it from running.
///
/// A card, or a tile kernel on the cpu device, gives an empty report: no cycles, findings or texts.
class TILEWRIGHT_API Report {
 public:
  Report() = default;
  explicit Report(std::shared_ptr<const runtime::Report> impl) : impl_(std::move(impl)) {}

  /// An estimate.
  int64_t cycles() const;
  std::vector<Finding> findings() const;
  std::vector<Finding> warnings() const;
  /// False if a fault ended the run early.
  bool is_complete() const;

  /// The findings and the warnings, as a compiler prints them.
  std::string diagnostics() const;
  /// The estimate, each pipe's share, the bytes moved and the use of each buffer.
  std::string summary() const;
  std::string json() const;
  /// For Perfetto. It has events only with `ModelOptions::trace`.
  std::string trace() const;
  /// One self-contained page: the timeline, the source, the buffers and advice. It runs the launch
  /// again to record them, and touches none of its arguments.
  std::string html() const;

 private:
  friend detail::Impl;
  std::shared_ptr<const runtime::Report> impl_;
};

}  // namespace tw
