// The user's C++ compiler, and a folder for what passes to and from it.
#pragma once

#include <filesystem>

#include "support/interrupts.h"
#include "support/leftovers.h"
#include "tilewright/error.h"
#include "toolchain/flags.h"

namespace tw::toolchain {

/// Where this copy of Tilewright has its files, installed or not.
struct Installation {
  std::filesystem::path libraries;
  std::filesystem::path headers;

  /// Throws UsageError if the headers are missing.
  static const Installation& get();

  std::filesystem::path compat_headers() const { return headers / "compat"; }
};

/// The compiler has refused a file.
struct CompilerFailure {
  std::string messages;
};

class Compiler {
 public:
  enum class Pass : uint8_t { Host, Vector, Cube };

  struct Unusable : UsageError {
    using UsageError::UsageError;
  };

  /// This one, else $CXX, else c++. Throws `Unusable` if it cannot be run.
  explicit Compiler(const std::string& program = {});
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;

  const std::string& name() const { return command_.front(); }
  /// Its command and its version.
  const std::string& identity() const { return identity_; }
  bool is_clang() const;

  /// A name that has not been given out yet, in a folder that goes with this object.
  std::string scratch_file(std::string_view suffix) const;

  /// Returns what it printed. Throws CompilerFailure. Safe from several threads.
  std::string run(const Words& arguments) const;
  /// Lets it print for itself, and returns whether it has succeeded.
  bool run_in_the_open(const Words& arguments) const;

  /// Waits for work that another thread does with this compiler. An interrupt ends all such work.
  template <class T>
  T await(std::future<T>& work) const {
    while (work.wait_for(patience) != std::future_status::ready) heed_interrupt();
    // Ctrl-C reaches the compiler too, whose failure then means nothing.
    heed_interrupt();
    return work.get();
  }

  /// What makes the compatible headers visible.
  static Words header_flags(const chip::Chip& chip);
  /// Those, and all else with which CANN's compiler would preprocess a file of kernels.
  Words preprocessor_flags(const DeviceFlags& flags, Pass pass) const;
  std::string preprocess(const std::string& file, Words flags) const;

 private:
  int execute(const Words& arguments, const std::string* log) const;
  void heed_interrupt() const;

  Words command_;
  std::string program_;
  std::string identity_;
  TemporaryFolder folder_;
  mutable std::atomic<bool> is_interrupted_ = false;
  mutable std::atomic<int> files_ = 0;
};

/// 2201 for dav-c220.
int npu_arch_of(const chip::Chip& chip);

/// The compatible headers need it, whatever a build asks for.
inline constexpr const char* kernel_standard = "-std=gnu++20";

}  // namespace tw::toolchain
