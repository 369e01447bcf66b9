// The catalogue of helpers, and those on which all others build.

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include "ascend/emit/asc/asc.h"

namespace tw::ascend::emit::asc {

Helpers basic_helpers = R"(
__aicore__ inline int32_t Least(int32_t a, int32_t b) { return a < b ? a : b; }

__aicore__ inline int32_t UnitsFor(int32_t count, int32_t unit) { return (count + unit - 1) / unit; }

// Bytes of UB that no tile has. Only one instruction's calls use them at a time.
template <class T>
__aicore__ inline LocalTensor<T> Spare(uint32_t offset = 0) {
  return LocalTensor<T>(TPosition::VECCALC, kSpareAddress + offset, (kSpareBytes - offset) / sizeof(T));
}

// The second pipe waits for all that the first has been given.
template <HardEvent event>
__aicore__ inline void Order() {
  SetFlag<event>(kSpareFlag);
  WaitFlag<event>(kSpareFlag);
}

// Rows that start `pitch` lanes apart. With a `step` of 0, each is its first block over and over.
template <class T>
struct Rows {
  LocalTensor<T> first;
  int32_t pitch;
  uint8_t step = 1;
  __aicore__ inline LocalTensor<T> At(int32_t row, int32_t col = 0) const {
    return first[row * pitch + col * step];
  }
  __aicore__ inline int32_t Blocks() const { return pitch * sizeof(T) / 32; }
  __aicore__ inline bool HasNoGaps(int32_t cols) const { return pitch == cols * step; }
  __aicore__ inline Rows From(int32_t col) const { return {At(0, col), pitch, step}; }
  template <class U>
  __aicore__ inline Rows<U> As() const { return {first.template ReinterpretCast<U>(), pitch, step}; }
};

// The few calls that cover a rectangle: each has `repeats` of `mask` lanes, from `row` and `col`.
struct Sweep {
  int32_t rows, cols, width;
  bool goes_down;  // A repeat is a row, and not the next 256 bytes.
  int32_t row = 0, col = 0;
  uint64_t mask = 0;
  uint8_t repeats = 0;
  template <class... Ts>
  __aicore__ inline Sweep(int32_t height, int32_t length, int32_t lane_bytes, const Rows<Ts>&... all)
      : rows(height), cols(length), width(256 / lane_bytes) {
    if (rows > 1 && (all.HasNoGaps(cols) && ...)) {
      cols *= rows;
      rows = 1;
    }
    goes_down = rows > cols / width && ((all.Blocks() <= 255) && ...);
  }
  __aicore__ inline bool Next() {
    if (goes_down && (row += repeats) >= rows) {
      row = 0;
      col += width;
    } else if (!goes_down && (col += mask * repeats) >= cols) {
      col = 0;
      ++row;
    }
    if (row >= rows || col >= cols) return false;
    mask = Least(width, cols - col);
    repeats = Least(255, goes_down ? rows - row : (cols - col) / mask);
    return true;
  }
  template <class T>
  __aicore__ inline LocalTensor<T> In(const Rows<T>& operand) const { return operand.At(row, col); }
  template <class T>
  __aicore__ inline uint8_t Stride(const Rows<T>& operand) const {
    return goes_down ? operand.Blocks() : operand.step * width * sizeof(T) / 32;
  }
};
)";

