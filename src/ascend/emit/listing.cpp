#include "ascend/emit/listing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "ascend/emit/line_marks.h"

namespace tw::ascend::emit {
namespace {

bool is_in_word(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Takes the next word off the text. Empty at its end.
llvm::StringRef take_word(llvm::StringRef& text) {
  text = text.drop_until(is_in_word);
  const llvm::StringRef word = text.take_while(is_in_word);
  text = text.drop_front(word.size());
  return word;
}

std::string guard_end(llvm::StringRef macro) { return "#endif  // " + macro.str(); }

}  // namespace

size_t Listing::add(std::string text, std::string owner) {
  lines_.push_back({std::move(text), std::move(owner), depth_});
  return lines_.size() - 1;
}

void Listing::fill(size_t line, std::string text, std::string owner) {
  lines_[line].text = std::move(text);
  lines_[line].owner = std::move(owner);
}

void Listing::open(const std::string& head) {
  add(head.empty() ? "{" : head + " {");
  ++depth_;
}

void Listing::reopen(const std::string& head) {
  --depth_;
  open("} " + head);
}

void Listing::close() {
  --depth_;
  add("}");
}

void Listing::open_guard(llvm::StringRef macro) {
  const auto backwards = llvm::reverse(lines_);
  const auto last =
      llvm::find_if(backwards, [](const Line& line) { return !is_line_mark(line.text); });
  if (last != backwards.end() && last->text == guard_end(macro)) {
    lines_.erase(std::prev(last.base()));
  } else {
    add("#if defined(" + macro.str() + ")");
  }
}

void Listing::close_guard(llvm::StringRef macro) { add(guard_end(macro)); }

std::string Listing::print() const {
  llvm::StringMap<llvm::SmallVector<size_t, 2>> unmentioned;
  std::vector<size_t> needed;
  for (const auto [number, line] : llvm::enumerate(lines_)) {
    if (line.owner.empty()) {
      needed.push_back(number);
    } else {
      unmentioned[line.owner].push_back(number);
    }
  }
  for (size_t next = 0; next < needed.size(); ++next) {
    if (is_line_mark(lines_[needed[next]].text)) continue;
    for (llvm::StringRef rest = lines_[needed[next]].text; !rest.empty();) {
      const auto found = unmentioned.find(take_word(rest));
      if (found == unmentioned.end()) continue;
      llvm::append_range(needed, found->second);
      unmentioned.erase(found);
    }
  }
  llvm::sort(needed);

  std::string text;
  for (const size_t number : needed) {
    const Line& line = lines_[number];
    if (line.text.empty()) continue;
    if (line.text.front() != '#') text.append(static_cast<size_t>(line.depth) * 2, ' ');
    text.append(line.text).push_back('\n');
  }
  // What the caller prints next comes from none of these operations.
  if (llvm::any_of(lines_, [](const Line& line) { return is_line_mark(line.text); })) {
    text += line_mark({}) + "\n";
  }
  return text;
}

bool mentions(llvm::StringRef text, llvm::StringRef name) {
  while (!text.empty()) {
    if (take_word(text) == name) return true;
  }
  return false;
}

}  // namespace tw::ascend::emit
