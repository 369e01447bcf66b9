// ACL's streams and events.
#pragma once

#include <chrono>
#include <vector>

#include "npu/card.h"
#include "npu/launcher.h"

namespace tw::npu {

class Stream;

class Event {
 public:
  explicit Event(std::shared_ptr<const Card> card);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  /// By the card's clock. Both were recorded on one stream, which has been synchronised since.
  std::chrono::duration<double> since(const Event& start) const;

 private:
  friend Stream;
  std::shared_ptr<const Card> card_;
  void* handle_ = nullptr;
};

/// For one thread at a time.
class Stream {
 public:
  explicit Stream(std::shared_ptr<const Card> card);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Returns before the kernel has run. There is a pointer to each argument's value.
  void launch(const std::string& kernel, Launcher launcher, int64_t blocks, void* const* arguments);
  void record(const Event& event);
  /// A fault is a KernelError, which names the kernels since the last synchronisation.
  void synchronize();

 private:
  std::shared_ptr<const Card> card_;
  void* handle_ = nullptr;
  bool is_idle_ = true;
  std::vector<std::string> running_;
};

}  // namespace tw::npu
