// The file as a whole: its head, the signatures of its functions, and which of them are entries.

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include "ascend/emit/emitter.h"
#include "ir/diagnostics.h"
#include "ir/pto/hidden_parameters.h"
#include "ir/pto/kernels.h"
#include "support/text.h"

namespace tw::ascend {
namespace emit {
namespace {

using mlir::func::CallOp;
using mlir::func::FuncOp;
using Linkage = Language::Linkage;

constexpr size_t line_length = 100;
/// No axis of a tile kernel's tensor is longer.
constexpr int64_t max_size = int64_t{1} << 48;

struct Parameter {
  std::string type;
  std::string name;
  std::string meaning;
};

/// What a kernel does with the memory behind a pointer, as far as its uses can be followed.
std::string access_text(File& file, mlir::Value pointer) {
  bool reads = false;
  bool writes = false;
  llvm::SetVector<mlir::Value> reached;
  reached.insert(pointer);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (mlir::OpOperand& use : reached[next].getUses()) {
      mlir::Operation* user = use.getOwner();
      auto call = llvm::dyn_cast<CallOp>(user);
      FuncOp callee = call ? file.symbols.lookup<FuncOp>(call.getCallee()) : nullptr;
      if (pto::instruction_of(user) != nullptr) {
        reads = reads || pto::role_of(use) == chip::Role::Read ||
                pto::role_of(use) == chip::Role::ReadAndWritten;
        writes = writes || pto::role_of(use) != chip::Role::Read;
      } else if (callee && !callee.isExternal()) {
        reached.insert(callee.getArgument(use.getOperandNumber()));
      } else if (llvm::isa<pto::MakeTensorViewOp, pto::PartitionViewOp, pto::AddPtrOp>(user)) {
        reached.insert(user->getResult(0));
      } else if (!llvm::isa<pto::GetTensorViewDimOp, pto::GetTensorViewStrideOp>(user)) {
        return "in global memory";
      }
    }
  }
  if (reads) return writes ? "read and written" : "read";
  return writes ? "written" : "not used";
}

/// For what the compiler has added to a mixed kernel's parameters. Empty for any other.
std::string hidden_meaning(FuncOp function, unsigned index, const chip::Chip& chip) {
  if (function.getArgAttr(index, pto::blocks_attribute)) {
    return cat("the number of blocks that the kernel is to see; start at most ", chip.cube_cores);
  }
  if (const auto bytes =
          function.getArgAttrOfType<mlir::IntegerAttr>(index, pto::workspace_attribute)) {
    return cat("pointer to ", bytes.getInt(), " bytes for each block that is started");
  }
  return function.getArgAttr(index, pto::ffts_attribute)
             ? "the address for signals between cores, from rtGetC2cCtrlAddr"
             : "";
}

std::string signature(const std::string& head, llvm::ArrayRef<Parameter> parameters) {
  std::vector<std::string> texts;
  for (const Parameter& parameter : parameters)
    texts.push_back(parameter.type + " " + parameter.name);
  std::string text = head + "(" + joined(texts) + ")";
  if (text.size() + 2 <= line_length) return text;
  return head + "(\n    " + llvm::join(texts, ",\n    ") + ")";
}

std::string entry_comment(const std::string& name, llvm::StringRef source,
                          llvm::ArrayRef<Parameter> parameters) {
  std::string text = "//\n// " + name;
  if (name != source && llvm::all_of(source, llvm::isPrint)) text += " (@" + source.str() + ")";
  text += parameters.empty() ? " takes no arguments.\n" : " takes:\n";
  size_t name_width = 0;
  for (const Parameter& parameter : parameters)
    name_width = std::max(name_width, parameter.name.size());
  for (const Parameter& parameter : parameters) {
    text += "//   " + parameter.name + std::string(name_width + 2 - parameter.name.size(), ' ') +
            parameter.meaning + "\n";
  }
  return text;
}

/// Ascend C has too many names such as `Relu` and `LayerNorm` to list, and the file uses its whole
/// namespace. A function that is only declared has to keep the name that it has elsewhere.
std::string wished_name(const File& file, FuncOp function) {
  const llvm::StringRef name = function.getName();
  const bool is_like_theirs = !name.empty() && llvm::isUpper(name.front()) && !name.contains('_');
  const bool may_clash = file.options.language != CppOptions::Pto && !function.isExternal() &&
                         (is_like_theirs || name == "tiles");
  return name.str() + (may_clash ? "_kernel" : "");
}

class FilePrinter {
 public:
  FilePrinter(mlir::ModuleOp module, const chip::Chip& chip, const CppOptions& options)
      : file_(module, chip, options), functions_(module.getOps<FuncOp>()) {
    for (FuncOp function : functions_) {
      file_.function_names[function] = file_.names.function(wished_name(file_, function));
    }
    module.walk([&](CallOp call) { called_.insert(file_.symbols.lookup(call.getCallee())); });
    plan_channels(file_);
    find_entries();
  }

