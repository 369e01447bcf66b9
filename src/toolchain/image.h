// The device code of a file for one kind of core: a shared object, loaded into this process.
#pragma once

#include <map>
#include <mutex>

#include "native/launch.h"

namespace llvm {
class DWARFContext;
namespace object {
class ObjectFile;
}
}  // namespace llvm

namespace tw::toolchain {

/// Never unloaded, as sites are known by its addresses.
class Image {
 public:
  /// One load of it, with variables of its own.
  class Copy : public native::Code {
   public:
    explicit Copy(const Image& image);

    Location locate(const void* address) const override;
    std::span<const std::byte> extent() const override { return {base_, image_.size_}; }
    void* at(uint64_t offset) const { return base_ + offset; }
    /// Gives the variables the values that they started with.
    void reset();

   private:
    const Image& image_;
    std::byte* base_;
    std::vector<std::string> initial_values_;
  };

  /// The same for the same bytes. Throws UsageError if they cannot be loaded.
  static Image& of(std::string_view bytes);
  explicit Image(std::string_view bytes);
  ~Image();

  /// Its offset.
  std::optional<uint64_t> find(std::string_view symbol) const;
  /// The one that all cores share, for code without variables.
  const Copy& first_copy() const { return *first_copy_; }
  /// One that nobody else uses for as long as the result is kept, with its variables reset.
  std::shared_ptr<const Copy> private_copy();

 private:
  struct Range {
    uint64_t offset;
    uint64_t bytes;
  };

  std::string bytes_;
  std::unique_ptr<llvm::object::ObjectFile> file_;
  std::map<std::string, uint64_t, std::less<>> symbols_;
  std::vector<Range> variables_;
  size_t size_ = 0;
  std::unique_ptr<Copy> first_copy_;

  mutable std::mutex mutex_;
  mutable std::unique_ptr<llvm::DWARFContext> lines_;
  mutable std::map<uint64_t, Location> locations_;
  std::vector<Copy*> idle_copies_;
};

}  // namespace tw::toolchain
