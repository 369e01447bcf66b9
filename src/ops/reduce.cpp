// Operations that leave one element of each line.

#include <algorithm>
#include <numeric>

#include "ops/lines.h"
#include "support/text.h"

namespace tw::ops {
namespace {

struct Reducer {
  LineTiling tiling;
  Reduction reduction;

  bool operator==(const Reducer&) const = default;
};

void reduce_kernel(const Reducer& reducer, AnyTensor x, AnyTensor out, Scalar<float> divisor) {
  for_each_lines(reducer.tiling, x, identity_of(reducer.reduction), [&](const Lines& lines) {
    out.store({lines.first()}, lines.reduce(reducer.reduction) / divisor);
  });
}

void argmax_kernel(const LineTiling& tiling, AnyTensor x, AnyTensor out) {
  for_each_lines(tiling, x, -inf,
                 [&](const Lines& lines) { out.store({lines.first()}, lines.argmax()); });
}

/// `counts` gets 1 for each target that is not ignored.
void cross_entropy_kernel(const LineTiling& tiling, AnyTensor logits, AnyTensor targets,
                          AnyTensor losses, OptionalTensor counts, Index ignored) {
  for_each_lines(tiling, logits, -inf, [&](const Lines& lines) {
    const Shape shape = lines.shape_of_results();
    // The cast saturates, so a target that is too large stays so.
    const Integers target =
        reshape(targets.read({lines.first()}, {tiling.lines}).as<int32_t>(), shape);
    const Tile<bool> is_ignored = target == ignored;
    check(is_ignored || minimum(relu(target), lines.length() - 1) == target,
          "cross_entropy: a target is no class");

    const Floats picked = lines.pick(target);
    const Floats top = lines.max();
    const Floats total =
        lines.sum([&](const Floats& chunk, const Index&) { return exp(chunk - top); });
    losses.store({lines.first()}, select(is_ignored, 0, top - picked + log(total)));
    if (counts) counts->store({lines.first()}, select(is_ignored, 0.0F, 1.0F));
  });
}

/// `out` has x's shape, with 1 for the last size.
void reduce_last(Call& call, Reduction reduction, Array x, Array out, float divisor) {
  const int64_t length = x.size(-1);
  const int64_t piece_length =
      reduction_piece(call.target(), out.count(), length, x.axis(-1).stride == 1);
  if (piece_length < length) {
    const int64_t pieces = length / piece_length;
    const int64_t rest = length % piece_length;
    Sizes shape = x.shape();
    shape.back() = count_tiles(length, piece_length);
    const Array partial = call.temporary(shape, ElementType::F32);

    Array body = x.slice(-1, 0, piece_length);
    body.axes.insert(body.axes.end() - 1, {pieces, piece_length * x.axis(-1).stride});
    Array results = partial.slice(-1, 0, pieces);
    results.add_axis(-1);
    reduce_last(call, reduction, body, results, 1);
    if (rest != 0) {
      reduce_last(call, reduction, x.slice(-1, length - rest, rest), partial.slice(-1, pieces, 1),
                  1);
    }
    return reduce_last(call, reduction, partial, out, divisor);
  }
  const LinePlan plan(call.target(), LineWork::Reduction, x, nullptr, &out);
  plan.each([&](int64_t blocks) {
    call.launch<reduce_kernel>("reduce", Reducer{plan.tiling(), reduction}, blocks, x, out,
                               divisor);
  });
}

/// Reduces all axes of x beyond those of `out`.
void reduce_rest(Call& call, Reduction reduction, Array x, Array out, float divisor) {
  // Their order is free, so the densest goes last, where neighbours may then join it.
  Array rest = x;
  rest.axes.erase(rest.axes.begin(), rest.axes.begin() + out.rank());
  std::ranges::sort(rest.axes, std::greater(), &Array::Axis::stride);
  merge_axes({&rest}, 0);
  if (rest.rank() == 0) rest.add_axis(0);
  x.axes.resize(out.rank());
  x.axes.insert(x.axes.end(), rest.axes.begin(), rest.axes.end());

  out.add_axis(-1);
  while (x.rank() > out.rank()) {
    Sizes shape = x.shape();
    shape.back() = 1;
    const Array partial = call.temporary(shape, ElementType::F32);
    reduce_last(call, reduction, x, partial, 1);
    x = partial;
    x.drop_axis(-1);
  }
  reduce_last(call, reduction, std::move(x), std::move(out), divisor);
}

/// Provides the result of reducing these axes. It is returned without them, and they become x's
/// last.
Array reduced_output(Call& call, Array& x, Sizes axes, bool keeps_axes, const Output& output,
                     ElementType element) {
  std::ranges::sort(axes, std::greater());
  Sizes shape = x.shape();
  for (const int64_t axis : axes) {
    shape[axis] = 1;
    if (!keeps_axes) shape.erase(shape.begin() + axis);
  }
  Array out = call.output(output, shape, element, InPlace::No);
  for (const int64_t axis : axes) {
    x.move_last(axis);
    if (keeps_axes) out.drop_axis(axis);
  }
  return out;
}

Sizes all_axes(const Array& x) {
  Sizes axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace

Reports reduce(const Stream& stream, Reduction reduction, const Input& input, const Output& output,
               const Shape& given_axes, bool keeps_axes, Where where) {
  constexpr std::string_view names[] = {"sum", "mean", "prod", "max", "min"};
  Call call(names[static_cast<int>(reduction)], stream, where);
  Array x = call.floats("x", input);
  Sizes axes = given_axes.size() == 0 ? all_axes(x) : Sizes();
  for (const int64_t given : given_axes) {
    const int64_t axis = call.axis_of(x, given);
    if (std::ranges::count(axes, axis) != 0) call.fail(cat("axis ", axis, " only once"), {&x});
    axes.push_back(axis);
  }
  int64_t count = 1;
  for (const int64_t axis : axes) count *= x.size(axis);
  if (count == 0 && reduction >= Reduction::Max) call.fail("an element to choose", {&x});

  Array out = reduced_output(call, x, axes, keeps_axes, output, x.element);
  if (out.count() == 0) return {};
  reduce_rest(call, reduction, std::move(x), std::move(out),
              reduction == Reduction::Mean ? static_cast<float>(count) : 1);
  return call.finish();
}

Reports argmax(const Stream& stream, const Input& input, const Output& output,
               std::optional<int64_t> axis, bool keeps_axes, Where where) {
  Call call("argmax", stream, where);
  const Array given = call.floats("x", input);
  const Sizes axes = axis ? Sizes{call.axis_of(given, *axis)} : all_axes(given);
  if ((axis ? given.size(*axis) : given.count()) == 0) call.fail("an element to choose", {&given});
  Array x = given;
  Array out = reduced_output(call, x, axes, keeps_axes, output, ElementType::I64);
  if (out.count() == 0) return {};

  if (!axis) {
    x = given;
    merge_axes({&x}, 0);
    if (x.rank() > 1) {
      const Array dense = call.temporary(x.shape(), x.element);
      copy(call, x, dense);
      x = dense;
    }
    x.axes = {{given.count(), x.rank() == 0 ? 1 : x.axis(-1).stride}};
  }
  call.expect_short_axis(x, -1);
  out.add_axis(-1);
  const LinePlan plan(call.target(), LineWork::Reduction, x, nullptr, &out);
  plan.each(
      [&](int64_t blocks) { call.launch<argmax_kernel>("argmax", plan.tiling(), blocks, x, out); });
  return call.finish();
}

Reports cross_entropy(const Stream& stream, const Input& given_logits, const Input& given_targets,
                      const Output& output, Loss loss, int32_t ignored, Where where) {
  Call call("cross_entropy", stream, where);
  Array logits = call.floats("logits", given_logits);
  Array targets = call.indices("targets", given_targets);
  if (logits.size(call.axis_of(logits, -1)) == 0) call.fail("at least one class", {&logits});
  Sizes shape = logits.shape();
  shape.pop_back();
  if (targets.shape() != shape) call.fail("a target for each row of logits", {&logits, &targets});
  for (int64_t axis = 0; axis < logits.rank(); ++axis) call.expect_short_axis(logits, axis);
  const Array out =
      call.output(output, loss == Loss::Each ? shape : Sizes(), logits.element, InPlace::No);

  // A mean has its terms in the first half of this, and their weights in the second.
  Array terms = out;
  if (loss != Loss::Each) {
    shape.insert(shape.begin(), loss == Loss::Mean ? 2 : 1);
    terms = call.temporary(shape, ElementType::F32);
  }
  Array losses = terms;
  if (loss != Loss::Each) losses.drop_axis(0);
  losses.add_axis(-1);
  targets.add_axis(-1);
  const LinePlan plan(call.target(), LineWork::Loss, logits, nullptr, &losses, &targets);
  plan.each([&](int64_t blocks) {
    std::optional<Array> counts;
    if (loss == Loss::Mean) counts.emplace(losses).offset += terms.axis(0).stride;
    call.launch<cross_entropy_kernel>("cross_entropy", plan.tiling(), blocks, logits, targets,
                                      losses, counts, int64_t{ignored});
  });

  if (loss == Loss::Sum) reduce_rest(call, Reduction::Sum, terms, out, 1);
  if (loss == Loss::Mean) {
    const Array totals = call.temporary({2}, ElementType::F32);
    reduce_rest(call, Reduction::Sum, terms, totals, 1);
    Array mean = out;
    mean.add_axis(0);
    divide(call, totals.slice(0, 0, 1), totals.slice(0, 1, 1), mean);
  }
  return call.finish();
}

}  // namespace tw::ops
