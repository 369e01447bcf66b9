#include "cli/outputs.h"

#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "support/files.h"
#include "tilewright/error.h"

namespace tw::cli {

void check_writable(const std::string& output) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(output, error);
  // A regular file is replaced by renaming, which takes the right to write its folder.
  const fs::path folder = fs::absolute(output).parent_path() / ".";
  if (fs::is_directory(status)) {
    error = std::make_error_code(std::errc::is_a_directory);
  } else if (fs::status_known(status)) {
    const bool may_write = (!fs::exists(status) || access(output.c_str(), W_OK) == 0) &&
                           (fs::is_other(status) || access(folder.c_str(), W_OK) == 0);
    error.assign(may_write ? 0 : errno, std::generic_category());
  }
  if (error) throw UsageError("cannot write the file: " + error.message(), {output});
}

void protect_input(const std::string& input, const std::string& output) {
  std::error_code either_is_missing;
  if (std::filesystem::is_regular_file(input, either_is_missing) &&
      std::filesystem::equivalent(input, output, either_is_missing)) {
    throw UsageError("this is an input, and inputs are never changed; write to another file",
                     {output});
  }
}

void write_output(const std::string& output, std::string_view text) {
  if (output.empty() || output == "-") {
    std::cout << text;
  } else {
    write_file(output, text);
  }
}

}  // namespace tw::cli