  std::string print() {
    for (const FuncOp function : functions_) add_with_callees(function);
    for (const pto::Pair& pair : pairs_) add_entry_of(pair);

    // The code decides which aliases are printed.
    file_.aliases.add(code_);
    if (file_.options.is_tile_kernel) {
      comments_ += "// Strides count elements. An innermost stride is not passed: it must be 1.\n";
    }
    if (file_.options.forbids_overlap) {
      comments_ += "// What is written must not overlap any other argument.\n";
    }
    return cat("// ", file_.language.name(), " for ", file_.chip.name,
               ", compiled by Tilewright.\n", comments_, "\n",
               file_.language.preamble(file_, code_),
               llvm::StringRef(file_.aliases.print()).trim().str(), "\n",
               file_.language.appendix(file_, code_));
  }

 private:
  /// The marked functions. If there are none, those that nothing calls.
  void find_entries() {
    for (FuncOp function : functions_) {
      if (function->hasAttr(pto::entry_attribute)) entries_.push_back(function);
    }
    if (!entries_.empty()) return;
    for (FuncOp function : functions_) {
      if (can_be_launched(function)) entries_.push_back(function);
    }
    const auto is_private = [](FuncOp function) { return function.isPrivate(); };
    if (!llvm::all_of(entries_, is_private)) llvm::erase_if(entries_, is_private);

    // Two that talk to each other must be launched as one.
    for (const pto::Pair& pair : pto::find_pairs(file_.module)) {
      const auto is_half = [&](FuncOp function) { return llvm::is_contained(pair, function); };
      if (llvm::any_of(entries_, is_half) && can_be_launched(pair[0]) && can_be_launched(pair[1]) &&
          llvm::all_of(pto::launch_parameters(pair), pto::agree_in_type)) {
        llvm::erase_if(entries_, is_half);
        pairs_.push_back(pair);
      }
    }
  }

  bool can_be_launched(FuncOp function) const {
    return !function.isExternal() && !called_.contains(function) && !is_expanded(function) &&
           function.getNumResults() == 0;
  }

  /// C++ wants a function before its calls.
  void add_with_callees(FuncOp function) {
    if (finished_.contains(function)) return;
    if (!started_.insert(function).second) refuse(function.getLoc(), "recursion");
    std::vector<FuncOp> callees;
    function.walk(
        [&](CallOp call) { callees.push_back(file_.symbols.lookup<FuncOp>(call.getCallee())); });
    for (const FuncOp callee : callees) add_with_callees(callee);
    const bool is_needed = function.isExternal()
                               ? called_.contains(function)
                               : !is_expanded(function) || !called_.contains(function);
    if (is_needed) add(function);
    finished_.insert(function);
  }

  Parameter declare(Emitter& to, FuncOp function, unsigned index) {
    const mlir::Type type = function.getArgumentTypes()[index];
    const auto tile = llvm::dyn_cast<pto::TileBufType>(type);
    Parameter parameter{
        tile ? file_.language.tile_type(file_, tile.getSpec()) : type_text(type, function.getLoc()),
        cat("arg", index)};
    if (function.isExternal()) return parameter;

    const mlir::Value argument = function.getArgument(index);
    parameter.name = to.name_for(argument, parameter.name);
    parameter.meaning = parameter.type;
    Expr value = Emitter::variable(parameter.name, type);
    if (const auto pointer = llvm::dyn_cast<pto::PtrType>(type)) {
      parameter.meaning = "pointer to " + type_text(pointer.getElementType(), function.getLoc()) +
                          ", " + access_text(file_, argument);
    } else if (type.isIndex() && file_.options.is_tile_kernel) {
      const bool is_size = source_name(argument).contains("_size");
      if (is_size) value.range = {0, max_size};
      parameter.meaning += is_size ? ", a size of at most 2^48" : ", a stride";
    }
    if (std::string hidden = hidden_meaning(function, index, file_.chip); !hidden.empty()) {
      parameter.meaning = std::move(hidden);
    }
    if (!tile) {
      to.bind(argument, value);
      return parameter;
    }
    const pto::TileSpec spec = tile.getSpec();
    const bool is_open = spec.valid.rows == pto::dynamic || spec.valid.cols == pto::dynamic;
    if (is_open && file_.options.language == CppOptions::AscendC) {
      refuse(function.getLoc(), "a parameter that is a tile with a run-time valid shape",
             "call the function from a kernel in this file");
    }
    to.bind(argument, Tile{parameter.name, spec});
    return parameter;
  }

  std::vector<Parameter> declare_all(Emitter& to, FuncOp function) {
    std::vector<Parameter> parameters;
    parameters.reserve(function.getNumArguments() + 1);
    for (unsigned index = 0; index < function.getNumArguments(); ++index) {
      parameters.push_back(declare(to, function, index));
    }
    if (!function.isExternal()) declare_workspace(to, parameters);
    return parameters;
  }