namespace {

/// The definitions of each name.
using Catalogue = llvm::StringMap<std::string>;

bool is_in_name(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The word after the first `struct`, or before the first function's parameters.
llvm::StringRef name_of(llvm::StringRef definition) {
  for (llvm::StringRef line : llvm::split(definition, '\n')) {
    if (line.consume_front("struct ")) return line.take_while(is_in_name);
    if (!line.starts_with("__aicore__")) continue;
    line = line.split('(').first;
    return line.substr(line.find_last_of(' ') + 1);
  }
  llvm_unreachable("every helper has a name");
}

void add(Catalogue& catalogue, llvm::StringRef definition) {
  catalogue[name_of(definition)] += definition.str() + "\n\n";
}

Catalogue make_catalogue() {
  Catalogue catalogue;
  for (const llvm::StringRef helpers :
       {basic_helpers, transfer_helpers, lanewise_helpers, comparison_helpers, reduction_helpers,
        search_helpers, move_helpers, fill_helpers, matrix_helpers, operand_helpers,
        fixpipe_helpers, queue_helpers, block_helpers}) {
    for (llvm::StringRef definition : llvm::split(helpers.trim(), "\n\n")) {
      if (!definition.consume_front("$ ")) {
        add(catalogue, definition);
        continue;
      }
      const auto [words, pattern] = definition.split('\n');
      for (const llvm::StringRef word : llvm::split(words, ' ')) {
        add(catalogue, llvm::join(llvm::to_vector(llvm::split(pattern, '$')), word));
      }
    }
  }
  return catalogue;
}

/// A function's comment and head, as a declaration. Empty for a type, for overloads, and for a
/// function of one line.
std::string head_of(llvm::StringRef definition) {
  definition = definition.rtrim();
  if (!definition.ends_with("\n}") || definition.contains("\n\n")) return "";
  return definition.split(") {\n").first.str() + ");";
}

/// The same function with no comment and no default arguments, which its head has given.
std::string after_head(llvm::StringRef definition) {
  static const llvm::Regex default_value(R"( = [^,()>]+(\(\))?)");
  while (definition.starts_with("//")) definition = definition.split('\n').second;
  const auto [first, body] = definition.split(") {\n");
  std::string head = first.str();
  while (default_value.match(head)) head = default_value.sub("", head);
  return head + ") {\n" + body.str();
}

class Collector {
 public:
  explicit Collector(bool needs_barriers) : needs_barriers_(needs_barriers) {}

  void declare(llvm::StringRef name) {
    const llvm::StringRef definition = find(name);
    if (definition.empty() || !declared_.insert(name).second) return;
    const std::string head = head_of(definition);
    if (!head.empty()) heads_.push_back(name.str());
    append(text_.declarations, head.empty() ? definition : head, &Collector::declare);
  }

  HelperText finish() {
    for (const std::string& name : heads_) {
      append(text_.definitions, after_head(find(name)), &Collector::define);
    }
    return text_;
  }

 private:
  static llvm::StringRef find(llvm::StringRef name) {
    static const Catalogue catalogue = make_catalogue();
    const auto found = catalogue.find(name);
    return found == catalogue.end() ? llvm::StringRef() : found->second;
  }

  void define(llvm::StringRef name) {
    const llvm::StringRef definition = find(name);
    if (definition.empty() || declared_.contains(name) || !defined_.insert(name).second) return;
    append(text_.definitions, definition, &Collector::define);
  }

  /// Each name that `code` mentions goes to `provide` first.
  void append(std::string& text, llvm::StringRef code,
              void (Collector::*provide)(llvm::StringRef)) {
    std::string kept;
    for (const llvm::StringRef line : llvm::split(code.rtrim(), '\n')) {
      if (!needs_barriers_ && line.ends_with("PipeBarrier<PIPE_V>();")) continue;
      kept += line.str() + "\n";
      for (llvm::StringRef rest = line.split("//").first; !rest.empty();) {
        rest = rest.drop_until(is_in_name);
        (this->*provide)(rest.take_while(is_in_name));
        rest = rest.drop_while(is_in_name);
      }
    }
    text += kept + "\n";
  }

  bool needs_barriers_;
  llvm::StringSet<> declared_;
  llvm::StringSet<> defined_;
  std::vector<std::string> heads_;
  HelperText text_;
};

}  // namespace

HelperText helpers_for(const File& file, llvm::StringRef code) {
  constexpr llvm::StringLiteral scope = "tiles::";
  Collector collector(!file.is_a5());
  for (code = code.split(scope).second; !code.empty(); code = code.split(scope).second) {
    collector.declare(code.take_while(is_in_name));
  }
  return collector.finish();
}

}  // namespace tw::ascend::emit::asc
