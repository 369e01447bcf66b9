// The subcommands of `tilewright`. Each throws the library's errors, which `main` reports.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tilewright/device.h"

namespace tw::cli {

struct CompileOptions {
  std::string file;
  std::string kernel;
  std::string stage;
  std::string soc;
  std::string output;
  bool insert_sync = false;
  bool may_alias = false;
};

struct CheckOptions {
  std::string file;
  std::string kernel;
  std::string soc;
  bool strict = false;
  bool insert_sync = false;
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
  /// For a C++ file.
  std::vector<std::string> macros;
  std::vector<std::string> include_folders;
  std::string auto_sync;
  ModelOptions model;
  /// Each is a page or a JSON report, by its name.
  std::vector<std::string> reports;
  std::string trace;
};

struct SelftestOptions {
  std::string device;
  std::string soc;
  std::vector<std::string> only;
  std::string report = "tilewright-selftest.json";
};

void list_devices();
void compile(const CompileOptions& options);
/// `arguments` are those of ptoas, after its name.
void ptoas(std::span<const std::string> arguments, std::string_view version);
/// These return false if the kernel has findings, which they have printed.
bool run(const RunOptions& options);
bool check(const CheckOptions& options);
/// Returns false if a kernel has failed.
bool selftest(const SelftestOptions& options);

}  // namespace tw::cli
