#include "ir/source_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>

#include "ir/early_uses.h"
#include "ir/tile/ops.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::ir {
namespace {

/// Four times what kernels may nest, and far from the end of the stack.
constexpr int max_depth = 256;
constexpr int64_t max_alias_size = 100'000;
/// MLIR's time for a number, or for a shape such as 1x1x1, grows with the square of its length.
constexpr size_t max_word_length = 1024;
/// For `%name#N`, it makes room for N values.
constexpr uint64_t max_results = 65536;

bool is_name_character(char c) { return llvm::isAlnum(c) || llvm::StringRef("_$.-").contains(c); }

/// Finds what MLIR would recurse on without a limit: brackets, aliases that name aliases, and
/// affine expressions. It also crashes on a dense array of `index`, whose width it cannot tell.
class SafetyCheck {
 public:
  SafetyCheck(llvm::StringRef text, std::string_view file) : rest_(text), file_(file) {}

  Outline run() && {
    for (skip_space(); !rest_.empty(); skip_space()) {
      check_order();
      const char c = rest_.front();
      if (c == '#' || c == '!') {
        read_alias();
      } else if (c == '%' || c == '@' || c == '^') {
        rest_ = rest_.drop_front().drop_while(is_name_character);
      } else if (llvm::isAlpha(c) || c == '_') {
        read_keyword();
      } else if (llvm::isDigit(c)) {
        take_word(llvm::isDigit);
      } else if (c == '"') {
        skip_string();
      } else if (!rest_.consume_front("->")) {
        rest_ = rest_.drop_front();
        if (llvm::StringRef(")]}>").contains(c)) depth_ = std::max(depth_ - 1, 0);
        if (llvm::StringRef("([{<").contains(c)) reach(++depth_);
      }
    }
    return std::move(outline_);
  }

 private:
  /// With the aliases that it names written out.
  struct Alias {
    int depth = 0;
    int64_t size = 1;
  };

  [[noreturn]] void refuse(const std::string& message) const {
    throw CompileError(message, {std::string(file_), line_});
  }

  void check_order() {
    const char first = rest_.front();
    const bool is_word = llvm::isAlpha(first) || first == '%' || first == '^';
    const size_t length = is_word ? 1 + rest_.drop_front().take_while(is_name_character).size() : 1;
    const llvm::StringRef name = early_uses_.see(rest_.take_front(length), depth_);
    if (name.empty()) return;
    refuse(
        cat(name.str(),
            " is defined inside a loop or branch that takes it; rename it, or define it before"));
  }

  void skip_space() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        rest_ = rest_.drop_until([](char c) { return c == '\n' || c == '\r'; });
      } else if (llvm::isSpace(rest_.front())) {
        if (rest_.front() == '\n') {
          ++line_;
          line_start_ = rest_.begin() + 1;
        }
        rest_ = rest_.drop_front();
      } else {
        return;
      }
    }
  }

  void skip_string() {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    rest_ = rest_.substr(end);
    rest_.consume_front("\"");
  }

  void reach(int depth) {
    if (depth > max_depth)
      refuse(cat("brackets are nested more than ", max_depth, " deep; flatten them"));
    if (defining_) defining_->depth = std::max(defining_->depth, depth);
  }

  llvm::StringRef take_word(llvm::function_ref<bool(char)> is_in_word) {
    const llvm::StringRef word = rest_.take_while(is_in_word);
    if (word.size() > max_word_length) {
      refuse(cat("a number or word is over the limit of ", max_word_length,
                 " characters; shorten it"));
    }
    rest_ = rest_.drop_front(word.size());
    return word;
  }

  void read_keyword() {
    const llvm::StringRef word = take_word([](char c) { return c != '-' && is_name_character(c); });
    // An operation at the top level ends the definition before it.
    if (depth_ == 0 && (word == "module" || word.contains('.'))) defining_ = nullptr;
    const unsigned line = line_;
    const auto column = static_cast<unsigned>(word.begin() - line_start_ + 1);
    skip_space();
    add_to_outline(outline_, word, rest_, line, column);
    if (word == tile::version_attribute && rest_.consume_front("=")) return read_version();
    if (!rest_.starts_with("<")) return;
    if (word == "affine_map" || word == "affine_set") refuse(cat("a kernel has no ", word.str()));
    if (word != "array") return;
    rest_ = rest_.drop_front();
    reach(++depth_);
    skip_space();
    // An alias might stand for `index`.
    if (rest_.starts_with("index") || rest_.starts_with("!")) {
      refuse("expected array<i64>, got array<index>");
    }
  }

  /// Before the parser, which would stumble over what a later version has added, and blame that.
  void read_version() {
    skip_space();
    int64_t version = 0;
    if (rest_.consumeInteger(10, version) || version <= tile::format_version) return;
    refuse(cat("this release reads text of version ", tile::format_version, ", got version ",
               version, "; upgrade Tilewright"));
  }

  void read_alias() {
    const llvm::StringRef name =
        rest_.take_front(1 + rest_.drop_front().take_while(is_name_character).size());
    rest_ = rest_.drop_front(name.size());
    llvm::StringRef digits = name.drop_front();
    if (uint64_t result = 0; !digits.consumeInteger(10, result) && result >= max_results) {
      refuse(cat("expected the number of a result, below ", max_results, ", got ", result));
    }
    skip_space();
    if (depth_ == 0 && rest_.starts_with("=")) {
      defining_ = &aliases_[name];
    } else if (const auto found = aliases_.find(name); found != aliases_.end()) {
      const Alias used = found->second;
      reach(depth_ + used.depth);
      if (!defining_) return;
      defining_->size += used.size;
      if (defining_->size > max_alias_size) {
        refuse(cat("an alias expands to more than ", max_alias_size, " others; shorten it"));
      }
    }
  }

  llvm::StringRef rest_;
  std::string_view file_;
  unsigned line_ = 1;
  const char* line_start_ = rest_.begin();
  int depth_ = 0;
  llvm::StringMap<Alias> aliases_;
  Alias* defining_ = nullptr;
  EarlyUses early_uses_;
  Outline outline_;
};

}  // namespace

Source prepare_source(std::string_view text, std::string_view file, std::string_view language) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view bytecode_mark = "ML\xEFR";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.starts_with(bytecode_mark) || text.find('\0') != std::string_view::npos) {
    throw CompileError(cat("expected ", language, " as UTF-8 text, got binary data"),
                       {std::string(file)});
  }
  return {std::string(text), SafetyCheck(text, file).run()};
}

}  // namespace tw::ir
