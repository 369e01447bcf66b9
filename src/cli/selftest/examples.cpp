#include <cstring>
#include <map>

#include "cli/inputs.h"
#include "cli/selftest/cases.h"
#include "tilewright/tilewright.h"

namespace tw::cli {
namespace {

using Texts = std::vector<std::string>;

/// By file name. `make docs` refreshes the tile IR from the examples' own kernels.
std::string_view text_of(const std::string& file) {
  static const std::map<std::string, std::string_view> texts{
#include "example_texts.inc"
  };
  return texts.at(file);
}

/// The arguments are as for `tilewright run`.
Case make_case(std::string name, std::function<AnyKernel()> load, int64_t blocks,
               const Texts& texts) {
  return {
      std::move(name), std::move(load), blocks, [texts](const AnyKernel& kernel) {
        std::vector<Case::Value> values;
        for (const std::string& text : texts) {
          Input input = read_argument(text, kernel, values.size());
          if (auto* array = std::get_if<HostArray>(&input)) {
            const std::span<const std::byte> bytes = array->bytes();
            values.emplace_back(Array{array->type(),
                                      array->shape(),
                                      {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
          } else {
            values.emplace_back(std::get<detail::Literal>(input));
          }
        }
        return values;
      }};
}

Case example(const std::string& file, int64_t blocks, const Texts& arguments) {
  const std::string name = file.ends_with(".mlir") ? file.substr(0, file.rfind('.')) : file;
  return make_case(name, [file] { return load_text(file, text_of(file)); }, blocks, arguments);
}

template <class Function>
Case feature(const std::string& name, Function function, int64_t blocks, const Texts& arguments) {
  return make_case(name, [=] { return AnyKernel(Kernel{name, function}); }, blocks, arguments);
}

/// Its length is an element of a tensor.
Case softmax_buffer(int32_t length) {
  const std::string shape = ":" + std::to_string(length) + ":f32";
  Case made = example("softmax_buffer.mlir", 1, {"rand" + shape, "zeros" + shape, "zeros:1:i32"});
  made.arguments = [length, others = made.arguments](const AnyKernel& kernel) {
    std::vector<Case::Value> values = others(kernel);
    std::memcpy(std::get<Array>(values.back()).bytes.data(), &length, sizeof length);
    return values;
  };
  return made;
}

/// Needs a workspace and signals, and has more blocks than a chip has cube cores.
void mixed_cores(Tensor<const f16> a, Tensor<const f16> b, Tensor<float> c) {
  const Index row = block_idx() * 32;
  store(c, {row, 0}, abs(matmul(load(a, {row, 0}, {32, 64}), load(b, {0, 0}, {64, 64}))));
}

void across_blocks(Tensor<const float> in, Tensor<float> middle, Tensor<float> out) {
  const Index mine = block_idx();
  store(middle, {mine, 0}, load(in, {mine, 0}, {1, 256}) * 2);
  barrier();
  store(out, {mine, 0}, load(middle, {block_num() - 1 - mine, 0}, {1, 256}));
}

void atomic_sum(Tensor<const float> in, Tensor<float> sum) {
  atomic_add(sum, {0, 0}, load(in, {block_idx(), 0}, {1, 256}));
}

}  // namespace

std::vector<Case> example_cases() {
  return {
      example("hello.mlir", 4, {"zeros:4:f32"}),
      example("vector_add.mlir", 16, {"rand:8191:f32", "rand:8191:f32", "zeros:8191:f32"}),
      example("fused_add_relu_mul.mlir", 40,
              {"rand:4000037:f32", "zeros:4000037:f32", "0.5", "1.5"}),
      example("softmax_tile.mlir", 8, {"rand:8x1024:f32", "zeros:8x1024:f32"}),
      example("softmax_double_buffer.mlir", 1, {"rand:2x1024:f32", "zeros:2x1024:f32"}),
      softmax_buffer(4096),
      example("matmul.mlir", 4,
              {"rand:300x700:f16", "rand:700x500:f16", "rand:500:f32", "zeros:300x500:f32"}),
      example("add_relu_mul.pto", 1, {"rand:1000000:f32", "zeros:1000000:f32", "1000000"}),
      example("softmax.pto", 8, {"rand:500x1000:f32", "zeros:500x1000:f32", "500", "1000"}),
      example("matmul.pto", 4,
              {"rand:512x512:f16", "rand:512x512:f16", "zeros:512x512:f32", "512", "512", "512"}),
      feature("mixed_cores", mixed_cores, 40,
              {"rand:1280x64:f16", "rand:64x64:f16", "zeros:1280x64:f32"}),
      feature("across_blocks", across_blocks, 4,
              {"rand:4x256:f32", "zeros:4x256:f32", "zeros:4x256:f32"}),
      feature("atomic_sum", atomic_sum, 8, {"rand:8x256:f32", "zeros:1x256:f32"}),
  };
}

}  // namespace tw::cli
