// Flash attention: a tile of queries meets the keys a tile at a time, and keeps only the largest
// score so far, the sum of the weights and the weighted sum of the values.

#include <algorithm>
#include <cmath>

#include "ops/call.h"

namespace tw::ops {
namespace {

/// How a tensor of rank 4 holds its heads.
struct Heads {
  int64_t width;
  /// Side by side in each row, as a projection leaves them. The axis of heads then has size 1.
  bool are_packed;

  Offsets at(const Index& batch, const Index& head, const Index& row) const {
    return are_packed ? Offsets{batch, 0, row, head * width} : Offsets{batch, head, row, 0};
  }
  bool operator==(const Heads&) const = default;
};

struct Attention {
  AttentionTiling tiling;
  Heads q, k, v, out;
  /// The queries that a tile of the mask covers: all, or one that stands for all.
  int64_t mask_rows;

  bool operator==(const Attention&) const = default;
};

/// The largest score, the sum of the weights, and the weighted sum of the values.
using Sums = std::tuple<Floats, Floats, Floats>;

/// The largest score starts finite, so that keys that are all masked get weights of 0 and not NaN.
Sums no_keys(int64_t queries, int64_t width) {
  return {full<float>({queries, 1}, std::numeric_limits<float>::lowest()),
          zeros<float>({queries, 1}), zeros<float>({queries, width})};
}

/// Takes in the scores of more keys, which lie along the axis.
template <class AddValues>
Sums add_keys(const Sums& sums, const Floats& scores, int axis, const AddValues& add_values) {
  const auto& [top, total, result] = sums;
  const Floats new_top = maximum(top, tw::max(scores, axis));
  const Floats weights = exp(scores - new_top);
  const Floats fade = exp(top - new_top);
  const Floats new_total = (total * fade) + sum(weights, axis);
  return {new_top, new_total, add_values(weights, result * fade)};
}

/// The best key has a weight of 1, so the total is less only if there is none.
Floats result_of(const Sums& sums) { return std::get<2>(sums) / maximum(std::get<1>(sums), 1); }

Floats apply_mask(const Floats& scores, const AnyTensor& mask, const Offsets& at, int64_t rows) {
  const AnyTile tile = mask.read(at, {rows, scores.size(1)});
  if (mask.element() != ElementType::Mask) return scores + tile.as<float>();
  return select(tile.as<bool>(), scores, -inf);
}

/// Query i sees the keys up to `position + i`.
void attention_kernel(const Attention& layout, AnyTensor q, AnyTensor k, AnyTensor v,
                      OptionalTensor mask, AnyTensor out, Index given_heads, Index group,
                      Index position, Scalar<float> scale) {
  const int64_t rows = layout.tiling.queries;
  const int64_t keys = layout.tiling.keys;
  const Floats query_lanes = iota<float>({rows, 1}, 0);
  const Floats key_lanes = iota<float>({1, keys});
  const Index down = ceil_div(q.size(2), rows);
  // With a bound on it, the compiler sees that no head starts before its row.
  const Index heads = minimum(maximum(given_heads, 1), int64_t{1} << 48);
  for_each_tile(q.size(0) * heads * down, 1, [&](Index tile) {
    const Index batch = tile / down / heads;
    const Index head = tile / down % heads;
    const Index row = tile % down * rows;
    AnyTile queries = q.read(layout.q.at(batch, head, row), {rows, layout.q.width});
    if (layout.tiling.scales_queries) queries = queries.as<float>() * scale;
    const Index seen_by_first = position + row + 1;

    const auto trip = [&](Index key, Floats top, Floats total, Floats result) {
      const AnyTile key_tile =
          k.read(layout.k.at(batch, head / group, key), {keys, layout.k.width});
      const Floats products = queries.times(key_tile.transposed(), zeros<float>({rows, keys}));
      const auto scaled = [&] {
        Floats plain = layout.tiling.scales_queries ? products : products * scale;
        if (!mask) return plain;
        const Offsets at{mask->repeating(0, batch), mask->repeating(1, head),
                         layout.mask_rows == 1 ? Index(0) : row, key};
        return apply_mask(plain, *mask, at, layout.mask_rows);
      };
      const Floats scores = branch(key + keys <= minimum(seen_by_first, k.size(2)), scaled, [&] {
        const Floats seen =
            minimum(query_lanes + cast<float>(seen_by_first - key), cast<float>(k.size(2) - key));
        return select(key_lanes - seen < 0, scaled(), -inf);
      });
      return add_keys({top, total, result}, scores, 1,
                      [&](const Floats& weights, const Floats& old) {
                        const AnyTile values =
                            v.read(layout.v.at(batch, head / group, key), {keys, layout.v.width});
                        return AnyTile(weights).to(layout.tiling.weights).times(values, old);
                      });
    };
    const Index end = minimum(seen_by_first + (rows - 1), k.size(2));
    const Sums sums =
        loop({0, end, keys, buffers(layout.tiling.buffers)}, no_keys(rows, layout.v.width), trip);
    out.store(layout.out.at(batch, head, row), result_of(sums));
  });
}

/// One query that sees all keys. Each key and value is used once, so memory is the limit.
void decoding_kernel(const Attention& layout, AnyTensor q, AnyTensor k, AnyTensor v, AnyTensor out,
                     Index heads, Index group, Scalar<float> scale) {
  const int64_t keys = layout.tiling.keys;
  const Floats key_lanes = iota<float>({keys, 1}, 0);
  for_each_tile(q.size(0) * heads, 1, [&](Index tile) {
    const Index batch = tile / heads;
    const Index head = tile % heads;
    const Floats query = q.load(layout.q.at(batch, head, Index(0)), {1, layout.q.width});

    const auto trip = [&](Index key, Floats top, Floats total, Floats result) {
      const Floats key_tile = k.load(layout.k.at(batch, head / group, key), {keys, layout.k.width});
      const Floats scores =
          select(key_lanes < cast<float>(k.size(2) - key), sum(key_tile * query, 1) * scale, -inf);
      return add_keys({top, total, result}, scores, 0,
                      [&](const Floats& weights, const Floats& old) {
                        const Floats values =
                            v.load(layout.v.at(batch, head / group, key), {keys, layout.v.width});
                        return old + sum(values * weights, 0);
                      });
    };
    const Sums sums = loop({0, k.size(2), keys, buffers(layout.tiling.buffers)},
                           no_keys(1, layout.v.width), trip);
    out.store(layout.out.at(batch, head, Index(0)), result_of(sums));
  });
}

/// A chip cannot step through heads that lie inside the rows, so those become columns.
Heads place_heads(const Target& target, Array& x) {
  const int64_t width = x.size(3);
  const bool are_packed = !target.is_cpu && x.size(1) > 1 && width > 0 &&
                          x.axis(1).stride == width && x.axis(3).stride == 1;
  if (are_packed) x.axis(3).size *= std::exchange(x.axis(1).size, 1);
  return {std::max<int64_t>(width, 1), are_packed};
}

void check_shapes(const Call& call, const Array& q, const Array& k, const Array& v) {
  call.expect_same_type(q, k);
  call.expect_same_type(q, v);
  if (q.rank() < 2 || k.rank() != q.rank()) {
    call.fail("the same axes in both: [..., heads, length, width]", {&q, &k});
  }
  if (q.size(-1) != k.size(-1)) call.fail("queries and keys of one width", {&q, &k});
  const auto agree = [](const Array& a, const Array& b, int64_t axes) {
    return std::ranges::equal(a.axes | std::views::take(axes), b.axes | std::views::take(axes), {},
                              &Array::Axis::size, &Array::Axis::size);
  };
  if (v.rank() != k.rank() || !agree(k, v, k.rank() - 1))
    call.fail("a value for each key", {&k, &v});
  if (q.rank() == 2) return;
  if (!agree(q, k, q.rank() - 3)) call.fail("the same batch axes", {&q, &k});
  if (q.size(-3) != 0 && (k.size(-3) == 0 || q.size(-3) % k.size(-3) != 0)) {
    call.fail("a whole number of query heads for each head of keys", {&q, &k});
  }
}

Array mask_for(Call& call, const Array& q, const Array& k, const Input& given) {
  Array mask = call.input("mask", given);
  if (mask.element != ElementType::Mask && mask.element != ElementType::F32 &&
      mask.element != q.element) {
    call.fail("a mask of bools, of f32 or of the queries' type", {&q, &mask});
  }
  Sizes scores = q.shape();
  scores.back() = k.size(-2);
  if (!mask.broadcast_to(scores)) {
    call.fail("a mask that broadcasts to [..., heads, queries, keys]", {&q, &k, &mask});
  }
  return mask;
}

}  // namespace

Reports attention(const Stream& stream, const Input& queries, const Input& keys,
                  const Input& values, const Output& output, const AttentionOptions& options,
                  Where where) {
  Call call("attention", stream, where);
  const Target& target = call.target();
  Array q = call.floats("q", queries);
  Array k = call.floats("k", keys);
  Array v = call.floats("v", values);
  check_shapes(call, q, k, v);
  if (options.first_position && !options.causal) {
    throw UsageError("attention: first_position means nothing unless it is causal; set that too",
                     Location::from(where));
  }
  std::optional<Array> mask;
  if (options.mask) mask = mask_for(call, q, k, *options.mask);
  Sizes shape = q.shape();
  shape.back() = v.size(-1);
  Array out = call.output(output, shape, q.element, InPlace::No);
  if (out.count() == 0) return {};

  const std::initializer_list<Array*> all = {&q, &k, &v, &out, mask ? &*mask : nullptr};
  for (Array* each : all) {
    if (each != nullptr && each->rank() == 2) each->add_axis(0);
  }
  const Parts parts(all, 3, 1, /*needs_order=*/false);
  const int64_t heads = q.size(1);
  const int64_t group = heads / k.size(1);
  const int64_t length = q.size(2);
  const int64_t position =
      !options.causal
          ? k.size(2)
          : std::clamp(options.first_position.value_or(k.size(2) - length), -length, k.size(2));
  const bool is_decoding = length == 1 && !mask;
  if (is_decoding) k.axis(2).size = v.axis(2).size = std::min(position + 1, k.size(2));
  if (mask) mask->drop_repeats(3);

  Attention layout{{},
                   place_heads(target, q),
                   place_heads(target, k),
                   place_heads(target, v),
                   place_heads(target, out),
                   1};
  const float scale = options.scale.value_or(static_cast<float>(1 / std::sqrt(layout.q.width)));
  const int64_t width = std::max(layout.k.width, layout.v.width);
  layout.tiling = is_decoding
                      ? decoding_tiling(target, width)
                      : attention_tiling(target, q.element, {q.size(0) * heads, length, width},
                                         mask.has_value(), options.causal);
  if (mask && mask->size(2) > 1) layout.mask_rows = layout.tiling.queries;
  const int64_t tiles = q.size(0) * heads * count_tiles(length, layout.tiling.queries);
  parts.each([&] {
    if (is_decoding) {
      call.launch<decoding_kernel>("attention_of_one", layout, target.blocks(tiles), q, k, v, out,
                                   heads, group, scale);
    } else {
      call.launch<attention_kernel>("attention", layout, target.cube_blocks(tiles), q, k, v, mask,
                                    out, heads, group, position, scale);
    }
  });
  return call.finish();
}

}  // namespace tw::ops
