// Every choice of a tile shape, a buffer depth or a block count that the library makes.
//
// Each distinct tiling is compiled once, so sizes that tend to vary are rounded to a few values.
#pragma once

#include <cstdint>

#include "tilewright/element_type.h"

namespace tw::ops {

constexpr int64_t count_tiles(int64_t size, int64_t extent) { return (size + extent - 1) / extent; }

/// The cpu device, or an Ascend chip.
struct Target {
  bool is_cpu;
  /// Threads, or vector cores.
  int cores;

  int64_t blocks(int64_t tiles) const;
  /// For a kernel with a matmul.
  int64_t cube_blocks(int64_t tiles) const;
};

struct GridTiling {
  int64_t rows;
  int64_t columns;
  int buffers;

  int64_t tiles(int64_t batch, int64_t all_rows, int64_t all_columns) const {
    return batch * count_tiles(all_rows, rows) * count_tiles(all_columns, columns);
  }
  bool operator==(const GridTiling&) const = default;
};

GridTiling elementwise_tiling(const Target& target, ElementType element, int64_t rows,
                              int64_t columns, int operands);
/// Its columns are pairs.
GridTiling rotary_tiling(const Target& target, ElementType element, int64_t rows, int64_t pairs,
                         bool transposes);
GridTiling transpose_tiling(const Target& target, ElementType element, int64_t rows,
                            int64_t columns);
GridTiling embedding_tiling(const Target& target, ElementType element, int64_t ids, int64_t width);

/// For a kernel that works along the lines of a matrix: its rows, or its columns.
struct LineTiling {
  /// The axis that runs along a line.
  int axis;
  int64_t lines;
  /// The lanes of each line in a tile.
  int64_t width;
  /// Whether a tile holds all of its lines, and whether it then has no lane to spare.
  bool is_whole;
  bool is_exact;
  /// Whether chunks are joined lane by lane, and reduced only at the end.
  bool reduces_once;
  int buffers;
  /// If not 0, a sum starts afresh after this many elements, and those partial sums are added.
  int64_t group;

  bool operator==(const LineTiling&) const = default;
};

enum class LineWork : uint8_t {
  /// Reads each line several times. Its length may differ from call to call.
  Softmax,
  /// The same, but its length is a constant of some model.
  Norm,
  /// Reads each line twice, and writes none.
  Loss,
  /// Reads each line once.
  Reduction,
};

LineTiling line_tiling(const Target& target, LineWork work, ElementType element, int axis,
                       int64_t lines, int64_t length);

/// The length of the pieces into which a reduction cuts its lines, to reduce their results again.
int64_t reduction_piece(const Target& target, int64_t lines, int64_t length, bool is_dense);

/// How many elements top-k sorts at once. It is at least 2k, or the length, if that can be.
int64_t sort_window(int64_t length, int64_t k);

struct MatmulTiling {
  GridTiling result;
  int64_t depth;

  bool operator==(const MatmulTiling&) const = default;
};

struct MatmulSizes {
  int64_t batch, m, n, k;
};

/// `turns_b` says that the right operand is dense along k.
MatmulTiling matmul_tiling(const Target& target, ElementType element, const MatmulSizes& sizes,
                           bool turns_b);

/// It does not depend on the number of keys, so a growing cache needs no new kernel.
struct AttentionTiling {
  int64_t queries;
  int64_t keys;
  int buffers;
  /// The type in which the weights are multiplied by the values.
  ElementType weights;
  /// Whether the queries are scaled once, in place of all the scores.
  bool scales_queries = false;

  bool operator==(const AttentionTiling&) const = default;
};

struct AttentionSizes {
  /// Of all batches.
  int64_t heads;
  int64_t queries;
  /// The larger of those of a key and a value.
  int64_t width;
};

AttentionTiling attention_tiling(const Target& target, ElementType element,
                                 const AttentionSizes& sizes, bool has_mask, bool is_causal);
/// For a single query, which needs no matmul.
AttentionTiling decoding_tiling(const Target& target, int64_t width);

}  // namespace tw::ops
