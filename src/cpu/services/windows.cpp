// Moves tiles that generated code cannot address directly: those that cross a tensor's edge, are
// strided, may be overwritten before their last use, or are combined atomically.

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <thread>

#include "cpu/abi.h"
#include "support/elements.h"

namespace tw::cpu::abi {
namespace {

/// A line of the window that lies inside the tensor. Everything counts elements.
struct Run {
  int64_t in_tile;
  int64_t in_tensor;
  int64_t length;
  int64_t stride;
};

/// Visits the runs in the tile's row-major order.
template <class Visitor>
void for_each_run(const Argument& tensor, const Window& window, Visitor visit) {
  int64_t counts[max_rank];
  int64_t pitches[max_rank];
  Run run{};
  int64_t pitch = 1;
  for (int64_t axis = window.rank - 1; axis >= 0; --axis) {
    const int64_t offset = window.offsets[axis];
    const int64_t extent = window.extents[axis];
    // Tested first, so that no offset can overflow what follows.
    if (offset >= tensor.sizes[axis] || offset <= -extent) return;
    const int64_t start = std::max<int64_t>(offset, 0);
    counts[axis] = std::min(extent - (start - offset), tensor.sizes[axis] - start);
    if (counts[axis] <= 0) return;
    pitches[axis] = pitch;
    run.in_tile += (start - offset) * pitch;
    run.in_tensor += start * tensor.strides[axis];
    pitch *= extent;
  }

  int64_t inner = window.rank - 1;
  while (inner > 0 && window.extents[inner] == 1) --inner;
  run.length = counts[inner];
  run.stride = tensor.strides[inner];

  int64_t index[max_rank] = {};
  while (true) {
    visit(run);
    int64_t axis = inner - 1;
    for (; axis >= 0 && ++index[axis] == counts[axis]; --axis) {
      index[axis] = 0;
      run.in_tile -= (counts[axis] - 1) * pitches[axis];
      run.in_tensor -= (counts[axis] - 1) * tensor.strides[axis];
    }
    if (axis < 0) return;
    run.in_tile += pitches[axis];
    run.in_tensor += tensor.strides[axis];
  }
}

template <class T>
T* elements_of(const Argument& tensor) {
  return std::bit_cast<T*>(tensor.data);
}

template <class T>
void copy(T* to, int64_t to_stride, const T* from, int64_t from_stride, int64_t count) {
  if (to_stride == 1 && from_stride == 1) {
    std::memcpy(to, from, count * sizeof(T));
    return;
  }
  for (int64_t i = 0; i < count; ++i) to[i * to_stride] = from[i * from_stride];
}

/// Copies a cache line at a time, which a loop over a type with a constructor does not become.
template <class T>
void fill(T* first, T* end, T value) {
  std::array<T, cache_line / sizeof(T)> line;
  line.fill(value);
  for (; end - first >= std::ssize(line); first += line.size())
    std::memcpy(first, line.data(), sizeof line);
  std::fill(first, end, value);
}

/// Writes the whole cache lines past the caches.
void stream(std::byte* to, const std::byte* from, int64_t bytes) {
  using Vector = char __attribute__((vector_size(16)));
  const auto head = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(to) % cache_line);
  const int64_t tail = bytes - ((bytes - head) % cache_line);
  // A store that has to wait for its line holds up all later stores.
  __builtin_prefetch(to);
  __builtin_prefetch(to + tail);
  for (int64_t at = head; at < tail; at += sizeof(Vector)) {
    Vector vector;
    std::memcpy(&vector, from + at, sizeof vector);
    __builtin_nontemporal_store(vector, reinterpret_cast<Vector*>(to + at));
  }
  std::memcpy(to, from, head);
  std::memcpy(to + tail, from + tail, bytes - tail);
}

/// Atomics lock the page that they update, since one locked instruction for each element costs ten
/// times a plain vector loop.
class PageLock {
 public:
  static constexpr uintptr_t page_bytes = 4096;

  explicit PageLock(const void* address)
      : flag_(flags()[reinterpret_cast<uintptr_t>(address) / page_bytes % flag_count].is_held) {
    while (flag_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  PageLock(const PageLock&) = delete;
  PageLock& operator=(const PageLock&) = delete;
  ~PageLock() { flag_.store(false, std::memory_order_release); }

 private:
  static constexpr size_t flag_count = 251;
  struct alignas(cache_line) Flag {
    std::atomic<bool> is_held;
  };

  static std::array<Flag, flag_count>& flags() {
    static std::array<Flag, flag_count> all;
    // A thread that held one does not exist in the child.
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
      for (Flag& flag : all) flag.is_held = false;
    });
    return all;
  }

