#include "support/npy_header.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "support/text.h"
#include "tilewright/error.h"

namespace tw {
namespace {

class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    parse_list("{", "}", [&] {
      const std::string_view key = parse_string();
      if (missing.erase(key) == 0) fail(cat("the key '", key, "' is unknown or repeated"));
      expect(":");
      if (key == "descr") header.descr = parse_descr();
      if (key == "fortran_order") header.fortran_order = parse_bool();
      if (key == "shape") parse_list("(", ")", [&] { header.shape.push_back(parse_size()); });
    });
    if (!missing.empty()) fail(cat("the key '", *missing.begin(), "' is missing"));
    skip_spaces();
    if (!rest_.empty()) fail("expected nothing after '}'");
    return header;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw UsageError(cat("the .npy header is broken: ", cause), {file_});
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(cat("expected '", token, "'"));
  }

  /// Items between brackets, with commas between them and perhaps one after.
  void parse_list(std::string_view open, std::string_view close, auto parse_item) {
    expect(open);
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view parse_string() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    const bool is_text = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    if (quote == '\0' || text.size() == rest_.size() || !is_text) fail("expected a quoted name");
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  std::string_view parse_descr() {
    if (!accept("[")) return parse_string();
    throw UsageError("kernels cannot take a structured array; save each field by itself", {file_});
  }

  bool parse_bool() {
    if (accept("True")) return true;
    if (!accept("False")) fail("expected True or False");
    return false;
  }

  int64_t parse_size() {
    skip_spaces();
    int64_t size = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (error != std::errc{} || size < 0) fail("expected a size from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 marked long integers.
    return size;
  }

  std::string_view rest_;
  const std::string& file_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text, const std::string& file) {
  return HeaderParser(text, file).parse();
}

std::string print_npy_header(const NpyHeader& header) {
  return cat("{'descr': '", header.descr,
             "', 'fortran_order': ", header.fortran_order ? "True" : "False", ", 'shape': (",
             list_text(header.shape, ", "), header.shape.size() == 1 ? "," : "", "), }");
}

}  // namespace tw
