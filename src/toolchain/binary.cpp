// The packed form is a head, and then fields, each after a line with its length: the chip, the
// auto-sync switch, the two images, the number of entries, and a symbol and two digits for each.

#include "toolchain/binary.h"

#include <cstring>

#include "support/text.h"
#include "toolchain/image.h"

namespace tw::toolchain {
namespace {

using compat::Cores;
using model::CoreKind;

constexpr std::string_view head = "tilewright device code 1\n";

class FieldReader {
 public:
  explicit FieldReader(const char* packed) : next_(packed + head.size()) {
    if (std::strncmp(packed, head.data(), head.size()) != 0) {
      throw UsageError("another release of Tilewright built this program; build it again");
    }
  }

  std::string_view next() {
    char* end = nullptr;
    const size_t length = std::strtoull(next_, &end, 10);
    next_ = end + 1 + length;
    return {end + 1, length};
  }

 private:
  const char* next_;
};

model::BlockShape shape_of(Cores cores, const chip::Chip& chip) {
  if (chip.family() == chip::Family::Ascend310P) return {CoreKind::Whole};
  if (cores == Cores::Vector) return {CoreKind::Vector};
  return {CoreKind::Cube, static_cast<int>(cores) - static_cast<int>(Cores::Cube)};
}

UsageError missing_entry(const BinaryLaunch& launch) {
  return UsageError(
      "the device code lacks this entry; it and its launch must stand outside any #if on "
      "__CCE_AICORE__, __NPU_ARCH__ or the kind of core",
      launch.location);
}

}  // namespace

std::string BinaryContents::pack() const {
  std::string packed(head);
  const auto add = [&](std::string_view field) { packed.append(cat(field.size(), "\n")) += field; };
  add(soc);
  add(auto_sync ? "1" : "0");
  for (const std::string& image : images) add(image);
  add(cat(entries.size()));
  for (const auto& [symbol, entry] : entries) {
    add(symbol);
    add(cat(static_cast<int>(entry.cores), entry.has_variables ? 1 : 0));
  }
  return packed;
}

BinaryContents BinaryContents::unpack(const char* packed) {
  FieldReader fields(packed);
  BinaryContents contents{std::string(fields.next()), fields.next() == "1"};
  for (std::string& image : contents.images) image = fields.next();
  for (int left = std::stoi(std::string(fields.next())); left > 0; --left) {
    const std::string_view symbol = fields.next();
    const std::string_view digits = fields.next();
    contents.entries.emplace(symbol, Entry{static_cast<Cores>(digits[0] - '0'), digits[1] == '1'});
  }
  return contents;
}

Binary::Binary(const char* packed) : contents_(BinaryContents::unpack(packed)) {
  const auto& [first, second] = contents_.images;
  images_[0] = &Image::of(first);
  images_[1] = second.empty() ? images_[0] : &Image::of(second);
  contents_.images = {};
}

std::string Binary::soc_of(const char* packed) { return std::string(FieldReader(packed).next()); }

const void* Binary::find(std::string_view symbol) const {
  const std::optional<uint64_t> offset = images_[0]->find(symbol);
  return offset ? images_[0]->first_copy().at(*offset) : nullptr;
}

Cores Binary::cores_for(const BinaryLaunch& launch) const {
  const auto entry = contents_.entries.find(launch.symbol);
  if (entry == contents_.entries.end()) throw missing_entry(launch);
  return launch.cores != Cores::Deduced ? launch.cores : entry->second.cores;
}

model::Result Binary::run(const BinaryLaunch& launch) const {
  if (const chip::Chip& own = chip::find_chip(contents_.soc);
      own.family() != launch.chip.family()) {
    throw UsageError(cat("this kernel was built for ", own.architecture->name, " (", own.name,
                         "), and cannot run on ", launch.chip.name, ", which is ",
                         launch.chip.architecture->name),
                     launch.location);
  }
  const Cores cores = cores_for(launch);
  const bool has_variables = contents_.entries.at(launch.symbol).has_variables;

  const auto part_in = [&](Image* image) -> native::PartSource {
    const std::optional<uint64_t> offset = image->find(launch.symbol);
    if (!offset) throw missing_entry(launch);
    return [&launch, image, offset, has_variables] {
      const std::shared_ptr<const Image::Copy> copy =
          has_variables
              ? image->private_copy()
              : std::shared_ptr<const Image::Copy>(std::shared_ptr<void>(), &image->first_copy());
      return native::Part{copy, [&launch, address = copy->at(*offset)] { launch.call(address); }};
    };
  };
  return native::run({.chip = &launch.chip,
                      .entry = launch.location,
                      .shape = shape_of(cores, launch.chip),
                      .vector = part_in(images_[cores == Cores::Cube ? 1 : 0]),
                      .cube = part_in(images_[cores == Cores::Vector ? 0 : 1]),
                      .blocks = launch.blocks,
                      .tensors = launch.tensors,
                      .arguments = launch.arguments,
                      .auto_sync = contents_.auto_sync,
                      .options = launch.options});
}

bool names_workspace(std::string_view parameter) {
  return llvm::StringRef(parameter).contains_insensitive("workspace");
}

}  // namespace tw::toolchain
