// Runs cases whose kernels are linked in. It needs only the services, so it can be cross-compiled.

#include <algorithm>
#include <barrier>
#include <thread>

#include "case.h"
#include "cpu/abi.h"

namespace tw::testing {

namespace abi = cpu::abi;

struct LinkedKernel {
  abi::Entry* entry;
  const abi::Needs* needs;
};

/// One for each case. Whoever links the kernels defines it.
extern "C" const LinkedKernel linked_kernels[];

namespace {

abi::Argument pack(const Case& test, const CaseArgument& argument) {
  if (argument.sizes.empty()) return {.data = argument.source};

  abi::Argument packed{.data = reinterpret_cast<uint64_t>(test.buffers[argument.source].data()) +
                               (argument.offset * argument.element_bytes)};
  std::ranges::copy(argument.sizes, packed.sizes);
  std::ranges::copy(argument.strides, packed.strides);
  if (std::ranges::min(argument.sizes) == 0) return packed;

  packed.first_byte = packed.data;
  packed.end_byte = packed.data + argument.element_bytes;
  for (size_t axis = 0; axis < argument.sizes.size(); ++axis) {
    const int64_t reach = (packed.sizes[axis] - 1) * packed.strides[axis] * argument.element_bytes;
    (reach < 0 ? packed.first_byte : packed.end_byte) += reach;
  }
  // Both may be set needlessly, and each picks other code.
  packed.overlaps_itself = test.number % 4 == 1 ? 1 : 0;
  packed.is_streamed = test.number % 4 == 2 ? 1 : 0;
  return packed;
}

void launch(const Case& test) {
  const LinkedKernel& kernel = linked_kernels[test.number];
  std::vector<abi::Argument> arguments;
  arguments.reserve(test.arguments.size());
  for (const CaseArgument& argument : test.arguments) arguments.push_back(pack(test, argument));

  // With a barrier, each block has a thread of its own.
  const int64_t blocks_each = kernel.needs->has_barrier != 0 ? 1 : test.blocks;
  std::vector<abi::Worker> workers(test.blocks / blocks_each);
  std::barrier barrier(std::ssize(workers));
  const auto run = [&](int64_t index) {
    struct alignas(abi::cache_line) Line {
      std::byte bytes[abi::cache_line];
    };
    std::vector<Line> scratch((kernel.needs->scratch_bytes / abi::cache_line) + 1);
    workers[index].barrier = [&] {
      barrier.arrive_and_wait();
      return true;
    };
    kernel.entry(arguments.data(), &workers[index], scratch.front().bytes, index * blocks_each,
                 (index + 1) * blocks_each, test.blocks);
    barrier.arrive_and_drop();
  };

  std::vector<std::thread> threads;
  for (int64_t index = 1; index < std::ssize(workers); ++index) threads.emplace_back(run, index);
  run(0);
  for (std::thread& thread : threads) thread.join();
  for (const abi::Worker& worker : workers) {
    if (worker.failure) throw KernelError(*worker.failure);
  }
}

}  // namespace
}  // namespace tw::testing

int main(int argc, char** argv) { return tw::testing::run_cases(argc, argv, tw::testing::launch); }
