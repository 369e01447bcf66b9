#include "support/environment.h"

#include <cstdio>
#include <cstdlib>

#include "support/files.h"
#include "support/text.h"

namespace tw {

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void log_line(std::string_view message) {
  if (environment_variable("TILEWRIGHT_LOG").value_or("0") == "0") return;
  std::fputs(cat("tilewright: ", message, "\n").c_str(), stderr);
}

bool is_dumping() { return environment_variable("TILEWRIGHT_DUMP_DIR").has_value(); }

void dump_stage(std::string_view kernel, std::string_view suffix, std::string_view contents) {
  const auto folder = environment_variable("TILEWRIGHT_DUMP_DIR");
  if (!folder) return;
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(*folder, reported_by_the_write);
  write_file(std::filesystem::path(*folder) / cat(kernel, ".", suffix), contents);
}

}  // namespace tw
