#include "cli/selftest/pto_writer.h"

#include "support/literal.h"
#include "support/text.h"

namespace tw::cli {
namespace {

using Value = PtoWriter::Value;
using Tile = PtoWriter::Tile;

std::string operands_text(const std::vector<Value>& operands, std::string_view inside) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const auto& [name, type] : operands) {
    names.push_back(name);
    types.push_back(type);
  }
  return cat("(", list_text(names, ", "), inside, " : ", list_text(types, ", "), ")");
}

uint64_t bits_of(double value, ElementType element) {
  return literal_bits(is_integer(element) ? detail::Literal::of(static_cast<int64_t>(value))
                                          : detail::Literal::of(value),
                      element)
      .value();
}

bool is_column(const Tile& tile) { return tile.pitch == 1; }

}  // namespace

std::string pto_name(ElementType element) {
  std::string name(to_string(element));
  return name.starts_with('u') ? name.insert(1, "i") : name;
}

Tile PtoWriter::tile(ElementType element, int rows, int cols, std::string_view more, int room) {
  const int block = chip::block_bytes / size_of(element);
  const int pitch = cols == 1 ? 1 : (std::max(cols, room) + block - 1) / block * block;
  const std::string type =
      cat("!pto.tile_buf<vec, ", rows, "x", pitch, "x", pto_name(element), ", valid=", rows, "x",
          cols, cols == 1 ? ", blayout=col_major" : "", more, ">");
  return {define("pto.alloc_tile", type), element, rows, cols, pitch};
}

Tile PtoWriter::tile_in(std::string_view memory, ElementType element, int rows, int cols,
                        std::string_view layout) {
  // But for the rows of a vector, which fill no fractal.
  const int height = memory == "acc" ? std::max(rows, 16) : rows;
  const std::string type = cat("!pto.tile_buf<", memory, ", ", height, "x", cols, "x",
                               pto_name(element), ", valid=", rows, "x", cols, layout, ">");
  return {define("pto.alloc_tile", type), element, rows, cols, cols};
}

Value PtoWriter::scalar(ElementType element, double value) {
  std::string type(to_string(element));
  if (!is_integer(element)) return define(cat("arith.constant ", std::to_string(value)), type);
  type.front() = 'i';
  return define(cat("arith.constant ", static_cast<int>(value)), type);
}

Value PtoWriter::index(int value) { return define(cat("arith.constant ", value), "index"); }

Value PtoWriter::pointer(ElementType element, int count, const Fill& fill) {
  Array array{element, {count}};
  for (int i = 0; i < count; ++i) {
    const uint64_t bits = bits_of(fill(i), element);
    array.bytes.append(reinterpret_cast<const char*>(&bits), size_of(element));
  }
  Value value{cat("%p", arguments_.size()), cat("!pto.ptr<", pto_name(element), ">")};
  arguments_.emplace_back(std::move(array));
  parameters_.push_back(value.name + ": " + value.type);
  return value;
}

Value PtoWriter::window(const Tile& tile, const Fill& fill) {
  const Value memory = pointer(tile.element, tile.rows * tile.cols, fill);
  const std::string zero = index(0).name;
  const std::string one = index(1).name;
  const std::string rows = index(tile.rows).name;
  const std::string cols = index(tile.cols).name;
  const Value view = define(
      cat("pto.make_tensor_view ", memory.name, ", shape = [", rows, ", ", cols, "], strides = [",
          is_column(tile) ? cat(one, ", ", rows, "] {layout = #pto.layout<dn>}")
                          : cat(cols, ", ", one, "] {layout = #pto.layout<nd>}")),
      cat("!pto.tensor_view<?x?x", pto_name(tile.element), ">"));
  const std::string type = cat("!pto.partition_tensor_view<", tile.rows, "x", tile.cols, "x",
                               pto_name(tile.element), ">");
  return {define(cat("pto.partition_view ", view.name, ", offsets = [", zero, ", ", zero,
                     "], sizes = [", rows, ", ", cols, "]"),
                 view.type + " -> " + type)
              .name,
          type};
}

Tile PtoWriter::load(const Tile& tile, const Fill& fill, std::string_view spelling) {
  instruction(spelling, {window(tile, fill)}, {tile});
  return tile;
}

void PtoWriter::store(const Tile& tile) {
  // No result is this in every lane, so one that is never written shows.
  instruction("tstore", {tile}, {window(tile, [](int) { return 77; })});
}

void PtoWriter::instruction(std::string_view spelling, const std::vector<Value>& inputs,
                            const std::vector<Value>& outputs, std::string_view inside,
                            std::string_view after) {
  add(cat("pto.", spelling, " ins", operands_text(inputs, inside),
          outputs.empty() ? "" : " outs" + operands_text(outputs, ""), after));
  add("pto.barrier <PIPE_ALL>");
}

Value PtoWriter::define(const std::string& text, const std::string& type) {
  Value value{cat("%v", values_++), type};
  add(cat(value.name, " = ", text, " : ", type));
  return value;
}

void PtoWriter::add(const std::string& line) { body_ += "    " + line + "\n"; }

std::string PtoWriter::text(std::string_view kernel) const {
  return cat("module {\n  func.func @", kernel, "(", list_text(parameters_, ", "),
             ") attributes {pto.entry} {\n", body_, "    return\n  }\n}\n");
}

}  // namespace tw::cli
