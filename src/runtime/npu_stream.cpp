#include "runtime/npu_stream.h"

#include "chip/rules.h"
#include "runtime/allocation.h"
#include "runtime/arguments.h"
#include "runtime/model_arguments.h"
#include "runtime/npu_code.h"
#include "runtime/view_copy.h"
#include "support/overlaps.h"
#include "support/text.h"

namespace tw::runtime {
namespace {

using detail::RawView;
using Kind = Slot::Kind;
using Tensor = ModelArguments::Tensor;

/// As `aclrtMalloc` aligns, and more.
constexpr int64_t workspace_alignment = 512;

/// Copies on the card of the tensors that are in the host's memory. Those that overlap there do so
/// here too.
class Staging {
 public:
  Staging(const std::shared_ptr<const npu::Card>& card, std::span<const Tensor> tensors);

  /// The tensor, or its copy.
  RawView on_card(const RawView& view) const;

 private:
  struct Range {
    std::byte* begin;
    std::byte* end;
    std::unique_ptr<npu::Memory> memory;
    /// Where `begin` is in it.
    std::byte* copy;
  };

  std::shared_ptr<const npu::Card> card_;
  std::vector<Range> ranges_;
};

bool needs_staging(const RawView& view) {
  return !view.allocation->card() && !bytes_of(view).empty();
}

Staging::Staging(const std::shared_ptr<const npu::Card>& card, std::span<const Tensor> tensors)
    : card_(card) {
  std::vector<std::span<std::byte>> spans;
  for (const Tensor& tensor : tensors) {
    if (needs_staging(tensor.view) && !tensor.is_struct) spans.push_back(bytes_of(tensor.view));
  }
  for (const Overlap& group : find_overlaps(spans)) {
    const std::span<std::byte> bytes = group.bytes;
    // A tensor of bytes may start the range, and one of a wider type must stay aligned.
    const size_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % sizeof(uint64_t);
    auto memory = std::make_unique<npu::Memory>(card, lead + bytes.size());
    std::byte* copy = memory->data() + lead;
    card->write(copy, bytes.data(), bytes.size());
    ranges_.push_back({bytes.data(), bytes.data() + bytes.size(), std::move(memory), copy});
  }
}

RawView Staging::on_card(const RawView& view) const {
  if (!needs_staging(view)) return view;
  const std::byte* first = first_element(view);
  const Range& range = *llvm::find_if(ranges_, [&](const Range& each) { return first < each.end; });
  RawView copy = view;
  copy.allocation = std::make_shared<Allocation>(card_, range.copy + (first - range.begin));
  copy.offset = 0;
  return copy;
}

struct Launch {
  void operator()(npu::Stream& stream);

