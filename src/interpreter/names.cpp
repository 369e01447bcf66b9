#include "interpreter/names.h"

#include <llvm/ADT/StringExtras.h>

#include "ir/pto/ops.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

bool is_in_name(char c) { return llvm::isAlnum(c) || llvm::StringRef("_$.-").contains(c); }

class Source {
 public:
  Source(llvm::StringRef text, llvm::StringRef file) : text_(text), file_(file) {
    text_.consume_front("\xEF\xBB\xBF");
    for (size_t at = 0; at < text_.size(); ++at) {
      if (text_[at] == '\n') line_starts_.push_back(at + 1);
    }
  }

  /// A parameter's location is that of its name.
  llvm::StringRef name_at(mlir::Location location) const {
    llvm::StringRef rest = text_.substr(offset_of(location));
    return rest.consume_front("%") ? rest.take_while(is_in_name) : "";
  }

  /// An operation's location follows "%name = ".
  llvm::StringRef name_before(mlir::Location location) const {
    llvm::StringRef rest = text_.take_front(offset_of(location)).rtrim();
    if (!rest.consume_back("=")) return "";
    rest = rest.rtrim();
    const llvm::StringRef name = rest.substr(rest.rfind('%') + 1);
    return llvm::all_of(name, is_in_name) ? name : "";
  }

 private:
  /// The text's end for a place that is not in it.
  size_t offset_of(mlir::Location location) const {
    auto place = llvm::dyn_cast<mlir::FileLineColLoc>(location);
    if (!place || place.getFilename() != file_ || place.getLine() - 1 >= line_starts_.size()) {
      return text_.size();
    }
    return line_starts_[place.getLine() - 1] + place.getColumn() - 1;
  }

  llvm::StringRef text_;
  llvm::StringRef file_;
  std::vector<size_t> line_starts_ = {0};
};

mlir::Location named(mlir::Location location, llvm::StringRef name) {
  if (name.empty()) return location;
  return mlir::NameLoc::get(mlir::StringAttr::get(location.getContext(), name), location);
}

}  // namespace

void restore_names(mlir::ModuleOp module, std::string_view text, std::string_view file) {
  const Source source(text, file);
  module.walk([&](mlir::Block* block) {
    for (mlir::BlockArgument argument : block->getArguments()) {
      argument.setLoc(named(argument.getLoc(), source.name_at(argument.getLoc())));
    }
    for (mlir::Operation& op : *block) {
      if (op.getNumResults() == 1) op.setLoc(named(op.getLoc(), source.name_before(op.getLoc())));
    }
  });
}

std::string name_of(mlir::Value value) {
  if (const auto location = llvm::dyn_cast<mlir::NameLoc>(value.getLoc())) {
    return "%" + location.getName().str();
  }
  if (llvm::isa_and_present<pto::TReshapeOp, pto::BitcastOp, pto::SubviewOp>(
          value.getDefiningOp())) {
    return name_of(value.getDefiningOp()->getOperand(0));
  }
  const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
  return argument ? cat("%arg", argument.getArgNumber()) : "an unnamed buffer";
}

}  // namespace tw::interpreter
