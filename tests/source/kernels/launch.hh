#define LAUNCH(entry, ...) entry<<<1, 0, stream>>>(__VA_ARGS__)

namespace ops {
template <class T, int step>
__global__ __aicore__ void fill(__gm__ T* out, T first, int count) {
  for (int i = 0; i < count; ++i) out[i] = first + i * step;
}

template <class T>
__global__ __vector__ void add_to(__gm__ T* out, const T&, T value) { *out += value; }
}  // namespace ops

inline void fill_by_two(int* out, int count, void* stream) {
  ops::fill<int, (4 > 2) + 1>
      <<<1, nullptr,
         stream>>>(out, 1, count);
}
