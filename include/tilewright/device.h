// Devices, and the contexts that group work on them.
//
// Like every class of the runtime these are shared handles: copies are cheap, each keeps alive what
// it needs, and no order of destruction is wrong. All may be used from several threads.
#pragma once

#include <memory>
#include <source_location>
#include <string>
#include <string_view>

#include "tilewright/error.h"

namespace tw {
namespace runtime {
class Device;
class Context;
}  // namespace runtime

namespace detail {

/// Reaches the implementation behind a handle, which is no part of its interface.
struct Impl {
  template <class Handle>
  static auto& of(Handle& handle) {
    return handle.impl_;
  }
};

}  // namespace detail

/// How a device runs launches on the model.
struct ModelOptions {
  /// Makes every warning a finding.
  bool strict = false;
  /// Skips the arithmetic that steers nothing, which leaves the outputs meaningless.
  bool timing_only = false;
  /// Keeps the events for `Report::trace`, and inputs of any size for `Report::html`.
  bool trace = false;
  /// A launch ends with a `limit` finding after this many, in all its blocks together. This one
  /// also holds for a .pto kernel on the cpu device.
  int64_t max_instructions = 100'000'000;
  /// Gives a .pto or buffer-level kernel the flags and barriers that it lacks, on a card too.
  bool insert_sync = false;
};

class TILEWRIGHT_API Device {
 public:
  /// "cpu", "model", "npu", or "npu:1" for another card than the first. An empty name means
  /// TILEWRIGHT_DEVICE, else "cpu". `soc` is the Ascend chip that the work is meant for; empty
  /// means TILEWRIGHT_SOC, else the card's, else Ascend910B1, or a 950 for a .pto kernel that names
  /// "a5". Throws UsageError for a missing device, an unknown chip, or a card of another
  /// architecture.
  explicit Device(std::string_view name = {}, std::string_view soc = {},
                  std::source_location where = std::source_location::current());
  Device(std::string_view name, std::string_view soc, const ModelOptions& options,
         std::source_location where = std::source_location::current());

  std::string name() const;
  std::string soc() const;
  /// One line for people: the processor, its vector unit and the threads in use.
  std::string description() const;
  /// How many blocks can run at once.
  int cores() const;

 private:
  friend detail::Impl;
  std::shared_ptr<runtime::Device> impl_;
};

/// A group of streams on one device that can be waited for together.
class TILEWRIGHT_API Context {
 public:
  explicit Context(Device device);

  const Device& device() const { return device_; }
  /// Synchronises every stream of this context, and throws the first error of any.
  void synchronize() const;

 private:
  friend detail::Impl;
  Device device_;
  std::shared_ptr<runtime::Context> impl_;
};

}  // namespace tw
