// Streams, which run launches in order, and events, which mark points in them.
#pragma once

#include <chrono>

#include "tilewright/kernel.h"
#include "tilewright/report.h"

namespace tw {
namespace runtime {
class Stream;
class Event;
}  // namespace runtime

class Stream;

namespace detail {

/// Lets `launch`, which ends in a pack, learn where it was called.
struct Blocks {
  Blocks(std::integral auto count, Where where = Where::current())
      : count(static_cast<int64_t>(count)), where(where) {}
  int64_t count;
  Where where;
};

TILEWRIGHT_API Report launch(const Stream& stream, const AnyKernel& kernel, int64_t blocks,
                             std::span<const Argument> arguments, Where where);
}  // namespace detail

/// A point in a stream, from `Stream::record`.
class TILEWRIGHT_API Event {
 public:
  /// Whether the stream has passed this point.
  bool is_done() const;
  /// Waits until it has, and throws the error of an earlier launch, if there was one.
  void synchronize() const;
  /// The time from `start` to this event. Synchronises both.
  std::chrono::duration<double> since(const Event& start) const;

 private:
  friend class Stream;
  explicit Event(std::shared_ptr<runtime::Event> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<runtime::Event> impl_;
};

/// A queue of launches that run in order, while the host goes on.
///
/// When a launch fails, those behind it are skipped, and the next synchronisation throws its error.
/// The stream then works again. The last handle to a stream waits for its launches.
///
/// On an idle stream, a launch that earlier ones suggest is quicker than waking a thread runs at
/// once, on the caller's thread.
class TILEWRIGHT_API Stream {
 public:
  explicit Stream(const Device& device);
  explicit Stream(const Context& context);

  const Device& device() const { return device_; }

  /// Queues `blocks` blocks of the kernel, compiling it first if need be. Each argument is a
  /// number, a View, or a Buffer, which stands for a view of rank 1. A wrong one throws UsageError
  /// here.
  template <class Signature, class... Args>
  Report launch(const Kernel<Signature>& kernel, detail::Blocks blocks, Args&&... args) const {
    return detail::launch(*this, kernel, blocks.count, Kernel<Signature>::checked(args...),
                          blocks.where);
  }

  /// The same, with types checked at run time.
  template <class... Args>
  Report launch(const AnyKernel& kernel, detail::Blocks blocks, Args&&... args) const {
    const std::array<detail::Argument, sizeof...(Args)> arguments{detail::argument(args)...};
    return detail::launch(*this, kernel, blocks.count, arguments, blocks.where);
  }

  /// Marks the point after everything queued so far.
  Event record() const;
  /// Holds back later launches until the event, which may be another stream's, is done.
  void wait(const Event& event) const;
  /// Waits for everything queued so far, and throws the first error.
  void synchronize() const;

 private:
  friend detail::Impl;
  Device device_;
  std::shared_ptr<runtime::Stream> impl_;
};

}  // namespace tw
