#include "cli/arrays.h"

#include <array>
#include <cmath>
#include <cstring>

#include "support/elements.h"
#include "support/text.h"
#include "tilewright/error.h"
#include "tilewright/float8.h"

namespace tw::cli {
namespace {

/// Unlike `with_element_type`, it tells the 8-bit floats apart.
template <class Visitor>
void with_host_type(ElementType type, Visitor visitor) {
  if (type == ElementType::F8E4M3) return visitor(f8e4m3{});
  if (type == ElementType::F8E5M2) return visitor(f8e5m2{});
  if (type == ElementType::F8E8M0) return visitor(f8e8m0{});
  with_element_type(type, visitor);
}

/// SplitMix64.
uint64_t next_random(uint64_t& state) {
  uint64_t word = state += 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// Each element is `make` of a `Draw` of random bits.
template <class Draw, class Make>
void fill(std::span<std::byte> bytes, uint64_t state, Make make) {
  using Batch = std::array<decltype(make(Draw{})), 8 / sizeof(Draw)>;
  const auto next_batch = [&] {
    const uint64_t word = next_random(state);
    Batch batch;
    for (size_t i = 0; i < batch.size(); ++i) {
      batch[i] = make(static_cast<Draw>(word >> (8 * sizeof(Draw) * i)));
    }
    return batch;
  };
  size_t at = 0;
  for (; at + sizeof(Batch) <= bytes.size(); at += sizeof(Batch)) {
    std::memcpy(&bytes[at], next_batch().data(), sizeof(Batch));
  }
  if (at < bytes.size()) std::memcpy(&bytes[at], next_batch().data(), bytes.size() - at);
}

struct Statistics {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  double sum = 0;
  size_t nans = 0;
};

template <class T>
Statistics measure(std::span<const std::byte> bytes) {
  // Several sums side by side, so that no addition waits for the last.
  constexpr size_t lanes = 8;
  std::array<double, lanes> sums{};
  std::array<double, lanes> lows;
  std::array<double, lanes> highs;
  lows.fill(HUGE_VAL);
  highs.fill(-HUGE_VAL);
  Statistics all;
  const auto add = [&](size_t index, size_t lane) {
    T element;
    std::memcpy(static_cast<void*>(&element), &bytes[index * sizeof(T)], sizeof(T));
    const auto value = static_cast<double>(element);
    all.nans += std::isnan(value) ? 1 : 0;
    sums[lane] += std::isnan(value) ? 0 : value;
    lows[lane] = std::min(lows[lane], value);
    highs[lane] = std::max(highs[lane], value);
  };
  const size_t count = bytes.size() / sizeof(T);
  size_t index = 0;
  for (; index + lanes <= count; index += lanes) {
    for (size_t lane = 0; lane < lanes; ++lane) add(index + lane, lane);
  }
  for (; index < count; ++index) add(index, 0);
  for (size_t lane = 0; lane < lanes; ++lane) {
    all.sum += sums[lane];
    all.least = std::min(all.least, lows[lane]);
    all.most = std::max(all.most, highs[lane]);
  }
  return all;
}

}  // namespace

HostArray::HostArray(Array array) : array_(std::move(array)) {}

HostArray::HostArray(ElementType type, std::vector<int64_t> shape, size_t bytes)
    : array_{type, std::move(shape)}, pages_(allocate_pages_apart(bytes)), page_bytes_(bytes) {
  if (!pages_) throw UsageError("the array is too large for this machine's memory");
}

std::span<std::byte> HostArray::bytes() {
  return pages_ ? std::span(pages_.get(), page_bytes_)
                : std::as_writable_bytes(std::span(array_.bytes));
}

void HostArray::randomize(uint64_t seed) {
  const uint64_t state = next_random(seed);
  with_host_type(type(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const unsigned bound = type() == ElementType::Mask ? 2 : 100;
      fill<uint16_t>(bytes(), state,
                     [=](unsigned draw) { return static_cast<T>((draw * bound) >> 16); });
    } else if constexpr (std::is_same_v<T, float>) {
      fill<uint32_t>(bytes(), state,
                     [](uint32_t draw) { return (static_cast<float>(draw >> 8) * 0x1p-23F) - 1; });
    } else if constexpr (std::is_same_v<T, double>) {
      fill<uint64_t>(bytes(), state,
                     [](uint64_t draw) { return (static_cast<double>(draw >> 11) * 0x1p-52) - 1; });
    } else if constexpr (std::is_same_v<T, f8e8m0>) {
      fill<uint16_t>(bytes(), state, [](unsigned draw) {
        return static_cast<uint8_t>(T(0.25F).bits + ((draw * 5) >> 16));
      });
    } else {
      // Looking a value up is several times quicker than rounding it.
      std::vector<T> values(1 << 16);
      for (int i = 0; i < std::ssize(values); ++i)
        values[i] = static_cast<T>((static_cast<float>(i) * 0x1p-15F) - 1);
      fill<uint16_t>(bytes(), state,
                     [table = values.data()](uint16_t draw) { return table[draw]; });
    }
  });
}

std::string HostArray::summary() {
  Statistics all;
  with_host_type(type(), [&]<class T>(T) { all = measure<T>(bytes()); });
  const size_t numbers = (bytes().size() / size_of(type())) - all.nans;
  std::string text = cat(shape_text(shape()), "x", to_string(type()));
  if (numbers != 0) {
    text += cat(", min ", all.least, ", mean ", all.sum / static_cast<double>(numbers), ", max ",
                all.most);
  }
  return all.nans == 0 ? text : cat(text, ", ", all.nans, " NaN");
}

void HostArray::save(const std::string& path) {
  if (pages_) {
    array_.bytes.assign(reinterpret_cast<const char*>(pages_.get()), page_bytes_);
    pages_.reset();
  }
  write_npy(path, array_);
}

}  // namespace tw::cli
