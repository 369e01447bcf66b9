// Hand-vectorised with Highway, for the widest vectors of the machine that builds it.

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <utility>

#include "peers.h"

namespace bench::highway {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> floats;

void softmax_row(const float* HWY_RESTRICT x, float* HWY_RESTRICT out, size_t columns) {
  const size_t n = hn::Lanes(floats);
  // Four chains hide the latency of max.
  auto a = hn::Load(floats, x);
  auto b = a;
  auto c = a;
  auto d = a;
  for (size_t i = 0; i < columns; i += 4 * n) {
    a = hn::Max(a, hn::Load(floats, x + i));
    b = hn::Max(b, hn::Load(floats, x + i + n));
    c = hn::Max(c, hn::Load(floats, x + i + (2 * n)));
    d = hn::Max(d, hn::Load(floats, x + i + (3 * n)));
  }
  const auto largest = hn::MaxOfLanes(floats, hn::Max(hn::Max(a, b), hn::Max(c, d)));

  auto total = hn::Zero(floats);
#pragma unroll 4
  for (size_t i = 0; i < columns; i += n) {
    const auto e = hn::Exp(floats, hn::Sub(hn::Load(floats, x + i), largest));
    hn::Store(e, floats, out + i);
    total = hn::Add(total, e);
  }
  const auto reciprocal = hn::Div(hn::Set(floats, 1), hn::SumOfLanes(floats, total));
#pragma unroll 4
  for (size_t i = 0; i < columns; i += n) {
    hn::Store(hn::Mul(hn::Load(floats, out + i), reciprocal), floats, out + i);
  }
}

/// Writes past the cache, since the arrays are far larger.
template <class Function>
void stream_each(float* out, size_t count, Function function) {
  for (size_t i = 0; i < count; i += hn::Lanes(floats)) hn::Stream(function(i), floats, out + i);
  hwy::FlushStream();
}

}  // namespace

void softmax(const Work& work) {
  for (size_t start = 0; start < work.count; start += work.columns) {
    softmax_row(work.x + start, work.out + start, work.columns);
  }
}

void add(const Work& work) {
  stream_each(work.out, work.count, [x = work.x, y = work.y](size_t i) {
    return hn::Add(hn::Load(floats, x + i), hn::Load(floats, y + i));
  });
}

void fused(const Work& work) {
  stream_each(work.out, work.count, [x = work.x](size_t i) {
    const auto sum = hn::Add(hn::Load(floats, x + i), hn::Set(floats, bias));
    return hn::Mul(hn::Max(sum, hn::Zero(floats)), hn::Set(floats, scale));
  });
}

void peak(const Work& work) {
  const size_t n = hn::Lanes(floats);
  const auto factor = hn::Load(floats, work.x);
  const auto addend = hn::Load(floats, work.y);
  const auto run = [&](auto... sums) {
    for (size_t done = 0; done < work.count * peak_rounds; done += sizeof...(sums) * n) {
      ((sums = hn::MulAdd(sums, factor, addend)), ...);
    }
    auto total = hn::Zero(floats);
    ((total = hn::Add(total, sums)), ...);
    hn::Store(total, floats, work.out);
  };
  // Twelve chains hide the latency, and fit in the registers of AVX2.
  [&]<size_t... i>(std::index_sequence<i...>) {
    run(hn::Load(floats, work.y + (i * n))...);
  }(std::make_index_sequence<12>());
}

}  // namespace bench::highway
