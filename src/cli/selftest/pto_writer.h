// Writes a small .pto kernel, and the arrays to launch it on.
//
// Each tile that is loaded or stored has an argument of its own. A barrier follows every
// instruction, so that a result depends on nothing but the instruction under test.
#pragma once

#include "cli/selftest/cases.h"

namespace tw::cli {

class PtoWriter {
 public:
  /// The element at each position of the flat array.
  using Fill = std::function<double(int)>;

  struct Value {
    std::string name;
    std::string type;
  };

  struct Tile : Value {
    ElementType element;
    int rows;
    int cols;
    /// The length of a row in memory, of which `cols` are valid.
    int pitch;
  };

  /// A tile in UB, with room for at least `room` in each row. One column is stored as a column.
  Tile tile(ElementType element, int rows, int cols, std::string_view more = "", int room = 0);
  /// `layout` is the rest of its type.
  Tile tile_in(std::string_view memory, ElementType element, int rows, int cols,
               std::string_view layout);
  Value scalar(ElementType element, double value);
  Value index(int value);
  /// A new argument, as a pointer.
  Value pointer(ElementType element, int count, const Fill& fill);

  Tile load(const Tile& tile, const Fill& fill, std::string_view spelling = "tload");
  void store(const Tile& tile);
  /// `inside` stands among the inputs, and `after` at the end.
  void instruction(std::string_view spelling, const std::vector<Value>& inputs,
                   const std::vector<Value>& outputs, std::string_view inside = "",
                   std::string_view after = "");
  /// Gives the result of this text a name.
  Value define(const std::string& text, const std::string& type);
  void add(const std::string& line);

  std::string text(std::string_view kernel) const;
  const std::vector<Case::Value>& arguments() const { return arguments_; }

 private:
  Value window(const Tile& tile, const Fill& fill);

  std::vector<std::string> parameters_;
  std::vector<Case::Value> arguments_;
  std::string body_;
  int values_ = 0;
};

/// As .pto text spells it.
std::string pto_name(ElementType element);

}  // namespace tw::cli
