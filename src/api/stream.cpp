// Devices, contexts, streams and events: handles over the runtime's state.

#include "runtime/stream.h"

#include "api/blame.h"
#include "support/interrupts.h"
#include "support/progress.h"
#include "tilewright/detail/attending.h"

namespace tw {

using detail::Impl;

Device::Device(std::string_view name, std::string_view soc, std::source_location where)
    : Device(name, soc, ModelOptions(), where) {}

Device::Device(std::string_view name, std::string_view soc, const ModelOptions& options,
               std::source_location where)
    : impl_(api::blaming(where,
                         [&] { return std::make_shared<runtime::Device>(name, soc, options); })) {}

std::string Device::name() const { return impl_->name(); }
std::string Device::soc() const { return std::string(impl_->chip().name); }
std::string Device::description() const { return impl_->description(); }
int Device::cores() const { return impl_->cores(); }

Context::Context(Device device)
    : device_(std::move(device)), impl_(std::make_shared<runtime::Context>()) {}

void Context::synchronize() const { impl_->synchronize(); }

bool Event::is_done() const { return impl_->queue->is_done(impl_->ticket); }

void Event::synchronize() const { impl_->queue->synchronize(impl_->ticket); }

std::chrono::duration<double> Event::since(const Event& start) const {
  start.synchronize();
  synchronize();
  return impl_->since(*start.impl_);
}

Stream::Stream(const Device& device)
    : device_(device), impl_(std::make_shared<runtime::Stream>(Impl::of(device))) {}

Stream::Stream(const Context& context) : Stream(context.device()) {
  Impl::of(context)->add(impl_->queue());
}

Report detail::launch(const Stream& stream, const AnyKernel& kernel, int64_t blocks,
                      std::span<const detail::Argument> arguments, Where where) {
  return Report(api::blaming(
      where, [&] { return Impl::of(stream)->launch(*Impl::of(kernel), blocks, arguments); }));
}

Event Stream::record() const { return Event(std::make_shared<runtime::Event>(impl_->record())); }

void Stream::wait(const Event& event) const { impl_->wait(*event.impl_); }

void Stream::synchronize() const { impl_->synchronize(); }

void detail::attend(const Stream& stream) { Impl::of(stream)->attend(); }

void detail::synchronize(const Stream& stream, const std::function<void()>& pause) {
  Impl::of(stream)->synchronize(pause);
}

std::string detail::take_output(const Stream& stream) {
  std::string output = Impl::of(stream)->queue()->console().take_output();
  if (!output.empty()) Progress::make_room();
  return output;
}

void detail::interrupt_compilations_with(void (*check)()) { set_interrupt_check(check); }

}  // namespace tw
