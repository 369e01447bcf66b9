// Ascend C as a language: its entries, its tensors, and what it calls the launch's numbers.

#include "ascend/emit/asc/cube.h"
#include "ascend/emit/prelude.h"
#include "chip/memories.h"
#include "ir/pto/open_ended.h"
#include "support/text.h"

namespace tw::ascend::emit {
namespace asc {
namespace {

using mlir::func::FuncOp;
using pto::KernelKind;

/// What the entries that run `functions` have work for.
struct Work {
  bool cube = false;
  bool vector = false;
  bool meets_other_blocks = false;
};

void add_work(File& file, FuncOp function, llvm::DenseSet<mlir::Operation*>& seen, Work& work) {
  if (!seen.insert(function).second) return;
  function.walk([&](mlir::Operation* op) {
    const std::optional<KernelKind> core =
        pto::stated_core(op) ? pto::stated_core(op) : guarded_core(op);
    work.cube = work.cube || core == KernelKind::Cube;
    work.vector = work.vector || core == KernelKind::Vector;
    work.meets_other_blocks |= llvm::isa<pto::SyncAllOp, pto::SetCrossBlockOp, pto::SyncSetOp>(op);
    if (auto call = llvm::dyn_cast<mlir::func::CallOp>(op)) {
      add_work(file, file.symbols.lookup<FuncOp>(call.getCallee()), seen, work);
    }
  });
}

Work work_of(File& file, llvm::ArrayRef<FuncOp> functions) {
  Work work;
  llvm::DenseSet<mlir::Operation*> seen;
  for (const FuncOp function : functions) add_work(file, function, seen, work);
  return work;
}

bool has_both_cores(File& file) {
  const Work work = work_of(file, llvm::to_vector(file.module.getOps<FuncOp>()));
  return work.cube && work.vector;
}

/// Signals between cores need an entry that is declared as mixed.
std::string cores_text(File& file, llvm::ArrayRef<FuncOp> functions) {
  if (file.chip.family() == chip::Family::Ascend310P) return "__aicore__";
  const Work work = work_of(file, functions);
  if (work.cube && work.vector) return "__mix__(1, 2)";
  if (work.meets_other_blocks) return work.cube ? "__mix__(1, 0)" : "__mix__(0, 1)";
  return work.cube ? "__cube__" : "__vector__";
}

std::string position_of(pto::Memory memory) {
  constexpr std::array positions = {"VECCALC", "A1", "A2", "B2", "CO1", "C2", "C2PIPE2GM"};
  return cat("TPosition::", positions.at(static_cast<size_t>(memory)));
}

/// Whether an operation of this kind changes the tile.
template <class Op>
bool is_changed_by(mlir::Value tile) {
  return llvm::any_of(tile.getUsers(), [](mlir::Operation* user) {
    return llvm::isa<Op>(user) ||
           (llvm::isa<pto::TAssignOp>(user) && is_changed_by<Op>(user->getResult(0)));
  });
}

Expr extent_of(Emitter& to, mlir::Value tile, const Expr& given, int64_t most,
               const std::string& wish) {
  if (is_changed_by<pto::SetValidShapeOp>(tile)) {
    const std::string name = to.names.variable(wish);
    to.lines.add("int64_t " + name + " = " + given.text + ";", name);
    return changing_extent(name, most);
  }
  Expr extent = to.shorten(given, wish);
  if (!extent.constant() && extent.range.low < most) {
    extent.range = {std::max<int64_t>(extent.range.low, 0), std::min(extent.range.high, most)};
  }
  return extent;
}

Expr lanes_of(mlir::Value value, const Tile& tile) {
  if (pto::is_open_ended(value)) {
    // Its last block is its own too.
    const int64_t slack = pto::slack_of(value);
    const int64_t size = tile.spec.element_bytes();
    const int64_t more = slack == 0 ? 0 : (slack + chip::block_bytes - size) / size;
    return exact(valid_cols(tile), '+', literal(more));
  }
  const auto several = llvm::dyn_cast<pto::MultiTileType>(value.getType());
  if (!several) return literal(tile.spec.shape.rows * tile.spec.shape.cols);
  const int64_t pitch =
      round_up(tile.spec.bytes(), chip::alignment_of(static_cast<chip::Place>(tile.spec.memory)));
  return literal(several.getCount() * pitch / tile.spec.element_bytes());
}

/// A part of a tile's bytes, counted in its own elements.
Expr in_elements(const Expr& bytes, int64_t size) {
  if (const std::optional<int64_t> known = bytes.constant()) return literal(*known / size);
  llvm::StringRef count = bytes.text;
  if (bytes.binding == Binding::Product && count.consume_back(cat(" * ", size))) {
    return {count.str(), Binding::Product};
  }
  return size == 1 ? bytes : infix(bytes, "/", literal(size));
}

bool emit_builtin(Emitter& to, mlir::Operation* op) {
  if (llvm::isa<pto::GetBlockIdxOp>(op)) {
    // A vector core of a mixed kernel counts vector cores.
    const Expr core = call("GetBlockIdx", {});
    read_grid(to, op, has_both_cores(to.file) ? infix(core, "/", call("GetTaskRatio", {})) : core);
  } else if (llvm::isa<pto::GetBlockNumOp>(op)) {
    read_grid(to, op, call("GetBlockNum", {}));
  } else if (llvm::isa<pto::GetSubblockIdxOp>(op)) {
    read_grid(to, op, to.file.language.subblock());
  } else if (llvm::isa<pto::GetSubblockNumOp>(op)) {
    read_grid(to, op, call("GetTaskRatio", {}));
  } else if (auto print = llvm::dyn_cast<pto::PrintOp>(op)) {
    to.invoke("AscendC::printf", print_arguments(to, print));
  } else if (llvm::isa<pto::TrapOp>(op)) {
    to.invoke("Trap", {});
  } else {
    return false;
  }
  return true;
}

constexpr std::array families = {emit_builtin, emit_cross_core, emit_sync,  emit_ring,
                                 emit_cube,    emit_transfer,   emit_vector};

/// By default the chip turns an f16 or bf16 that overflows into the largest finite one.
bool narrows_to_half(mlir::ModuleOp module) {
  const auto visit = [](mlir::Operation* op) {
    const chip::Instruction* row = pto::instruction_of(op);
    const bool narrows =
        row != nullptr &&
        (row->opcode == chip::Opcode::TCvt || row->opcode == chip::Opcode::TRowProd) &&
        pto::spec_of(op->getOperands().back()).element.isFloat() &&
        pto::spec_of(op->getOperands().back()).element_bytes() == 2 &&
        pto::spec_of(op->getOperand(0)).element_bytes() > 1;
    return narrows ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

std::string among_helpers(const std::string& text) {
  return "namespace tiles {\n\n" + text + "}  // namespace tiles\n";
}

class AscendC final : public Language {
 public:
  std::string name() const override { return "Ascend C"; }

  std::string preamble(File& file, llvm::StringRef code) const override {
    std::string include = "#include \"kernel_operator.h\"\n";
    if (file.symbols.lookup("matmul") != nullptr) {
      include = "// Ascend C has a namespace of this name.\n#define matmul ascendc_matmul\n" +
                include + "#undef matmul\n";
    }
    const HelperText helpers = helpers_for(file, code);
    const std::string all = helpers.declarations + code.str() + helpers.definitions;
    std::string declarations = spare_constants(file, all) + helpers.declarations;
    if (!declarations.empty()) {
      declarations = cat("// What takes Ascend C more than one call.",
                         helpers.definitions.empty() ? "" : " The bodies follow the kernel.", "\n",
                         among_helpers(declarations), "\n");
    }
    return cat(include, "\nusing namespace AscendC;\n\n", prelude_for(all, "__aicore__"),
               declarations);
  }

  std::string appendix(File& file, llvm::StringRef code) const override {
    const std::string definitions = helpers_for(file, code).definitions;
    return definitions.empty() ? "" : "\n" + among_helpers(definitions);
  }

  std::string qualifiers(File& file, Linkage linkage,
                         llvm::ArrayRef<FuncOp> functions) const override {
    if (linkage == Linkage::Entry) return "extern \"C\" __global__ " + cores_text(file, functions);
    if (linkage == Linkage::External) return "extern \"C\" __aicore__";
    return linkage == Linkage::Private ? "__aicore__ inline" : "__aicore__";
  }

  void begin_function(Emitter& to, Linkage linkage) const override {
    if (linkage == Linkage::Entry) {
      to.invoke("InitSocState", {});
      if (to.file.chip.family() != chip::Family::Ascend310P && narrows_to_half(to.file.module)) {
        to.lines.add(
            "SetSaturationFlag<SaturationMode::FLOAT>(false);  // Halves overflow to inf.");
      }
    }
    for (FuncOp function : to.callers) {
      for (const mlir::Value parameter : function.getArguments()) {
        if (!llvm::isa<pto::PtrType>(parameter.getType())) continue;
        to.global_tensors[to[parameter].text] =
            global_tensor(to, {pto::element_of(parameter.getType()), to[parameter]});
      }
    }
  }

  /// Without a `TPipe`, nothing else waits for the pipes.
  void end_function(Emitter& to, Linkage linkage) const override {
    if (linkage == Linkage::Entry) to.invoke("PipeBarrier", {}, {"PIPE_ALL"});
  }

  void begin_core(Emitter& to, KernelKind core) const override {
    if (!has_both_cores(to.file)) return;
    to.lines.open(core == KernelKind::Cube ? "if ASCEND_IS_AIC" : "if ASCEND_IS_AIV");
  }

  void end_core(Emitter& to, KernelKind /*core*/) const override {
    if (has_both_cores(to.file)) to.lines.close();
  }

  Expr subblock() const override { return call("GetSubBlockIdx", {}); }

  std::string tile_type(File& /*file*/, const pto::TileSpec& spec) const override {
    return "LocalTensor<" + element_text(spec.element) + ">";
  }

  Tile place_tile(Emitter& to, mlir::Value value, const pto::TileSpec& spec, const Expr& rows,
                  const Expr& cols, const std::optional<Origin>& origin) const override {
    const Tile* parent = origin ? origin->parent : nullptr;
    std::string alias;
    if (parent != nullptr) {
      alias = reinterpreted(
          advanced(parent->name, in_elements(origin->offset, parent->spec.element_bytes())),
          parent->spec.element, spec.element);
    }
    const bool is_its_parent = parent != nullptr && alias == parent->name && parent->address &&
                               !is_changed_by<pto::TAssignOp>(value);
    Tile tile{is_its_parent ? alias : to.name_for(value, "tile"), spec};
    tile.valid = {extent_of(to, value, rows, spec.shape.rows, tile.name + "_rows"),
                  extent_of(to, value, cols, spec.shape.cols, tile.name + "_cols")};
    if (is_its_parent) return tile;

    std::string text = tile_type(to.file, spec) + " " + tile.name;
    if (parent != nullptr) {
      text += " = " + alias;
    } else if (origin) {
      text += call("", {{position_of(spec.memory)}, origin->offset, lanes_of(value, tile)}).text;
    }
    to.lines.add(text + ";", tile.name);
    return tile;
  }

  void move_tile(Emitter& to, const Tile& tile, const Expr& address) const override {
    const Expr lanes = literal(tile.spec.shape.rows * tile.spec.shape.cols);
    const Expr moved =
        call(tile_type(to.file, tile.spec), {{position_of(tile.spec.memory)}, address, lanes});
    to.lines.add(tile.name + " = " + moved.text + ";", tile.name);
  }

  void set_valid_shape(Emitter& to, const Tile& tile, const Expr& rows,
                       const Expr& cols) const override {
    for (const auto& [extent, value] :
         {std::pair(valid_rows(tile), rows), std::pair(valid_cols(tile), cols)}) {
      if (!extent.constant()) to.lines.add(extent.text + " = " + value.text + ";", extent.text);
    }
  }

  bool emit(Emitter& to, mlir::Operation* op) const override {
    return llvm::any_of(families, [&](auto family) { return family(to, op); });
  }
};

}  // namespace

std::string element_text(mlir::Type element) {
  return type_text(element, mlir::UnknownLoc::get(element.getContext()));
}

std::string advanced(const std::string& tensor, const Expr& offset) {
  return offset.is(0) ? tensor : tensor + "[" + offset.text + "]";
}

std::string reinterpreted(const std::string& tensor, mlir::Type from, mlir::Type type) {
  constexpr llvm::StringLiteral cast = ".ReinterpretCast<";
  if (from == type) return tensor;
  llvm::StringRef original = tensor;
  original.consume_back(cast.str() + element_text(from) + ">()");
  return cat(original.str(), cast.str(), element_text(type), ">()");
}

void for_each(Emitter& to, const Expr& end, int64_t step, llvm::StringRef wish,
              llvm::function_ref<void(const Expr&)> body) {
  if (end.range.high <= 0) return;
  if (end.range.high <= step) return unless_empty(to, end, [&] { body(literal(0)); });
  const Expr index{to.names.variable(wish), Binding::Word, {0, end.range.high - 1}, true};
  to.lines.open(cat("for (int64_t ", index.text, " = 0; ", infix(index, "<", end).text, "; ",
                    step == 1 ? "++" + index.text : cat(index.text, " += ", step), ")"));
  body(index);
  to.lines.close();
}

void unless_empty(Emitter& to, llvm::ArrayRef<Expr> extents, llvm::function_ref<void()> body) {
  std::vector<std::string> tests;
  for (const Expr& extent : extents) {
    if (extent.range.high <= 0) return;
    const std::string test = infix(extent, ">", literal(0)).text;
    if (extent.range.low <= 0 && !llvm::is_contained(tests, test)) tests.push_back(test);
  }
  if (!tests.empty()) to.lines.open("if (" + llvm::join(tests, " && ") + ")");
  body();
  if (!tests.empty()) to.lines.close();
}

}  // namespace asc

const Language& ascend_c() {
  static const asc::AscendC language;
  return language;
}

}  // namespace tw::ascend::emit
