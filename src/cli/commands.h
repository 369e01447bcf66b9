// The subcommands of `tilewright`. Each throws the library's errors, which `main` reports.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tw::cli {

struct CompileOptions {
  std::string file;
  std::string kernel;
  std::string stage;
  std::string soc;
  std::string output;
};

struct RunOptions {
  std::string file;
  std::string kernel;
  std::string device;
  std::string soc;
  int64_t blocks = 1;
  std::vector<std::string> arguments;
  /// Each is "INDEX=FILE".
  std::vector<std::string> saves;
};

void list_devices();
void compile(const CompileOptions& options);
void run(const RunOptions& options);

}  // namespace tw::cli
