#include "support/source_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "support/files.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr std::array encodings{"UTF-8", "GB18030", "ISO-8859-1"};

/// They keep the converters' modules loaded, since a launch's threads may quote a line and must not
/// load anything: see loader_lock.h.
[[gnu::used]] const auto held_converters = [] {
  std::array<iconv_t, encodings.size()> held{};
  std::ranges::transform(encodings, held.begin(),
                         [](const char* encoding) { return iconv_open("UTF-8", encoding); });
  return held;
}();

bool is_ascii(unsigned char c) { return c < 0x80; }

std::optional<std::string> convert(std::string_view text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string from(text);
  std::string to(2 * text.size(), '\0');
  char* in = from.data();
  char* out = to.data();
  size_t in_left = from.size();
  size_t out_left = to.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  to.resize(to.size() - out_left);
  return in_left == 0 ? std::optional(std::move(to)) : std::nullopt;
}

/// With its newline, if it has one.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

/// Without a byte-order mark, every second byte of the first few characters is 0.
bool is_utf16(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  return bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) &&
         (bytes[0] == 0) == (bytes[2] == 0) && (bytes[1] == 0) == (bytes[3] == 0);
}

UsageError too_long(const std::string& file) {
  return UsageError(cat("the file is over the limit of ", max_source_bytes >> 20,
                        " MiB for source text; give each kernel a file, and write loops as loops"),
                    {file});
}

Lines read_lines(const std::string& file) {
  Lines lines;
  try {
    const std::string text = read_source(file);
    for (std::string_view rest = text; !rest.empty();) {
      std::string& line = lines.emplace_back(take_line(rest));
      if (line.ends_with('\n')) line.pop_back();
      if (line.ends_with('\r')) line.pop_back();
    }
  } catch (const UsageError&) {
    return {};
  }
  return lines;
}

}  // namespace

std::string to_utf8(std::string_view line) {
  std::string text(line);
  if (std::ranges::all_of(text, is_ascii)) return text;
  for (const char* encoding : encodings) {
    if (std::optional<std::string> converted = convert(line, encoding)) return *converted;
  }
  // A slim container may lack the C library's converters.
  std::ranges::replace_if(text, [](char c) { return !is_ascii(c); }, '?');
  return text;
}

std::string decode_source(std::string_view bytes, const std::string& file) {
  if (bytes.size() > max_source_bytes) throw too_long(file);
  if (is_utf16(bytes)) throw UsageError("the file is in UTF-16; save it as UTF-8", {file});
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  // Line by line, as a file that several people have edited may mix encodings.
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) text += to_utf8(take_line(bytes));
  return text;
}

std::string read_source(const fs::path& path) {
  const std::optional<std::string> bytes = read_file_up_to(path, max_source_bytes);
  if (!bytes) throw too_long(path);
  return decode_source(*bytes, path);
}

std::shared_ptr<const Lines> source_lines(const std::string& file) {
  struct Kept {
    fs::path path;
    fs::file_time_type changed;
    std::shared_ptr<const Lines> lines;
  };
  thread_local Kept last;

  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return std::make_shared<Lines>();
  Kept now{fs::absolute(file, ignored), fs::last_write_time(file, ignored)};
  if (last.lines && last.path == now.path && last.changed == now.changed) return last.lines;
  // A file that was written just now can change again within one tick of its clock.
  const bool is_settled =
      std::chrono::abs(fs::file_time_type::clock::now() - now.changed) > std::chrono::seconds(1);
  now.lines = std::make_shared<Lines>(read_lines(file));
  if (is_settled) last = now;
  return now.lines;
}

}  // namespace tw
