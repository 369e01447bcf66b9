// A kernel for each row of the instruction table, written from its form.

#include "chip/instructions.h"

#include "cli/selftest/pto_writer.h"
#include "support/environment.h"
#include "support/text.h"

namespace tw::cli {
namespace {

using chip::Form;
using chip::Opcode;
using Fill = PtoWriter::Fill;
using Tile = PtoWriter::Tile;
using Value = PtoWriter::Value;
using enum ElementType;

constexpr int rows = 16;
constexpr int cols = 128;

/// Moves 8 rows into another order. The model runs these instructions only from C++.
constexpr std::string_view table_head = R"(#include "pto/pto-inst.hpp"
using namespace pto;
using Table = GlobalTensor<float, pto::Shape<1, 1, 1, 8, 64>, pto::Stride<512, 512, 512, 64, 1>>;
using List = GlobalTensor<int32_t, pto::Shape<1, 1, 1, 1, 8>, pto::Stride<8, 8, 8, 8, 1>>;
extern "C" __global__ AICORE void move_rows(__gm__ float* x, __gm__ int32_t* i, __gm__ float* y) {
#if defined(__DAV_VEC__)
  Table from(x);
  Table to(y);
  List list(i);
  Tile<TileType::Vec, float, 8, 64> rows;
  Tile<TileType::Vec, int32_t, 1, 8> order;
  TASSIGN(rows, 0);
  TASSIGN(order, 2048);
  TLOAD(order, list);
  pipe_barrier(PIPE_ALL);
)";

class Sample : PtoWriter {
 public:
  Sample(const chip::Instruction& instruction, const chip::Chip& chip);

  using PtoWriter::arguments;
  AnyKernel load_kernel() const;

 private:
  Fill numbers(ElementType element);
  Tile input(int height = rows, int width = cols) { return input_of(type_, height, width); }
  Tile input_of(ElementType element, int height, int width) {
    return load(tile(element, height, width), numbers(element));
  }
  Tile output(int height = rows, int width = cols) { return tile(type_, height, width); }
  Tile indices(ElementType element, int height, int width, const Fill& fill) {
    return load(tile(element, height, width), fill);
  }
  Tile bits() {
    return indices(U8, rows, cols / 8, [](int i) { return i * 37 % 256; });
  }
  Value number() { return scalar(type_, is_integer(type_) ? 3 : 1.25); }

  /// Runs the instruction under test, and stores its result.
  void run(const std::vector<Value>& inputs, const Tile& result, std::string_view inside = "",
           std::string_view after = "");
  bool write_lanewise();
  bool write_across_lanes();
  bool write_rearrangement();
  void write_element_access();
  void write_table_access();
  void write_sort();
  void write_product();