  std::shared_ptr<const npu::Card> card;
  std::shared_ptr<const NpuKernel> kernel;
  std::shared_ptr<const ModelArguments> bound;
  int64_t started_blocks;
  /// For each slot, unless it takes an argument.
  std::vector<uint64_t> supplied;
  std::shared_ptr<const npu::Memory> workspace;
  /// May be null.
  std::shared_ptr<const NpuStream::Stopwatch> stopwatch;
  /// After a failure it stays, since the kernel may still be running.
  std::shared_ptr<const Staging> staging;
};

void Launch::operator()(npu::Stream& stream) {
  const std::span<const Tensor> tensors = bound->tensors();
  // Copies by the host wait for no kernel, so then the host does.
  const bool has_copies = bound->has_copies() || llvm::any_of(tensors, [](const Tensor& tensor) {
                            return tensor.is_struct || needs_staging(tensor.view);
                          });
  if (has_copies) stream.synchronize();
  bound->copy_in();
  staging = std::make_shared<const Staging>(card, tensors);

  std::vector<uint64_t> words = supplied;
  std::vector<void*> values;
  std::vector<Pages> structs;
  const interpreter::Argument* argument = bound->values().data();
  const Tensor* tensor = tensors.data();
  for (auto [slot, word] : llvm::zip_equal(kernel->slots, words)) {
    values.push_back(&word);
    if (!slot.takes_argument()) continue;
    const auto* number = std::get_if<uint64_t>(argument++);
    const Tensor* given = number == nullptr ? tensor++ : nullptr;
    if (slot.kind != Kind::Argument) continue;
    if (number != nullptr) {
      word = *number;
    } else if (const std::span<std::byte> bytes = bytes_of(given->view); given->is_struct) {
      values.back() = structs.emplace_back(allocate_pages(bytes.size())).get();
      given->view.allocation->read(values.back(), bytes);
    } else if (!bytes.empty()) {
      word = reinterpret_cast<uintptr_t>(first_element(staging->on_card(given->view)));
    }
  }
  if (stopwatch) stream.record(stopwatch->start);
  stream.launch(kernel->name, kernel->launcher, started_blocks, values.data());
  if (stopwatch) stream.record(stopwatch->end);
  if (!has_copies) return;

  stream.synchronize();
  for (const auto& [view, is_written, is_struct] : tensors) {
    if (is_written && needs_staging(view)) copy_view(staging->on_card(view), view);
  }
  staging.reset();
  bound->copy_out();
}

}  // namespace

Queue::Ticket NpuStream::launch(const Program& program, int64_t blocks,
                                std::span<const detail::Argument> arguments) {
  const chip::Chip& chip = device_.chip();
  Launch launch{device_.card()};
  launch.bound = std::make_shared<const ModelArguments>(program, arguments);
  launch.kernel = device_.load(program, launch.bound->may_alias());
  const std::vector<Slot>& slots = launch.kernel->slots;

  // Cores that signal each other must all run at once, or the card hangs.
  const npu::Cores cores = launch.kernel->cores;
  const int at_once = cores == npu::Cores::Vector ? device_.cores() : launch.card->cube_cores(chip);
  const bool takes_turns = std::ranges::count(slots, Kind::Blocks, &Slot::kind) > 0;
  std::string_view reason;
  if (cores == npu::Cores::Mixed && !takes_turns) reason = " for a kernel on cube and vector cores";
  if (launch.kernel->has_barrier) reason = " for a kernel with a barrier";
  const int64_t most = reason.empty() ? chip::max_blocks : at_once;
  if (blocks < 0 || blocks > most) {
    throw UsageError(
        cat(program.name(), ": expected 0 to ", most, " blocks", reason, ", got ", blocks));
  }
  if (blocks == 0) return 0;
  launch.started_blocks = takes_turns ? std::min<int64_t>(blocks, at_once) : blocks;

  const auto bytes_for = [&](const Slot& slot) {
    // A size that would overflow is still too large to allocate.
    return llvm::alignTo(std::min(slot.bytes, chip.memory_bytes + 1) * launch.started_blocks,
                         workspace_alignment);
  };
  size_t total = 0;
  for (const Slot& slot : slots) total += bytes_for(slot);
  launch.workspace = workspace(total);
  auto next = reinterpret_cast<uintptr_t>(total > 0 ? launch.workspace->data() : nullptr);
  for (const Slot& slot : slots) {
    uint64_t& word = launch.supplied.emplace_back();
    if (slot.kind == Kind::Blocks) word = blocks;
    if (slot.kind == Kind::Workspace) word = std::exchange(next, next + bytes_for(slot));
    const bool is_sync =
        slot.kind == Kind::SyncAddress || slot.kind == Kind::SyncAddressForArgument;
    if (is_sync && chip.family() == chip::Family::A2A3) word = launch.card->sync_address();
  }
  launch.stopwatch = stopwatch_;
  return submit(std::move(launch));
}

std::shared_ptr<const npu::Memory> NpuStream::workspace(size_t bytes) {
  if (bytes == 0) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (!workspace_ || workspace_->size() < bytes) {
    workspace_ = std::make_shared<const npu::Memory>(device_.card(), bytes);
  }
  return workspace_;
}

Queue::Ticket NpuStream::submit(Step step) {
  const std::scoped_lock lock(mutex_);
  if (!open_) open_ = std::make_shared<Batch>();
  open_->push_back(std::move(step));
  return queue_.submit([this, batch = open_](const std::exception_ptr& earlier_error) {
    run(batch, earlier_error != nullptr);
  });
}

void NpuStream::end_batch() {
  const std::scoped_lock lock(mutex_);
  open_.reset();
}

void NpuStream::run(const std::shared_ptr<Batch>& batch, bool is_skipped) {
  std::unique_lock lock(mutex_);
  if (open_ == batch) open_.reset();
  const Batch steps = std::exchange(*batch, {});
  lock.unlock();
  if (is_skipped) return;

  std::exception_ptr error;
  try {
    for (const Step& step : steps) {
      // Nothing stops a kernel that the card has been given.
      Console::current().throw_if_stopped();
      step(stream_);
    }
  } catch (...) {
    error = std::current_exception();
  }
  // Earlier steps may still be running. If one of those fails, its error is the first.
  stream_.synchronize();
  if (error) std::rethrow_exception(error);
}

}  // namespace tw::runtime
