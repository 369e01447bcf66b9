// Results of autotuning on disk: one line of JSON for each search.
//
// Lines are only ever added, and each carries its version. So writers cannot undo each other's
// work, damage costs only the lines that it touches, and files can be joined with `cat`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tw::runtime::tuning {

struct Key {
  std::string kernel;
  /// A digest of every candidate's code, label and block count.
  std::string candidates;
  std::string device;
  std::string chip;
  std::string arguments;

  /// Cycles on the model, else nanoseconds.
  bool counts_cycles() const { return device == "model"; }
};

/// How one candidate did. It has a cost or a reason.
struct Result {
  std::string label;
  std::optional<int64_t> cost;
  std::string reason;
};

/// Nothing here fails. Trouble with a file that the user has named is worth a warning.
class Store {
 public:
  /// An empty name means the file in the cache.
  explicit Store(const std::string& file) : path_(file) {}

  /// From the last whole line with this key.
  std::optional<std::vector<Result>> find(const Key& key) const;
  void add(const Key& key, const std::vector<Result>& results) const;

 private:
  std::string contents() const;
  void complain(const std::string& cause) const;

  std::filesystem::path path_;
};

}  // namespace tw::runtime::tuning