  std::atomic<bool>& flag_;
};

template <Combine combine, class T>
T combined(T old, T update) {
  const Computed<T> a = old;
  const Computed<T> b = update;
  if constexpr (combine != Combine::Add) {
    // NOLINTNEXTLINE(misc-redundant-expression): true for NaN.
    return (combine == Combine::Max ? a >= b : a <= b) || a != a ? old : update;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    return static_cast<T>(a + b);
  }
}

template <Combine combine, class T>
void update_run(T* to, int64_t stride, const T* from, int64_t count) {
  if (stride != 1) {
    for (int64_t i = 0; i < count; ++i) update_run<combine>(to + (i * stride), 1, from + i, 1);
    return;
  }
  while (count > 0) {
    const uintptr_t used = reinterpret_cast<uintptr_t>(to) % PageLock::page_bytes;
    const int64_t part = std::min<int64_t>(count, (PageLock::page_bytes - used) / sizeof(T));
    const PageLock lock(to);
    for (int64_t i = 0; i < part; ++i) to[i] = combined<combine>(to[i], from[i]);
    to += part;
    from += part;
    count -= part;
  }
}

}  // namespace

void tilewright_read(const Argument* tensor, const Window* window, std::byte* tile, uint64_t pad,
                     int64_t skipped) {
  with_element_type(window->type(), [&]<class T>(T filler) {
    std::memcpy(static_cast<void*>(&filler), &pad, sizeof(T));
    T* const lanes = reinterpret_cast<T*>(tile);
    int64_t filled = 0;
    for_each_run(*tensor, *window, [&](const Run& run) {
      fill(lanes + filled, lanes + run.in_tile, filler);
      copy(lanes + run.in_tile + skipped, 1, elements_of<T>(*tensor) + run.in_tensor + skipped,
           run.stride, run.length - skipped);
      filled = run.in_tile + run.length;
    });
    fill(lanes + filled, lanes + window->count(0, window->rank), filler);
  });
}

void tilewright_write(const Argument* tensor, const Window* window, const std::byte* tile,
                      int64_t skipped) {
  with_element_type(window->type(), [&]<class T>(T) {
    for_each_run(*tensor, *window, [&](const Run& run) {
      T* to = elements_of<T>(*tensor) + run.in_tensor + skipped;
      const T* from = reinterpret_cast<const T*>(tile) + run.in_tile + skipped;
      const int64_t bytes = (run.length - skipped) * int64_t{sizeof(T)};
      if (tensor->is_streamed != 0 && run.stride == 1 && bytes >= min_streamed_run_bytes) {
        stream(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from), bytes);
      } else {
        copy(to, run.stride, from, 1, run.length - skipped);
      }
    });
  });
}

void tilewright_atomic(const Argument* tensor, const Window* window, const std::byte* tile,
                       int64_t combine) {
  with_element_type(window->type(), [&]<class T>(T) {
    auto* update = update_run<Combine::Add, T>;
    if (static_cast<Combine>(combine) == Combine::Max) update = update_run<Combine::Max, T>;
    if (static_cast<Combine>(combine) == Combine::Min) update = update_run<Combine::Min, T>;
    for_each_run(*tensor, *window, [&](const Run& run) {
      update(elements_of<T>(*tensor) + run.in_tensor, run.stride,
             reinterpret_cast<const T*>(tile) + run.in_tile, run.length);
    });
  });
}

void tilewright_prefetch(const Argument* tensor, const Window* window) {
  const int64_t size = size_of(window->type());
  for_each_run(*tensor, *window, [&](const Run& run) {
    const std::byte* start = elements_of<std::byte>(*tensor) + (run.in_tensor * size);
    const int64_t step = run.stride == 1 ? cache_line / size : 1;
    for (int64_t i = 0; i < run.length; i += step) {
      __builtin_prefetch(start + (i * run.stride * size), /*rw=*/0, /*locality=*/2);
    }
  });
}

}  // namespace tw::cpu::abi
