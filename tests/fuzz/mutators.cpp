#include "mutators.h"

#include <llvm/ADT/StringExtras.h>

#include "toolchain/digest.h"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace tw::fuzz {
namespace {

using llvm::StringRef;

constexpr StringRef numbers[] = {"0",
                                 "1",
                                 "-1",
                                 "2",
                                 "3",
                                 "16",
                                 "33",
                                 "255",
                                 "4096",
                                 "65536",
                                 "16777216",
                                 "2147483647",
                                 "2147483648",
                                 "4294967296",
                                 "9223372036854775807",
                                 "-9223372036854775808",
                                 "18446744073709551615"};
constexpr StringRef types[] = {
    "i0",           "i1",        "i4",   "i8",  "ui8", "si16",  "i32",    "ui64", "i64",
    "i128",         "f16",       "bf16", "f32", "f64", "index", "f8E5M2", "none", "vector<2xf32>",
    "tensor<1xi8>", "(i8) -> i8"};
constexpr StringRef attributes[] = {"unit", "true", "\"\"", "[]",       "{}",
                                    "@f",   "1.5",  "i8",   "1 : i128", "array<i32>"};

template <class Range>
StringRef pick(const Range& items, Random& random) {
  return items[random() % std::size(items)];
}

bool is_in_word(char c) { return llvm::isAlnum(c) || StringRef("_.%!#@").contains(c); }

/// The runs of characters that pass the test. At least one, which may be empty.
std::vector<StringRef> runs_of(StringRef text, llvm::function_ref<bool(char)> test) {
  std::vector<StringRef> runs;
  for (StringRef rest = text.drop_until(test); !rest.empty(); rest = rest.drop_until(test)) {
    rest = rest.drop_front(runs.emplace_back(rest.take_while(test)).size());
  }
  if (runs.empty()) runs.push_back(text.take_front(0));
  return runs;
}

/// Another word with the same first character if there is one, so that a value replaces a value.
StringRef similar(StringRef word, std::vector<StringRef> words, Random& random) {
  std::erase_if(words, [&](StringRef each) { return each == word || each[0] != word[0]; });
  return words.empty() ? word : pick(words, random);
}

bool starts_section(StringRef line) {
  const auto [kind, length] = line.split(' ');
  return llvm::is_contained({"tile", "pto", "source", "binary"}, kind) && !length.empty() &&
         llvm::all_of(length, llvm::isDigit);
}

std::string with_right_lengths(StringRef sections) {
  std::vector<StringRef> heads = runs_of(sections, [](char c) { return c != '\n'; });
  std::erase_if(heads, std::not_fn(starts_section));
  std::string mended;
  for (const auto [index, head] : llvm::enumerate(heads)) {
    const char* end = index + 1 < heads.size() ? heads[index + 1].begin() : sections.end();
    const StringRef contents = StringRef(head.end(), end - head.end()).substr(1);
    mended += (head.split(' ').first + " " + llvm::Twine(contents.size()) + "\n" + contents).str();
  }
  return mended;
}

}  // namespace

void mutate_bytes(std::string& bytes, Random& /*random*/) {
  const size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

void mutate_text(std::string& text, Random& random) {
  const std::vector<StringRef> words = runs_of(text, is_in_word);
  const std::vector<StringRef> lines = runs_of(text, [](char c) { return c != '\n'; });
  const StringRef word = pick(words, random);
  const StringRef line = pick(lines, random);
  const auto replace = [&](StringRef part, const llvm::Twine& with) {
    text.replace(part.data() - text.data(), part.size(), with.str());
  };
  switch (random() % 12) {
    case 0: return replace(word, "");
    case 1: return replace(word, pick(words, random));
    case 2:
    case 3: return replace(word, similar(word, words, random));
    case 4: return replace(word, random() % 2 ? pick(types, random) : pick(attributes, random));
    case 5: return replace(pick(runs_of(text, llvm::isDigit), random), pick(numbers, random));
    case 6: return replace(line, "");
    case 7: return replace(line, pick(lines, random) + "\n" + line);
    case 8: {
      // A type must change in all its places for the text to stay well formed.
      const StringRef old = random() % 2 ? pick(types, random) : word;
      if (old.empty()) return;
      const bool is_number = llvm::isDigit(old[0]);
      text = llvm::join(llvm::split(text, old),
                        is_number ? pick(numbers, random) : pick(types, random));
      return;
    }
    default: return mutate_bytes(text, random);
  }
}

void mutate_kernel_file(std::string& bytes, Random& random) {
  if (random() % 32 == 0) return mutate_bytes(bytes, random);
  std::string sections = StringRef(bytes).split('\n').second.split('\n').second.str();
  mutate_text(sections, random);
  if (random() % 8 != 0) sections = with_right_lengths(sections);
  bytes = "\x89tilewright kernels 1\n" + toolchain::digest({sections}) + "\n" + sections;
}

}  // namespace tw::fuzz
