// Runs a kernel's blocks: in ranges on threads or, if it has a barrier, as one fiber each.

#include "cpu/executable.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "support/console.h"
#include "support/fiber.h"
#include "support/float_mode.h"
#include "support/pages.h"
#include "support/text.h"

namespace tw::cpu {
namespace {

using Clock = std::chrono::steady_clock;

Pages allocate_scratch(int64_t bytes) {
  Pages pages = allocate_pages(bytes);
  if (!pages) throw KernelError(cat("out of memory: the kernel's tiles need ", bytes, " bytes"));
  return pages;
}

/// Lends the thread's scratch memory, which stays warm from launch to launch. One launched from a
/// thread-local destructor may find that gone, and then gets its own.
class Scratch {
 public:
  explicit Scratch(int64_t bytes) {
    Pages& pages = is_thread_ending ? own_ : kept.pages;
    if (!pages || std::cmp_less(pages.get_deleter().bytes, bytes)) pages = allocate_scratch(bytes);
    data_ = pages.get();
  }
  std::byte* data() const { return data_; }

 private:
  struct Kept {
    Pages pages;
    ~Kept() { is_thread_ending = true; }
  };
  static thread_local Kept kept;
  static inline thread_local bool is_thread_ending = false;

  Pages own_;
  std::byte* data_;
};

thread_local Scratch::Kept Scratch::kept;

/// Stores that bypass the cache are not ordered with the ones that announce that a block is done.
void finish_streamed_stores() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

/// The error of the lowest failing block, which does not depend on the number of threads.
class FirstFailure {
 public:
  bool is_before(int64_t block) const { return block_ < block; }

  void note(int64_t block, std::exception_ptr error) {
    const std::scoped_lock lock(mutex_);
    if (is_before(block)) return;
    block_ = block;
    error_ = std::move(error);
  }
  void note(const abi::Worker& worker) {
    if (worker.failure) note(worker.failed_block, std::make_exception_ptr(*worker.failure));
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  std::atomic<int64_t> block_ = max_blocks;
  std::exception_ptr error_;
};

}  // namespace

int64_t Executable::block_limit() const {
  if (!has_barrier()) return max_blocks;
  return std::min(max_blocks_with_barrier,
                  max_bytes_with_barrier / std::max<int64_t>(needs_.scratch_bytes, 1));
}

Duration Executable::run(const abi::Argument* arguments, int64_t blocks, Duration alone,
                         std::atomic<int64_t>* blocks_done) const {
  const Clock::time_point start = Clock::now();
  if (has_barrier()) {
    run_with_barriers(arguments, blocks);
    return Clock::now() - start;
  }
  Console& console = Console::current();
  FirstFailure failure;
  const auto run_range = [&](int64_t first, int64_t end) {
    if (failure.is_before(first)) return;
    try {
      const DefaultFloatMode float_mode;
      abi::Worker worker{.console = &console};
      entry_(arguments, &worker, Scratch(needs_.scratch_bytes).data(), first, end, blocks);
      finish_streamed_stores();
      failure.note(worker);
      if (blocks_done != nullptr) *blocks_done += end - first;
    } catch (...) {
      failure.note(first, std::current_exception());
    }
  };

  // The ranges grow, so that the clock is read only a few times.
  int64_t done = 0;
  Duration elapsed{};
  while (done < blocks && elapsed < alone) {
    const int64_t end = std::min((4 * done) + 1, blocks);
    run_range(std::exchange(done, end), end);
    elapsed = Clock::now() - start;
  }
  if (done < blocks) {
    elapsed += parallel_for(
        blocks - done, [&](int64_t first, int64_t end) { run_range(done + first, done + end); });
  }
  console.throw_if_stopped();
  failure.rethrow();
  return elapsed;
}

// Each round takes every block to its next barrier, or to its end.
void Executable::run_with_barriers(const abi::Argument* arguments, int64_t blocks) const {
  const Pages scratch = allocate_scratch(blocks * needs_.scratch_bytes);
  std::vector<abi::Worker> workers(blocks, {.console = &Console::current()});
  std::deque<Fiber> fibers;
  // After an error, the blocks that still wait run on with this set, and return from the kernel.
  bool is_abandoned = false;
  for (int64_t block = 0; block < blocks; ++block) {
    workers[block].barrier = [&, block] {
      fibers[block].pause();
      return !is_abandoned;
    };
    fibers.emplace_back([&, block] {
      const DefaultFloatMode float_mode;
      std::byte* own_scratch = scratch.get() + (block * needs_.scratch_bytes);
      entry_(arguments, &workers[block], own_scratch, block, block + 1, blocks);
    });
  }
  const auto resume = [&](int64_t first, int64_t end) {
    for (int64_t block = first; block < end; ++block) fibers[block].resume();
    finish_streamed_stores();
  };
  while (blocks != 0 && std::ranges::none_of(fibers, &Fiber::is_finished)) {
    parallel_for(blocks, resume);
  }

  const auto waiting = std::ranges::find_if_not(fibers, &Fiber::is_finished) - fibers.begin();
  const auto finished = std::ranges::find_if(fibers, &Fiber::is_finished) - fibers.begin();
  is_abandoned = true;
  resume(0, blocks);
  Console::current().throw_if_stopped();
  for (const abi::Worker& worker : workers) {
    if (worker.failure) throw KernelError(*worker.failure);
  }
  if (waiting != blocks) {
    throw KernelError(cat("barrier: block ", waiting, " waits here for block ", finished,
                          ", which has finished; every block must pass as many barriers"),
                      workers[waiting].last_barrier.location());
  }
}

}  // namespace tw::cpu
