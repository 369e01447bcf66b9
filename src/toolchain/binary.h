// The device code of one source file, for all kinds of core. `tilewright cc` puts it in the object.
#pragma once

#include <map>

#include "model/launch.h"
#include "tw/entry.h"

namespace tw::toolchain {

class Image;

/// What is built. Its packed form has a version.
struct BinaryContents {
  struct Entry {
    /// For an entry that does not say.
    compat::Cores cores = compat::Cores::Vector;
    /// Whether it uses variables outside its stack, of which each core then needs its own.
    bool has_variables = false;
  };

  std::string soc;
  bool auto_sync = true;
  /// By symbol.
  std::map<std::string, Entry, std::less<>> entries;
  /// Shared objects. The second is empty if the first serves both kinds of core.
  std::array<std::string, 2> images;

  std::string pack() const;
  /// Takes what starts at this address. Throws UsageError for another version.
  static BinaryContents unpack(const char* packed);
};

struct BinaryLaunch {
  const chip::Chip& chip;
  std::string symbol;
  Location location;
  compat::Cores cores = compat::Cores::Deduced;
  /// Gets the symbol's address, on each core.
  std::function<void(void* address)> call;
  /// The host memory in which `call` has the arguments.
  std::span<const std::byte> arguments;
  int64_t blocks = 1;
  std::vector<model::Tensor> tensors;
  model::Options options;
};

/// Exported for the ACL library.
class TILEWRIGHT_API Binary {
 public:
  /// Throws UsageError.
  explicit Binary(const char* packed);

  /// The chip that it was built for, without loading it. It runs on any of that architecture.
  static std::string soc_of(const char* packed);

  /// Null if there is none.
  const void* find(std::string_view symbol) const;
  /// These throw UsageError.
  compat::Cores cores_for(const BinaryLaunch& launch) const;
  model::Result run(const BinaryLaunch& launch) const;

 private:
  BinaryContents contents_;
  std::array<Image*, 2> images_{};
};

/// Whether undefined bytes may be left in what a parameter of this name points to.
TILEWRIGHT_API bool names_workspace(std::string_view parameter);

}  // namespace tw::toolchain