  void declare_workspace(Emitter& to, std::vector<Parameter>& parameters) const {
    if (file_.workspace_bytes == 0) return;
    to.workspace = {to.names.variable("workspace")};
    parameters.push_back({"__gm__ uint8_t*", to.workspace.text,
                          cat("pointer to ", file_.workspace_bytes,
                              " bytes for each block, through which its cores pass tiles")});
  }

  void add(FuncOp function) {
    if (function.getNumResults() > 1) refuse(function.getLoc(), "a function of several results");
    const std::string name = file_.function_names.at(function);
    const bool is_entry = llvm::is_contained(entries_, function);
    Linkage linkage = function.isPrivate() ? Linkage::Private : Linkage::Public;
    if (function.isExternal()) linkage = Linkage::External;
    if (is_entry) linkage = Linkage::Entry;
    std::string head = file_.language.qualifiers(file_, linkage, function) + " ";
    const bool has_result = function.getNumResults() == 1;
    if (is_entry && has_result) refuse(function.getLoc(), "an entry with a result");
    head += has_result ? type_text(function.getResultTypes()[0], function.getLoc()) : "void";

    Emitter to(file_);
    const std::vector<Parameter> parameters = declare_all(to, function);
    if (function.isExternal()) {
      code_ += "\n" + signature(head + " " + name, parameters) + ";\n";
      return;
    }
    if (!function.getBody().hasOneBlock())
      refuse(function.getLoc(), "a function of several blocks");
    if (is_entry) comments_ += entry_comment(name, function.getName(), parameters);
    to.callers = {function};
    to.lines.open(signature(head + " " + name, parameters));
    file_.language.begin_function(to, linkage);
    emit_for_cores(to, function, [&] {
      if (has_result)
        to.lines.add("return " + to[function.front().back().getOperand(0)].text + ";");
    });
    if (has_result && pto::stated_core(function)) to.lines.add("return {};");
    file_.language.end_function(to, linkage);
    to.lines.close();
    code_ += "\n" + to.lines.print();
  }

  void add_entry_of(pto::Pair pair) {
    Emitter to(file_);
    const std::string name = file_.names.function(pair[0].getName().str() + "_mixed");
    std::vector<Parameter> parameters;
    llvm::DenseMap<mlir::Value, std::string> passed;
    for (const pto::Receivers& receivers : pto::launch_parameters(pair)) {
      const mlir::BlockArgument first = receivers[0];
      auto half = llvm::cast<FuncOp>(first.getOwner()->getParentOp());
      Parameter& parameter = parameters.emplace_back(declare(to, half, first.getArgNumber()));
      if (llvm::isa<pto::PtrType>(first.getType())) parameter.meaning = parameter.type;
      for (const mlir::Value receiver : receivers) passed[receiver] = parameter.name;
    }
    declare_workspace(to, parameters);
    comments_ += entry_comment(name, name, parameters);
    const std::string qualifiers = file_.language.qualifiers(file_, Linkage::Entry, pair);
    to.lines.open(signature(qualifiers + " void " + name, parameters));
    file_.language.begin_function(to, Linkage::Entry);
    for (FuncOp half : pair) {
      std::vector<std::string> arguments;
      for (const mlir::Value parameter : half.getArguments()) {
        arguments.push_back(passed.lookup_or(parameter, file_.language.subblock().text));
      }
      if (file_.workspace_bytes != 0) arguments.push_back(to.workspace.text);
      to.invoke(file_.function_names.at(half), arguments);
    }
    file_.language.end_function(to, Linkage::Entry);
    to.lines.close();
    code_ += "\n" + to.lines.print();
  }

  File file_;
  llvm::SmallVector<FuncOp> functions_;
  llvm::DenseSet<mlir::Operation*> called_, started_, finished_;
  std::vector<FuncOp> entries_;
  /// Each gets an entry that calls its two functions.
  std::vector<pto::Pair> pairs_;
  std::string comments_;
  std::string code_;
};

}  // namespace
}  // namespace emit

std::string emit_cpp(mlir::ModuleOp module, const chip::Chip& chip, const CppOptions& options) {
  try {
    return emit::FilePrinter(module, chip, options).print();
  } catch (const emit::Refusal& refusal) {
    const bool is_pto = options.language == CppOptions::Pto;
    throw CompileError(
        cat(refusal.subject, " has no form in ",
            (is_pto ? emit::pto_cpp() : emit::ascend_c()).name(),
            is_pto ? "" : cat(" for ", chip.name), refusal.fix.empty() ? "" : "; ", refusal.fix),
        ir::to_location(refusal.location));
  }
}

}  // namespace tw::ascend
