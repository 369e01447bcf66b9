// Rewrites what CANN's compiler adds to C++, in a file that has been preprocessed.
//
//   given:   __global__ __vector__ void f(float* x) { BODY }     f<<<8, nullptr, s>>>(p);
//   device:  [[used]] void f(float* x) { BODY }                  (configure(8, nullptr, s), f(p));
//   host:    void f(float* x) { launch({binary, "f"}, x); }      the same
//
// Working after the preprocessor finds them in macros and included files too. Every line keeps its
// number, so that the compiler's messages and the model's findings name the user's lines.
#pragma once

#include <string>

#include "tilewright/error.h"
#include "toolchain/tokens.h"
#include "tw/entry.h"

namespace tw::toolchain {

using compat::Cores;

/// The definition of a `__global__` function.
struct Entry {
  std::string name;
  /// With its namespaces.
  std::string full_name;
  Location location;
  Cores cores = Cores::Deduced;
  bool is_template = false;
  std::vector<std::string> parameters;
};

class Source {
 public:
  /// Throws CompileError.
  explicit Source(std::string preprocessed);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& text() const { return text_; }
  const std::vector<Entry>& entries() const { return entries_; }
  /// Whether it declares or launches an entry.
  bool mentions_entries() const { return mentions_entries_; }
  bool is_ascend_c() const { return text_.find("compat/kernel_operator.h") != std::string::npos; }
  /// The user's functions that return void and are no entries, which one may have been meant to be.
  const std::vector<Entry>& plain_functions() const { return plain_functions_; }

  std::string for_device() const;
  /// `binary_file` holds the device code. It is empty if there are no entries.
  std::string for_host(const std::string& binary_file) const;

 private:
  class Scanner;

  /// Replaces bytes of the text, but for the line ends and markers among them.
  struct Edit {
    enum class Pass : uint8_t { Both, Host, Device };

    size_t begin;
    size_t end;
    std::string text;
    Pass pass = Pass::Both;
  };

  std::string edited(Edit::Pass pass) const;

  std::string text_;
  std::vector<Entry> entries_;
  std::vector<Entry> plain_functions_;
  std::vector<Edit> edits_;
  bool mentions_entries_ = false;
};

}  // namespace tw::toolchain