  const chip::Instruction& row_;
  const chip::Chip& chip_;
  ElementType type_ = F32;
  int fills_ = 0;
  /// If there is any, it stands for the .pto text.
  std::string cpp_;
};

Sample::Sample(const chip::Instruction& instruction, const chip::Chip& chip)
    : row_(instruction), chip_(chip) {
  const chip::TypeSet types = row_.types(chip.family());
  const std::array preferred{F32, F16, I32, I16, U16};
  const auto* found =
      std::ranges::find_if(preferred, [&](ElementType type) { return types.contains(type); });
  if (found == preferred.end()) throw CompileError(cat(chip.name, " lacks it"));
  type_ = *found;
  if (write_lanewise() || write_across_lanes() || write_rearrangement()) return;
  throw CompileError("the model lacks it");
}

AnyKernel Sample::load_kernel() const {
  const std::string name(row_.spelling);
  if (cpp_.empty()) return load_text(name + ".pto", text("test_" + name));
  if (environment_variable("TILEWRIGHT_CODEGEN") == "ascendc") {
    throw CompileError("it has no form in Ascend C");
  }
  try {
    return load_text(name + ".cpp", cpp_);
  } catch (const UsageError& no_compiler) {
    throw CompileError(no_compiler.message());
  }
}

/// Each call gives others. They stay where every instruction is defined, and a product is finite.
Fill Sample::numbers(ElementType element) {
  const bool has_signs = std::ranges::count(std::array{Opcode::TAbs, Opcode::TRelu, Opcode::TLRelu,
                                                       Opcode::TPRelu, Opcode::TAddRelu},
                                            row_.opcode) > 0;
  return [element, has_signs, salt = ++fills_](int i) {
    const int draw = ((i * (131 + (2 * salt))) + (salt * 977)) % 1021;
    const double size = is_integer(element) ? 1 + (draw % 7) : 0.5 + (draw / 1024.0);
    return has_signs && draw % 3 == 0 ? -size : size;
  };
}

void Sample::run(const std::vector<Value>& inputs, const Tile& result, std::string_view inside,
                 std::string_view after) {
  instruction(row_.spelling, inputs, {result}, inside, after);
  store(result);
}

bool Sample::write_lanewise() {
  switch (row_.form) {
    case Form::Load: store(load(output(), numbers(type_), row_.spelling)); break;
    case Form::Store: store(input()); break;
    case Form::Copy:
    case Form::Unary: run({input()}, output()); break;
    case Form::Binary:
    case Form::Partial: run({input(), input()}, output()); break;
    case Form::WithScalar: run({input(), number()}, output()); break;
    case Form::Ternary: run({input(), input(), input()}, output()); break;
    case Form::ScalarBetween: run({input(), number(), input()}, output()); break;
    case Form::Accumulate: run({input(), number()}, input()); break;
    case Form::Convert: run({input()}, tile(F16, rows, cols)); break;
    case Form::Fill: run({number()}, output(row_.opcode == Opcode::TCi ? 1 : rows)); break;
    case Form::Compare:
      run({input(), row_.opcode == Opcode::TCmp ? input() : number()},
          tile(U8, rows, cols / 8, "", cols), " {cmpMode = #pto<cmp lt>}");
      break;
    case Form::Select: run({bits(), input(), input()}, output()); break;
    case Form::SelectScalar: run({bits(), input(), output(1), number()}, output()); break;
    case Form::PartialArg: {
      const Tile values = output();
      const Tile places = tile(I32, rows, cols);
      instruction(row_.spelling,
                  {input(), input(), input_of(I32, rows, cols), input_of(I32, rows, cols)},
                  {values, places});
      store(values);
      store(places);
      break;
    }
    case Form::Print: {
      const Tile shown = input(1, 8);
      instruction(row_.spelling, {shown}, {});
      store(shown);
      break;
    }
    case Form::GetElement:
    case Form::SetElement: write_element_access(); break;
    default: return false;
  }
  return true;
}

bool Sample::write_across_lanes() {
  switch (row_.form) {
    case Form::RowExpand: run({input(rows, 1)}, output()); break;
    case Form::ColExpand: run({input(1)}, output()); break;
    case Form::WithRowValues: run({input(), input(rows, 1)}, output()); break;
    case Form::WithColValues: run({input(), input(1)}, output()); break;
    case Form::RowReduce: run({input()}, output(rows, 1)); break;
    case Form::ColReduce: run({input()}, output(1)); break;
    case Form::RowArgReduce: run({input()}, tile(U32, rows, 1)); break;
    case Form::ColArgReduce: run({input()}, tile(U32, 1, cols)); break;
    case Form::Quantize:
      run({input(), indices(F32, rows, 1, [](int i) { return 8 + i; })}, tile(I8, rows, cols), "",
          " {quant_type = #pto<quant_type INT8_SYM>}");
      break;
    case Form::Dequantize:
      run({input(), input_of(F32, rows, 1), input_of(F32, rows, 1)}, tile(F32, rows, cols));
      break;
    case Form::Sort:
    case Form::Merge: write_sort(); break;
    case Form::Matmul:
    case Form::MatmulAcc:
    case Form::MatmulBias: write_product(); break;
    default: return false;
  }
  return true;
}

bool Sample::write_rearrangement() {
  const auto shuffled = [](int i) { return i * 77 % (rows * cols); };
  const auto counts = [&] { return indices(I32, rows, 8, [](int) { return cols / 2 * 4; }); };
  switch (row_.form) {
    case Form::FillPad: run({input(rows, cols - 3)}, tile(type_, rows, cols, ", pad=1")); break;
    case Form::Transpose: run({input()}, output(cols, rows)); break;
    case Form::Extract: run({input(), index(4), index(32)}, output(8, 64)); break;
    case Form::Insert: run({input(8, 64), index(4), index(32)}, input()); break;
    case Form::Concat: run({input(rows, 64), input(rows, cols - 64)}, output()); break;
    case Form::ConcatCounted: run({input(), input(), counts(), counts()}, output()); break;
    case Form::Triangle: run({scalar(I32, 2)}, output(), " {upperOrLower = 0 : i32}"); break;
    case Form::Gather:
      run({input(), indices(I32, rows, cols, shuffled), tile(I32, rows, cols)}, output());
      break;
    case Form::Scatter: run({input(), indices(I32, rows, cols, shuffled)}, output()); break;
    case Form::GatherGlobal:
    case Form::ScatterGlobal: write_table_access(); break;
    case Form::GatherBlocks:
      run({input(), indices(U32, 2, 8, [](int i) { return i * 11 * chip::block_bytes; })},
          output(2, 64));
      break;
    default: return false;
  }
  return true;
}

/// Moves one element, in global memory or within a tile.
void Sample::write_element_access() {
  const std::string type = pto_name(type_);
  if (row_.opcode == Opcode::LoadScalar || row_.opcode == Opcode::StoreScalar) {
    const Value from = pointer(type_, cols, numbers(type_));
    const Value to = pointer(type_, cols, numbers(type_));
    const Value lane = define(cat("pto.load_scalar ", from.name, "[", index(5).name, "]"),
                              from.type + " -> " + type);
    add(cat("pto.store_scalar ", lane.name, ", ", to.name, "[", index(9).name, "] : ", to.type,
            ", ", type));
    return;
  }
  const Tile both = input();
  const Value lane = define(
      cat("pto.tgetval ins(", both.name, ", ", index(5).name, " : ", both.type, ", index) outs"),
      type);
  instruction("tsetval", {index(9), lane}, {both});
  store(both);
}

void Sample::write_table_access() {
  pointer(F32, 8 * 64, numbers(F32));
  pointer(I32, 8, [](int i) { return i * 3 % 8; });
  pointer(F32, 8 * 64, numbers(F32));
  const bool gathers = row_.form == Form::GatherGlobal;
  cpp_ = cat(table_head, gathers ? "  MGATHER(rows, from, order);\n" : "  TLOAD(rows, from);\n",
             "  pipe_barrier(PIPE_ALL);\n",
             gathers ? "  TSTORE(to, rows);\n" : "  MSCATTER(to, rows, order);\n",
             "  pipe_barrier(PIPE_ALL);\n#endif\n}\n");
}

/// A record is a value and its index. The index is so small a float that it would compare as equal
/// to any other, so the records are stored as integers.
void Sample::write_sort() {
  Tile records = output(1, 2 * cols);
  instruction("tsort32", {input(1), indices(U32, 1, cols, [](int i) { return i; })}, {records});
  if (row_.form == Form::Merge) {
    const Tile groups = std::exchange(records, output(1, 2 * cols));
    instruction(row_.spelling, {groups, scalar(I32, 64)}, {records});
  }
  Tile words = records;
  words.element = I32;
  words.type.replace(words.type.find("xf32"), 4, "xi32");
  words.name = define("pto.bitcast " + records.name, records.type + " -> " + words.type).name;
  store(words);
}

void Sample::write_product() {
  constexpr std::string_view nz = ", blayout=col_major, slayout=row_major";
  const bool is_vector = row_.spelling.starts_with("tgemv");
  const int m = is_vector ? 1 : 32;
  constexpr int k = 256;
  constexpr int n = 64;
  const auto operand = [&](std::string_view memory, ElementType element, int height, int width,
                           std::string_view layout) {
    const Tile in_l1 = tile_in("mat", element, height, width, height == 1 ? "" : nz);
    Tile moved = tile_in(memory, element, height, width, layout);
    instruction("tmov", {load(in_l1, numbers(element))}, {moved});
    return moved;
  };
  const bool is_a5 = chip_.family() == chip::Family::A5;
  const Tile a = operand("left", F16, m, k, is_a5 ? nz : ", blayout=row_major, slayout=row_major");
  const Tile b = operand("right", F16, k, n, ", blayout=row_major, slayout=col_major");
  const Tile sums = tile_in("acc", F32, m, n, cat(nz, ", fractal=1024"));
  if (row_.form == Form::Matmul) {
    run({a, b}, sums);
  } else if (row_.form == Form::MatmulBias) {
    run({a, b, operand("bias", F32, 1, n, "")}, sums);
  } else {
    instruction(is_vector ? "tgemv" : "tmatmul", {a, b}, {sums});
    run({sums, a, b}, sums);
  }
}

}  // namespace

std::vector<Case> instruction_cases(const chip::Chip& chip) {
  std::vector<Case> cases;
  for (const chip::Instruction& row : chip::instructions()) {
    Case& added = cases.emplace_back(Case{std::string(row.spelling)});
    added.load = [&row, &chip] { return Sample(row, chip).load_kernel(); };
    added.arguments = [&row, &chip](const AnyKernel&) { return Sample(row, chip).arguments(); };
    // The manual says that the chip only approximates these.
    if (row.opcode == Opcode::TRsqrt || row.opcode == Opcode::TRecip) added.tolerance = 0x1p-8;
  }
  return cases;
}

}  // namespace tw::cli
