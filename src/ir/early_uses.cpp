#include "ir/early_uses.h"

#include <llvm/ADT/StringExtras.h>

namespace tw::ir {

using llvm::StringRef;

bool EarlyUses::is_operand(StringRef name) const {
  return llvm::any_of(open_, [&](const Construct& each) {
    return each.has_reached_body && each.operands.contains(name);
  });
}

void EarlyUses::follow_constructs(StringRef token, int depth) {
  const auto joins_regions = [](StringRef word) { return word == "else" || word == "do"; };
  if (!open_.empty() && open_.back().has_reached_body && depth <= open_.back().depth &&
      !joins_regions(token) && !joins_regions(previous_)) {
    open_.pop_back();
  }
  if (open_.empty() || open_.back().has_reached_body) {
    if (llvm::is_contained({"scf.if", "scf.while", "scf.parallel", "scf.forall"}, token)) {
      open_.push_back({depth});
    }
    return;
  }
  Construct& head = open_.back();
  if (token.starts_with("%")) head.operands.insert(token);
  if (token == "=") head.operands.erase(previous_);
  head.has_reached_body = token == "{" && depth <= head.depth;
}

StringRef EarlyUses::see(StringRef token, int depth) {
  follow_constructs(token, depth);
  const StringRef previous = std::exchange(previous_, token);
  if (token.starts_with("^")) {
    label_depth_ = depth;
  } else if (label_depth_ && depth <= *label_depth_ && token != "(") {
    label_depth_.reset();
  }
  if (token.starts_with("%")) {
    if (previous != ",") listed_ = {};
    // After an `=` it is read, as in `iter_args(%a = %x, %b = %y)`.
    if (previous != "=" && is_operand(token)) listed_ = token;
    return label_depth_ ? listed_ : "";
  }
  if (token == "," || token == ":" || llvm::isDigit(token.front())) return {};
  const StringRef listed = std::exchange(listed_, {});
  return token == "=" ? listed : "";
}

}  // namespace tw::ir
