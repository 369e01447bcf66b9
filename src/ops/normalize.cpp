// Softmax and the norms: each finds a figure or two for a line, and then rewrites it.

#include "ops/lines.h"

namespace tw::ops {
namespace {

void softmax_kernel(const LineTiling& tiling, AnyTensor x, AnyTensor out) {
  for_each_lines(tiling, x, -inf, [&](const Lines& lines) {
    const Floats top = lines.max();
    // A line that fits a tile keeps its weights between the two passes.
    std::optional<Floats> kept;
    const auto weights = [&](const Floats& chunk, const Index&) {
      if (!tiling.is_whole) return exp(chunk - top);
      return kept ? *kept : kept.emplace(exp(chunk - top));
    };
    const Floats factor = 1 / lines.sum(weights);
    lines.write(out, [&](const Floats& chunk, const Index& start) {
      return weights(chunk, start) * factor;
    });
  });
}

void log_softmax_kernel(const LineTiling& tiling, AnyTensor x, AnyTensor out) {
  for_each_lines(tiling, x, -inf, [&](const Lines& lines) {
    const Floats top = lines.max();
    const Floats shift =
        log(lines.sum([&](const Floats& chunk, const Index&) { return exp(chunk - top); }));
    lines.write(out, [&](const Floats& chunk, const Index&) { return chunk - top - shift; });
  });
}

template <bool centres>
void norm_kernel(const LineTiling& tiling, AnyTensor x, OptionalTensor weight, OptionalTensor bias,
                 AnyTensor out, Scalar<float> epsilon) {
  const Along weights(tiling, weight);
  const Along biases(tiling, bias);
  for_each_lines(tiling, x, 0, [&](const Lines& lines) {
    const Scalar<float> length = cast<float>(lines.length());
    std::optional<Floats> mean;
    if (centres) mean = lines.reduce(Reduction::Sum) / length;

    const Floats squares = lines.sum([&](const Floats& chunk, const Index& start) {
      const Floats distance = mean ? lines.cut_off(chunk - *mean, start) : chunk;
      return distance * distance;
    });
    const Floats factor = rsqrt((squares / length) + epsilon);
    lines.write(out, [&](const Floats& chunk, const Index& start) {
      Floats result = (mean ? chunk - *mean : chunk) * factor;
      if (weights) result *= weights.at(start);
      if (biases) result += biases.at(start);
      return result;
    });
  });
}

template <auto kernel>
Reports run_softmax(std::string_view name, const Stream& stream, const Input& input,
                    const Output& output, int64_t axis, Where where) {
  Call call(name, stream, where);
  Array x = call.floats("x", input);
  axis = call.axis_of(x, axis);
  Array out = call.output(output, x.shape(), x.element, InPlace::Yes);
  if (out.count() == 0) return {};

  x.move_last(axis);
  out.move_last(axis);
  const LinePlan plan(call.target(), LineWork::Softmax, x, &out);
  plan.each([&](int64_t blocks) { call.launch<kernel>(name, plan.tiling(), blocks, x, out); });
  return call.finish();
}

std::optional<Array> row_for(Call& call, const Array& x, std::string_view name,
                             const std::optional<Input>& given) {
  if (!given) return std::nullopt;
  Array row = call.floats(name, *given);
  // Models in f16 and bf16 often keep these in f32.
  if (row.element != ElementType::F32) call.expect_same_type(x, row);
  if (row.rank() != 1 || row.size(0) != x.size(-1)) {
    call.fail("a vector as long as the last axis", {&x, &row});
  }
  return row;
}

template <bool centres>
Reports run_norm(std::string_view name, const Stream& stream, const Input& input,
                 const std::optional<Input>& given_weight, const std::optional<Input>& given_bias,
                 const Output& output, float epsilon, Where where) {
  Call call(name, stream, where);
  Array x = call.floats("x", input);
  call.axis_of(x, -1);
  const std::optional<Array> weight = row_for(call, x, "weight", given_weight);
  const std::optional<Array> bias = row_for(call, x, "bias", given_bias);
  Array out = call.output(output, x.shape(), x.element, InPlace::Yes);
  if (out.count() == 0) return {};

  const LinePlan plan(call.target(), LineWork::Norm, x, &out);
  plan.each([&](int64_t blocks) {
    call.launch<norm_kernel<centres>>(name, plan.tiling(), blocks, x, weight, bias, out, epsilon);
  });
  return call.finish();
}

}  // namespace

Reports softmax(const Stream& stream, const Input& x, const Output& out, int64_t axis,
                Where where) {
  return run_softmax<softmax_kernel>("softmax", stream, x, out, axis, where);
}

Reports log_softmax(const Stream& stream, const Input& x, const Output& out, int64_t axis,
                    Where where) {
  return run_softmax<log_softmax_kernel>("log_softmax", stream, x, out, axis, where);
}

Reports layer_norm(const Stream& stream, const Input& x, const std::optional<Input>& weight,
                   const std::optional<Input>& bias, const Output& out, float epsilon,
                   Where where) {
  return run_norm<true>("layer_norm", stream, x, weight, bias, out, epsilon, where);
}

Reports rms_norm(const Stream& stream, const Input& x, const std::optional<Input>& weight,
                 const Output& out, float epsilon, Where where) {
  return run_norm<false>("rms_norm", stream, x, weight, std::nullopt, out, epsilon, where);
}

}  // namespace tw::ops
