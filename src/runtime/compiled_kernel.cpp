#include "runtime/compiled_kernel.h"

#include <llvm/ADT/StringMap.h>
#include <pthread.h>

#include <chrono>
#include <list>
#include <mutex>

#include "support/environment.h"
#include "support/text.h"
#include "toolchain/digest.h"
#include "toolchain/disk_cache.h"

namespace tw::runtime {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Kernels whose programs are gone stay loaded, in case they are recorded again, up to this many.
constexpr size_t remembered_kernels = 1024;

/// The lock is never held while compiling. Two threads may compile one kernel, which is harmless.
class MemoryCache {
 public:
  static MemoryCache& get() {
    static MemoryCache& cache = *new MemoryCache;
    return cache;
  }

  std::shared_ptr<CompiledKernel> find(const Program& program, cpu::Isa isa) {
    const std::scoped_lock lock(mutex_);
    return program.compiled(isa);
  }

  std::shared_ptr<CompiledKernel> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return by_key_.lookup(key);
  }

  void add(const Program& program, cpu::Isa isa, const std::string& key,
           const std::shared_ptr<CompiledKernel>& kernel) {
    const std::scoped_lock lock(mutex_);
    program.compiled(isa) = kernel;
    if (!by_key_.try_emplace(key, kernel).second) return;
    oldest_first_.push_back(key);
    if (oldest_first_.size() > remembered_kernels) {
      by_key_.erase(oldest_first_.front());
      oldest_first_.pop_front();
    }
  }

 private:
  MemoryCache() {
    constexpr auto unlock = [] { get().mutex_.unlock(); };
    pthread_atfork([] { get().mutex_.lock(); }, unlock, unlock);
  }

  std::mutex mutex_;
  llvm::StringMap<std::shared_ptr<CompiledKernel>> by_key_;
  std::list<std::string> oldest_first_;
};

std::shared_ptr<CompiledKernel> load_or_compile(const Program& program, const cpu::Target& target,
                                                const std::string& key) {
  const auto start = Clock::now();
  // Only compiling gives the stages to dump.
  const std::optional<std::string> cached =
      is_dumping() ? std::nullopt : toolchain::read_cache(key);
  const std::string object = cached ? *cached : program.emit_object(target);
  auto kernel = std::make_shared<CompiledKernel>(object);
  if (!cached) toolchain::write_cache(key, object);
  log_line(cat(program.name(), cached ? ": loaded from the disk cache" : ": compiled", " for ",
               target.isa_name(), " in ", Seconds(Clock::now() - start).count() * 1e3, " ms"));
  return kernel;
}

}  // namespace

std::shared_ptr<CompiledKernel> CompiledKernel::of(const Program& program,
                                                   const cpu::Target& target) {
  MemoryCache& cache = MemoryCache::get();
  if (auto kernel = cache.find(program, target.isa)) return kernel;

  const std::string key = toolchain::digest(
      {program.text(), target.triple, target.cpu, target.features, toolchain::build_identity()});
  auto kernel = cache.find(key);
  if (!kernel) kernel = load_or_compile(program, target, key);
  cache.add(program, target.isa, key, kernel);
  return kernel;
}

bool CompiledKernel::ends_within(Duration limit, double size) const {
  return Seconds(seconds_per_size_.load(std::memory_order_relaxed) * size) < limit;
}

void CompiledKernel::run(const cpu::abi::Argument* arguments, int64_t blocks, double size,
                         std::atomic<int64_t>* blocks_done) {
  // A launch whose length depends on its data can belie the guess, and then calls for help.
  const Duration alone = ends_within(quick_launch, size) ? quick_launch : Duration::zero();
  const Seconds work = executable_.run(arguments, blocks, alone, blocks_done);
  seconds_per_size_.store(work.count() / size, std::memory_order_relaxed);
}

}  // namespace tw::runtime
