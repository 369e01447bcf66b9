#include "toolchain/image.h"

#include <dlfcn.h>
#include <link.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <cstring>

#include "support/text.h"
#include "toolchain/digest.h"
#include "toolchain/elf.h"
#include "toolchain/shared_object.h"

namespace tw::toolchain {
namespace {

std::byte* load(const std::string& bytes) {
  void* handle =
      load_shared_object(bytes, "if another release of Tilewright built it, build it again");
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return reinterpret_cast<std::byte*>(map->l_addr);
}

bool is_users(llvm::StringRef file) {
  return file != llvm::DILineInfo::BadString && !file.contains("include/compat/") &&
         !file.contains("include/tilewright/") && !file.contains("include/c++/") &&
         !file.starts_with("/usr/include/");
}

}  // namespace

Image::Copy::Copy(const Image& image) : image_(image), base_(load(image.bytes_)) {
  for (const auto [offset, bytes] : image.variables_) {
    initial_values_.emplace_back(static_cast<const char*>(at(offset)), bytes);
  }
}

void Image::Copy::reset() {
  for (const auto [range, value] : llvm::zip_equal(image_.variables_, initial_values_)) {
    value.copy(static_cast<char*>(at(range.offset)), range.bytes);
  }
}

Location Image::Copy::locate(const void* address) const {
  const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
  if (offset >= image_.size_) return {};
  const std::scoped_lock lock(image_.mutex_);
  const auto [known, is_new] = image_.locations_.try_emplace(offset);
  if (!is_new) return known->second;

  if (!image_.lines_) {
    const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
    image_.lines_ = llvm::DWARFContext::create(*image_.file_,
                                               llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                               nullptr, "", ignore, ignore);
  }
  const llvm::DIInliningInfo frames = image_.lines_->getInliningInfoForAddress(
      {offset}, {llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath});
  for (unsigned i = 0; i < frames.getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames.getFrame(i);
    if (frame.Line == 0 || !is_users(frame.FileName)) continue;
    // The column would be that of the preprocessed line.
    known->second = {frame.FileName, frame.Line};
    break;
  }
  return known->second;
}

Image& Image::of(std::string_view bytes) {
  static std::mutex mutex;
  static std::map<std::string, Image> images;
  const std::string key = digest({bytes});
  const std::scoped_lock lock(mutex);
  return images.try_emplace(key, bytes).first->second;
}

Image::Image(std::string_view bytes) : bytes_(bytes), file_(read_elf(bytes_)) {
  for (const llvm::object::SymbolRef& symbol : file_->symbols()) {
    if (checked(symbol.getSection()) == file_->section_end()) continue;
    symbols_.emplace(checked(symbol.getName()), checked(symbol.getAddress()));
  }
  for (const llvm::object::SectionRef& section : file_->sections()) {
    if (section.getAddress() == 0) continue;
    size_ = std::max(size_, section.getAddress() + section.getSize());
    if (const llvm::StringRef name = checked(section.getName());
        name == ".data" || name == ".bss") {
      variables_.push_back({section.getAddress(), section.getSize()});
    }
  }
  first_copy_ = std::make_unique<Copy>(*this);
}

Image::~Image() = default;

std::optional<uint64_t> Image::find(std::string_view symbol) const {
  const auto found = symbols_.find(symbol);
  return found == symbols_.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<const Image::Copy> Image::private_copy() {
  const std::scoped_lock lock(mutex_);
  if (idle_copies_.empty()) idle_copies_.push_back(new Copy(*this));
  Copy* copy = idle_copies_.back();
  idle_copies_.pop_back();
  copy->reset();
  return {copy, [this](Copy* done) {
            const std::scoped_lock relock(mutex_);
            idle_copies_.push_back(done);
          }};
}

}  // namespace tw::toolchain
