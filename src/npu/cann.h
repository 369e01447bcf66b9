// Where CANN, the vendor's toolkit, has its files.
#pragma once

#include <filesystem>
#include <optional>

namespace tw::npu {

class Cann {
 public:
  using Path = std::filesystem::path;

  /// By CANN's own variables, else in its usual folders. Throws UsageError if a variable names no
  /// folder.
  static std::optional<Cann> find();
  /// The same, but none is an error too.
  static Cann get();

  const Path& root() const { return root_; }
  /// An installation that only runs programs has none.
  std::optional<Path> find_compiler() const;
  std::optional<Path> find_ascend_c_headers() const;

  // These throw UsageError for what is missing.
  Path compiler() const;
  Path acl_library() const;
  /// The folder that holds the vendor's pto/pto-inst.hpp.
  Path pto_headers() const;

 private:
  explicit Cann(Path root) : root_(std::move(root)) {}

  /// The first of these that is there, under the root or its folder for this processor.
  std::optional<Path> first_of(std::initializer_list<const char*> files) const;

  Path root_;
};

/// As `uname -m` and CANN's folders spell it.
std::string host_processor();

}  // namespace tw::npu
