// The PTO library as a language. A tile's variable holds its address and its valid shape, so an
// alias is another variable at the same address.

#include "ascend/emit/emitter.h"
#include "ascend/emit/prelude.h"

namespace tw::ascend::emit {
namespace {

/// `Tile t(int32_t(n));` would declare a function.
std::string as_argument(const Expr& value) {
  const bool is_cast = value.binding == Binding::Call && value.text.starts_with("int");
  return is_cast ? value.within(Binding::Word) : value.text;
}

/// "{rows, cols}": the library takes just those that its type leaves open.
std::string open_axes(llvm::ArrayRef<Expr> axes) {
  std::vector<std::string> texts;
  for (const Expr& axis : axes) {
    if (!axis.constant() || axis.range.low < 0) texts.push_back(axis.text);
  }
  return "{" + joined(texts) + "}";
}

Expr address_of(const Tile& tile) {
  if (tile.address) return *tile.address;
  return {"reinterpret_cast<int64_t>(" + tile.name + ".data())", Binding::Call, {}, true};
}

/// The library's CPU simulator has no `trap`.
void trap(Emitter& to) {
  to.lines.add("#if defined(__CPU_SIM)");
  to.invoke("__builtin_trap", {});
  to.lines.add("#else");
  to.invoke("trap", {});
  to.lines.add("#endif");
}

bool emit_builtin(Emitter& to, mlir::Operation* op) {
  if (llvm::isa<pto::GetBlockIdxOp>(op)) {
    read_grid(to, op, call("get_block_idx", {}));
  } else if (llvm::isa<pto::GetBlockNumOp>(op)) {
    read_grid(to, op, call("get_block_num", {}));
  } else if (llvm::isa<pto::GetSubblockIdxOp>(op)) {
    read_grid(to, op, to.file.language.subblock());
  } else if (llvm::isa<pto::GetSubblockNumOp>(op)) {
    read_grid(to, op, call("get_subblockdim", {}));
  } else if (auto print = llvm::dyn_cast<pto::PrintOp>(op)) {
    to.invoke("cce::printf", print_arguments(to, print));
  } else if (llvm::isa<pto::TrapOp>(op)) {
    trap(to);
  } else {
    return false;
  }
  return true;
}

class PtoCpp final : public Language {
 public:
  std::string name() const override { return "PTO C++"; }

  std::string preamble(File& /*file*/, llvm::StringRef code) const override {
    return "#include \"pto/pto-inst.hpp\"\n\nusing namespace pto;\n\n" +
           prelude_for(code, "AICORE");
  }

  std::string qualifiers(File& /*file*/, Linkage linkage,
                         llvm::ArrayRef<mlir::func::FuncOp> /*functions*/) const override {
    constexpr std::array texts = {"static AICORE", "AICORE", "extern \"C\" AICORE",
                                  "extern \"C\" __global__ AICORE"};
    return texts.at(static_cast<size_t>(linkage));
  }

  void begin_core(Emitter& to, pto::KernelKind core) const override {
    to.lines.open_guard(macro_of(core));
    if (core != pto::KernelKind::Vector) return;
    // An earlier kernel may have left any mask.
    to.invoke("set_mask_norm", {});
    to.invoke("set_vector_mask", {"-1", "-1"});
  }

  void end_core(Emitter& to, pto::KernelKind core) const override {
    to.lines.close_guard(macro_of(core));
  }

  Expr subblock() const override { return call("get_subblockid", {}); }

  std::string tile_type(File& file, const pto::TileSpec& spec) const override {
    return type_text(file, spec);
  }

  Tile place_tile(Emitter& to, mlir::Value value, const pto::TileSpec& spec, const Expr& rows,
                  const Expr& cols, const std::optional<Origin>& origin) const override {
    Tile tile = declare_tile(to, value, spec, rows, cols);
    if (origin) {
      const Expr base = origin->parent != nullptr ? address_of(*origin->parent) : literal(0);
      move_tile(to, tile, exact(base, '+', origin->offset));
    }
    return tile;
  }

  void move_tile(Emitter& to, const Tile& tile, const Expr& address) const override {
    to.lines.add("TASSIGN(" + tile.name + ", " + address.text + ");", tile.name);
  }

  void set_valid_shape(Emitter& to, const Tile& tile, const Expr& rows,
                       const Expr& cols) const override {
    std::vector<Expr> extents;
    if (tile.spec.valid.rows == pto::dynamic) extents.push_back(rows);
    if (tile.spec.valid.cols == pto::dynamic) extents.push_back(cols);
    const char* one = tile.spec.valid.rows == pto::dynamic ? ".SetValidRow" : ".SetValidCol";
    to.lines.add(
        call(tile.name + (extents.size() == 2 ? ".SetValidShape" : one), extents).text + ";",
        tile.name);
  }

  bool emit(Emitter& to, mlir::Operation* op) const override {
    return emit_builtin(to, op) || emit_instruction(to, op) || emit_sync(to, op) ||
           emit_queue(to, op);
  }
};

}  // namespace

const Language& pto_cpp() {
  static const PtoCpp language;
  return language;
}

Tile declare_tile(Emitter& to, mlir::Value value, pto::TileSpec spec, const Expr& rows,
                  const Expr& cols) {
  std::vector<std::string> arguments;
  for (auto [fixed, given] : {std::pair(&spec.valid.rows, &rows), {&spec.valid.cols, &cols}}) {
    // The library has no type for an empty tile.
    if (*fixed == pto::dynamic || *fixed == 0) {
      arguments.push_back(*fixed == 0 ? "0" : as_argument(*given));
      *fixed = pto::dynamic;
    }
  }
  const std::string name = to.name_for(value, "tile");
  to.lines.add(type_text(to.file, spec) + " " + name +
                   (arguments.empty() ? ";" : "(" + joined(arguments) + ");"),
               name);
  return {name, spec};
}

std::string declare_tensor(Emitter& to, mlir::Value value, const View& view) {
  std::vector<std::string> arguments = {view.start().text, open_axes(view.sizes),
                                        open_axes(view.strides)};
  while (arguments.back() == "{}") arguments.pop_back();
  const bool has_stem = view.pointer.binding == Binding::Word && view.pointer.text != "nullptr";
  const std::string name = to.name_for(value, has_stem ? view.pointer.text + "_window" : "window");
  to.lines.add(type_text(to.file, view) + " " + name + "(" + joined(arguments) + ");", name);
  return name;
}

}  // namespace tw::ascend::emit
