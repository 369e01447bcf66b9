#include "ops/tiling.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "support/rounding.h"

namespace tw::ops {
namespace {

/// 16 KiB of f32, so that an Ascend core holds two of each input and result, and their temporaries.
constexpr int64_t ascend_lanes = 4096;
constexpr int64_t cpu_lanes = 2048;

int64_t power_above(int64_t n) { return std::bit_ceil<uint64_t>(std::max<int64_t>(n, 1)); }
int64_t power_below(int64_t n) { return std::bit_floor<uint64_t>(std::max<int64_t>(n, 1)); }

int64_t lanes_of(const Target& target) { return target.is_cpu ? cpu_lanes : ascend_lanes; }
/// A chip's transfers and instructions each cost a fixed time too. Narrow elements take less time
/// in memory, so it takes twice as many to hide that.
int64_t lanes_of(const Target& target, ElementType element) {
  return lanes_of(target) * (!target.is_cpu && size_of(element) < 4 ? 2 : 1);
}
int buffers_of(const Target& target) { return target.is_cpu ? 1 : 2; }

/// An extent of at least `size`. A CPU computes the lanes that are left over, so it gets eight
/// extents in each octave. A chip mostly skips them, and gets two.
int64_t bucket(const Target& target, int64_t size) {
  const int64_t power = power_above(size);
  if (!target.is_cpu) return round_up(std::max<int64_t>(size, 1), std::max<int64_t>(power / 4, 32));
  return power <= 32 ? power : round_up(size, std::max<int64_t>(power / 16, 32));
}

/// The extent that covers `size` in equal tiles of `most` or less.
int64_t equal_share(int64_t size, int64_t most) {
  return std::max<int64_t>(count_tiles(size, std::max<int64_t>(count_tiles(size, most), 1)), 1);
}

/// The same, rounded up to one of a few values.
int64_t fit(const Target& target, int64_t size, int64_t most) {
  return bucket(target, equal_share(size, most));
}

/// How many of these rows go in a tile of so many lanes.
int64_t stack(const Target& target, int64_t rows, int64_t width, int64_t lanes) {
  // A chip pads each row to 32 bytes, and has a scratch row of 256 bytes for its reductions.
  const int64_t most = power_below(lanes / std::max<int64_t>(width, target.is_cpu ? 8 : 64));
  return rows < most && target.is_cpu ? 1 : rows == 1 ? 1 : most;
}

/// The threads share a few large tiles, and each packs its own operands. Tall tiles are cheapest,
/// as long as all threads have as many and none has to be narrow for that.
GridTiling cpu_result_tiling(const Target& target, const MatmulSizes& sizes) {
  // Packing a row of the left operand takes as long as multiplying it by so many columns, and so
  // on.
  constexpr double columns_per_packing = 14, rows_per_packing = 24;
  constexpr int64_t widest = 256;
  GridTiling best{};
  double shortest = std::numeric_limits<double>::infinity();
  for (int64_t tallest = 1024; tallest >= 64; tallest /= 2) {
    const int64_t rows = fit(target, sizes.m, tallest);
    const int64_t strips = std::max<int64_t>(sizes.batch * count_tiles(sizes.m, rows), 1);
    const int64_t rounds = count_tiles(strips * count_tiles(sizes.n, widest), target.cores);
    const int64_t across = std::max<int64_t>(rounds * target.cores / strips, 1);
    const int64_t columns = std::min(round_up(count_tiles(sizes.n, across), 16), widest);
    const double time = static_cast<double>(rounds) *
                        (static_cast<double>(std::min(rows, sizes.m)) + rows_per_packing) *
                        (static_cast<double>(columns) + columns_per_packing);
    if (time < shortest) best = {rows, columns, 1};
    shortest = std::min(shortest, time);
  }
  return best;
}

}  // namespace

int64_t Target::blocks(int64_t tiles) const {
  return std::min<int64_t>(tiles, is_cpu ? std::numeric_limits<int32_t>::max() : cores);
}

int64_t Target::cube_blocks(int64_t tiles) const {
  return is_cpu ? blocks(tiles) : std::min<int64_t>(tiles, std::max(cores / 2, 1));
}

GridTiling elementwise_tiling(const Target& target, ElementType element, int64_t rows,
                              int64_t columns, int operands) {
  const bool is_roomy = !target.is_cpu && operands == 1 && size_of(element) == 4;
  const int64_t lanes = is_roomy ? 3 * ascend_lanes / 2 : lanes_of(target, element);
  // A chip takes as long to start a core as for a tile, so it gains nothing from many small ones.
  const bool is_short = columns < (target.is_cpu ? 8 * lanes : lanes / 4);
  if (rows == 1) return {1, is_short ? lanes / 8 : lanes, buffers_of(target)};
  const int64_t width = fit(target, columns, lanes);
  return {stack(target, rows, width, lanes), width, buffers_of(target)};
}

GridTiling rotary_tiling(const Target& target, ElementType element, int64_t rows, int64_t pairs,
                         bool transposes) {
  const int64_t lanes = lanes_of(target, transposes ? ElementType::F32 : element) / 2;
  // A chip transposes 16 rows at a time.
  const int64_t width = fit(target, pairs, transposes ? lanes / 16 : lanes);
  return {stack(target, std::max<int64_t>(rows, 2), width, lanes), width, buffers_of(target)};
}

GridTiling transpose_tiling(const Target& target, ElementType element, int64_t rows,
                            int64_t columns) {
  const int64_t least = target.is_cpu ? 4 : 16;
  // A chip moves rows of 256 bytes well.
  const int64_t side = !target.is_cpu && size_of(element) < 4 ? 128 : 64;
  const int64_t shorter = std::clamp<int64_t>(power_above(std::min(rows, columns)), least, side);
  const int64_t longer =
      std::clamp(power_above(std::max(rows, columns)), shorter, side * side / shorter);
  return {rows < columns ? shorter : longer, rows < columns ? longer : shorter, buffers_of(target)};
}

GridTiling embedding_tiling(const Target& target, ElementType element, int64_t ids, int64_t width) {
  // A chip moves nothing while it reads the ids of a tile.
  const int64_t lanes = (target.is_cpu ? 2 : 4) * lanes_of(target, element);
  const int64_t columns = fit(target, width, lanes);
  return {std::min<int64_t>(stack(target, ids, columns, lanes), 64), columns, buffers_of(target)};
}

LineTiling line_tiling(const Target& target, LineWork work, ElementType element, int axis,
                       int64_t lines, int64_t length) {
  const bool is_read_once = work == LineWork::Reduction;
  // With no tile to store, a chip has room for larger ones.
  const bool is_roomy = !target.is_cpu && (is_read_once || work == LineWork::Loss);
  const int64_t lanes =
      is_roomy ? 2 * ascend_lanes : lanes_of(target, axis == 0 ? ElementType::F32 : element);
  LineTiling tiling{.axis = axis, .buffers = buffers_of(target)};
  // Each chunk rounds the sum so far, and equal terms all round it the same way.
  const auto group_of = [&](int64_t width) { return length > 1024 * width ? 1024 * width : 0; };
  if (axis == 0) {
    // Tiles are wide, so that memory is read in long runs, but each core should get one.
    const int64_t widest = !target.is_cpu ? 128 : is_read_once ? 1024 : 256;
    const int64_t share = std::clamp<int64_t>(count_tiles(lines, target.cores), 64, widest);
    tiling.lines = fit(target, lines, share);
    // A chip reduces columns in a step for each row, and each step waits for the last.
    tiling.reduces_once = !target.is_cpu;
    const int64_t tallest = power_below(lanes / tiling.lines);
    tiling.width = target.is_cpu ? 8 : std::min(length <= 64 ? int64_t{32} : 128, tallest);
    tiling.group = group_of(tiling.width);
    return tiling;
  }

  // What a CPU keeps of a line should stay in its second-level cache.
  const int64_t longest = target.is_cpu ? 32768 : ascend_lanes;
  tiling.is_whole = length <= longest;
  tiling.is_exact = tiling.is_whole && work == LineWork::Norm;
  tiling.width = tiling.is_exact ? length : tiling.is_whole ? bucket(target, length) : lanes;
  tiling.lines = stack(target, lines, tiling.width, lanes);
  tiling.group = group_of(tiling.width);
  return tiling;
}

int64_t reduction_piece(const Target& target, int64_t lines, int64_t length, bool is_dense) {
  constexpr int64_t piece = 16384;
  // A tile holds little of a line that is not dense, so its sum would take too many roundings.
  return length >= 4 * piece && (lines < target.cores || !is_dense) ? piece : length;
}

int64_t sort_window(int64_t length, int64_t k) {
  // An Ascend core's sorting instructions reach 2048.
  return std::clamp<int64_t>(power_above(std::min(length, std::max<int64_t>(16 * k, 256))), 32,
                             2048);
}

MatmulTiling matmul_tiling(const Target& target, ElementType element, const MatmulSizes& sizes,
                           bool turns_b) {
  const auto [batch, m, n, k] = sizes;
  MatmulTiling tiling;
  int64_t narrowest = 64;
  if (target.is_cpu && m <= 4) {
    // The right operand is read once, where it lies, so its tile follows memory as far as it can.
    tiling = turns_b ? MatmulTiling{{m, fit(target, n, 32), 1}, fit(target, k, 4096)}
                     : MatmulTiling{{m, fit(target, n, 4096 / m), 1}, fit(target, k, 32)};
  } else if (target.is_cpu) {
    return {cpu_result_tiling(target, sizes), round_up(equal_share(k, 256), 16)};
  } else {
    // The largest fill L0C, and in two buffers three quarters of L1.
    const auto extent = [](int64_t size, int64_t most) {
      return std::clamp<int64_t>(power_above(size), 32, most);
    };
    tiling = {{extent(m, 128), extent(n, 256), 2}, extent(k, size_of(element) == 4 ? 128 : 256)};
    narrowest = 128;
  }
  // Narrower tiles, until each core has one.
  GridTiling& result = tiling.result;
  const int64_t cores = target.cube_blocks(target.cores);
  while (result.tiles(batch, m, n) < cores && result.columns > narrowest) {
    result.columns = bucket(target, result.columns / 2);
  }
  return tiling;
}

AttentionTiling attention_tiling(const Target& target, ElementType element,
                                 const AttentionSizes& sizes, bool has_mask, bool is_causal) {
  const auto [heads, queries, width] = sizes;
  if (target.is_cpu) {
    // Each tile of queries packs all keys and values again, but a tall one wastes more of its
    // last rows, and of what lies above a causal diagonal.
    const bool is_tall = !is_causal && width <= 128 && count_tiles(queries, 128) % 2 == 0 &&
                         heads * count_tiles(queries, 256) >= int64_t{4} * target.cores;
    return {std::clamp<int64_t>(power_above(queries), 8, is_tall ? 256 : 128), 128, 1,
            ElementType::F32, element == ElementType::F32};
  }
  // The results of a tile of queries share UB with its scores, and keys and values share L1.
  const int64_t result_lanes = has_mask || size_of(element) == 4 ? 8192 : 16384;
  const int64_t rows = std::clamp<int64_t>(power_below(result_lanes / width), 16, 128);
  const int64_t keys = std::clamp<int64_t>(power_below(65536 / size_of(element) / width), 16, 128);
  const int buffers = width * size_of(element) > 4096 ? 1 : 2;
  return {std::min<int64_t>(queries <= 32 ? 32 : 128, rows), keys, buffers, element};
}

AttentionTiling decoding_tiling(const Target& target, int64_t width) {
  const int64_t keys = std::clamp<int64_t>(power_below(lanes_of(target) / width), 1, 64);
  return {1, keys, buffers_of(target), ElementType::F32};
}

}  // namespace tw::ops
