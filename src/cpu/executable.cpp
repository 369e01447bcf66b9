// Runs a kernel's blocks: in ranges on threads or, if it has a barrier, as one fiber each.

#include "cpu/executable.h"

#include <atomic>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <mutex>
#include <vector>

#include "cpu/pages.h"
#include "cpu/thread_pool.h"
#include "support/text.h"

namespace tw::cpu {
namespace {

/// Generated code keeps its tiles in scratch memory, so this is mostly for the services.
constexpr size_t fiber_stack_bytes = size_t{256} << 10;

Pages allocate_scratch(int64_t bytes) {
  Pages pages = allocate_pages(bytes);
  if (!pages) throw KernelError(cat("out of memory: the kernel's tiles need ", bytes, " bytes"));
  return pages;
}

/// Lends the thread's scratch memory, which stays warm from launch to launch. One launched from a
/// static destructor finds that gone, and gets its own.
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

struct Fiber {
  abi::Worker worker;
  /// Empty once the block has finished.
  boost::context::fiber block;
  boost::context::fiber scheduler;
};

}  // namespace

void Executable::run(const abi::Argument* arguments, int64_t blocks, Threads threads) const {
  if (has_barrier()) {
    run_with_barriers(arguments, blocks);
    return;
  }
  FirstFailure failure;
  const auto run_range = [&](int64_t first, int64_t end) {
    if (failure.is_before(first)) return;
    try {
      abi::Worker worker;
      entry_(arguments, &worker, Scratch(needs_.scratch_bytes).data(), first, end, blocks);
      finish_streamed_stores();
      failure.note(worker);
    } catch (...) {
      failure.note(first, std::current_exception());
    }
  };
  if (threads == Threads::All) {
    parallel_for(blocks, run_range);
  } else {
    run_range(0, blocks);
  }
  failure.rethrow();
}

// Each round takes every block to its next barrier, or to its end.
void Executable::run_with_barriers(const abi::Argument* arguments, int64_t blocks) const {
  const Pages scratch = allocate_scratch(blocks * needs_.scratch_bytes);
  std::vector<Fiber> fibers(blocks);
  // A fiber cannot be unwound, as generated code has no unwind tables. So after an error they all
  // run on with this set, and the barrier tells the kernel to return.
  bool is_abandoned = false;
  for (int64_t index = 0; index < blocks; ++index) {
    Fiber& fiber = fibers[index];
    fiber.worker.barrier = [&] {
      finish_streamed_stores();
      fiber.scheduler = std::move(fiber.scheduler).resume();
      return !is_abandoned;
    };
    fiber.block = {std::allocator_arg, boost::context::protected_fixedsize_stack(fiber_stack_bytes),
                   [&, index](boost::context::fiber&& scheduler) {
                     fiber.scheduler = std::move(scheduler);
                     entry_(arguments, &fiber.worker,
                            scratch.get() + (index * needs_.scratch_bytes), index, index + 1,
                            blocks);
                     finish_streamed_stores();
                     return std::move(fiber.scheduler);
                   }};
  }
  const auto resume = [&](int64_t first, int64_t end) {
    for (int64_t index = first; index < end; ++index) {
      boost::context::fiber& block = fibers[index].block;
      if (block) block = std::move(block).resume();
    }
  };
  const auto is_waiting = [](const Fiber& fiber) { return static_cast<bool>(fiber.block); };

  while (blocks != 0 && std::ranges::all_of(fibers, is_waiting)) parallel_for(blocks, resume);

  const auto waiting = std::ranges::find_if(fibers, is_waiting) - fibers.begin();
  const auto finished = std::ranges::find_if_not(fibers, is_waiting) - fibers.begin();
  is_abandoned = true;
  resume(0, blocks);
  for (const Fiber& fiber : fibers) {
    if (fiber.worker.failure) throw KernelError(*fiber.worker.failure);
  }
  if (waiting != blocks) {
    throw KernelError(cat("barrier: block ", waiting, " waits here for block ", finished,
                          ", which has finished; every block must pass as many barriers"),
                      fibers[waiting].worker.last_barrier.location());
  }
}

}  // namespace tw::cpu
