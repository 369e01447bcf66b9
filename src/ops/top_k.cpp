// Top-k as a tournament: each round sorts windows of a line and keeps the best k of each, until one
// window holds all that is left. The sort is stable, so of equal elements the first wins.

#include <cmath>

#include "ops/call.h"
#include "support/text.h"

namespace tw::ops {
namespace {

struct Round {
  int64_t window;
  bool largest;

  bool operator==(const Round&) const = default;
};

/// Without `places`, each element is at its own.
void keep_best_kernel(const Round& round, AnyTensor x, OptionalTensor places, AnyTensor values,
                      AnyTensor indices, Index kept) {
  const Corner sizes{Index(1), x.size(0), x.size(1)};
  for_each_corner(sizes, 1, round.window, 1, [&](const Corner& at) {
    const Offsets from{at.row, at.column};
    const Floats window =
        x.load(from, {1, round.window}, pad(round.largest ? -inf : std::nanf("")));
    const auto [best, lanes] =
        sort(window, 1, round.largest ? Order::Descending : Order::Ascending);
    const Integers found = places
                               ? reindex(places->read(from, {1, round.window}).as<int32_t>(), lanes)
                               : lanes + at.column;
    const Offsets to{at.row, at.column / round.window * kept};
    values.clip(to, {1, kept}).store(to, best);
    indices.clip(to, {1, kept}).store(to, found);
  });
}

struct Field {
  Array values;
  std::optional<Array> places;

  Field from(int64_t first) const {
    const int64_t count = values.size(-1) - first;
    return {values.slice(-1, first, count), places->slice(-1, first, count)};
  }
};

void keep_best(Call& call, const Round& round, Field from, Field to, int64_t kept) {
  const Parts parts({&to.values, &*to.places, &from.values, from.places ? &*from.places : nullptr},
                    1, 1, !call.target().is_cpu);
  const int64_t windows = from.values.size(0) * count_tiles(from.values.size(1), round.window);
  parts.each([&] {
    call.launch<keep_best_kernel>("top_k", round, call.target().blocks(windows), from.values,
                                  from.places, to.values, *to.places, kept);
  });
}

Field next_round(Call& call, const Round& round, const Field& field, int64_t kept) {
  Sizes shape = field.values.shape();
  shape.back() = (shape.back() / round.window * kept) + std::min(shape.back() % round.window, kept);
  const Field next{call.temporary(shape, ElementType::F32),
                   call.temporary(shape, ElementType::I32)};
  keep_best(call, round, field, next, kept);
  return next;
}

/// For a k that leaves a window too little to drop. Windows that are shifted by half their length
/// in every other round sort a line in as many rounds as it has halves.
Field sort_all(Call& call, const Round& round, const Field& field) {
  const int64_t half = round.window / 2;
  const Field sorted = next_round(call, round, field, round.window);
  for (int64_t turn = 1; turn <= count_tiles(field.values.size(-1), half); ++turn) {
    const Field part = sorted.from(turn % 2 * half);
    keep_best(call, round, part, part, round.window);
  }
  return sorted;
}

}  // namespace

Reports top_k(const Stream& stream, const Input& input, int64_t k, const Output& values,
              const Output& indices, int64_t axis, bool largest, Where where) {
  Call call("top_k", stream, where);
  Array x = call.floats("x", input);
  axis = call.axis_of(x, axis);
  if (k < 0 || k > x.size(axis)) {
    call.fail(cat("k = ", k, " to lie between 0 and the size of axis ", axis), {&x});
  }
  call.expect_short_axis(x, axis);
  Sizes shape = x.shape();
  shape[axis] = k;
  Field out{call.output(values, shape, x.element, InPlace::No, "values"),
            call.output(indices, shape, ElementType::I64, InPlace::No, "indices")};
  if (out.values.count() == 0) return {};

  for (Array* each : {&x, &out.values, &*out.places}) each->move_last(axis);
  const Round round{sort_window(x.size(-1), k), largest};
  Field field{std::move(x), std::nullopt};
  if (2 * k > round.window && field.values.size(-1) > round.window) {
    field = sort_all(call, round, field);
    copy(call, field.values.slice(-1, 0, k), out.values);
    copy(call, field.places->slice(-1, 0, k), *out.places);
    return call.finish();
  }
  while (field.values.size(-1) > round.window) field = next_round(call, round, field, k);
  keep_best(call, round, field, out, k);
  return call.finish();
}

}  // namespace tw::ops
