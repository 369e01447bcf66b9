#include "npu/stream.h"

#include "npu/acl.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::npu {

Event::Event(std::shared_ptr<const Card> card) : card_(std::move(card)) {
  card_->enter([&] { Acl::get().create_event(&handle_); });
}

Event::~Event() {
  card_->release([&] { Acl::get().destroy_event(handle_); });
}

std::chrono::duration<double> Event::since(const Event& start) const {
  float milliseconds = 0;
  card_->enter([&] { Acl::get().elapsed_time(&milliseconds, start.handle_, handle_); });
  return std::chrono::duration<double, std::milli>(milliseconds);
}

Stream::Stream(std::shared_ptr<const Card> card) : card_(std::move(card)) {
  card_->enter([&] { Acl::get().create_stream(&handle_); });
}

Stream::~Stream() {
  card_->release([&] { Acl::get().destroy_stream(handle_); });
}

void Stream::launch(const std::string& kernel, Launcher launcher, int64_t blocks,
                    void* const* arguments) {
  const Acl& acl = Acl::get();
  // A launch returns nothing, but leaves its code as the thread's last error.
  const auto take_error = [&] {
    return acl.take_last_error ? acl.take_last_error.function(ACL_RT_THREAD_LEVEL) : ACL_SUCCESS;
  };
  card_->enter([&] {
    take_error();
    is_idle_ = false;
    launcher(static_cast<uint32_t>(blocks), handle_, arguments);
    acl.check("the launch of " + kernel, take_error());
  });
  if (!llvm::is_contained(running_, kernel)) running_.push_back(kernel);
}

void Stream::record(const Event& event) {
  is_idle_ = false;
  card_->enter([&] { Acl::get().record_event(event.handle_, handle_); });
}

void Stream::synchronize() {
  if (is_idle_) return;
  const std::vector<std::string> suspects = std::exchange(running_, {});
  try {
    card_->enter([&] {
      is_idle_ = true;
      Acl::get().synchronize_stream(handle_);
    });
  } catch (const KernelError& error) {
    throw KernelError(cat(suspects.empty() ? "a kernel" : list_text(suspects, " or "), " on card ",
                          card_->index(), ": ", error.message()));
  }
}

}  // namespace tw::npu
