#include "npu/card.h"

#include <llvm/ADT/ScopeExit.h>

#include <map>
#include <mutex>

#include "npu/acl.h"
#include "support/environment.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::npu {
namespace {

/// Gives the thread its context back when it goes, for whoever else calls ACL on it.
auto keep_context(const Acl& acl) {
  aclrtContext before = nullptr;
  if (acl.get_context.function(&before) != ACL_SUCCESS) {
    // To have none is no failure, so it must not be told as part of a later one.
    before = nullptr;
    acl.recent_message.function();
  }
  return llvm::scope_exit([&acl, before] {
    // This fails only if that context has gone, which leaves nothing to give back.
    if (before != nullptr) acl.set_context.function(before);
  });
}

/// No limit where the release or the chip cannot tell.
int count_cores(int index, aclrtDevAttr kind) {
  const Acl& acl = Acl::get();
  int64_t count = 0;
  const bool is_told =
      acl.device_info && acl.device_info.function(index, kind, &count) == ACL_SUCCESS && count > 0;
  acl.recent_message.function();
  return is_told ? static_cast<int>(count) : std::numeric_limits<int>::max();
}

/// For a variant that the table lacks, the smallest chip of its series. Null for another series.
const chip::Chip* closest_chip(llvm::StringRef soc) {
  for (const chip::Chip& chip : chip::chips()) {
    if (soc.str() == chip.name || llvm::is_contained(chip.aliases, soc.str())) return &chip;
  }
  // A plain "Ascend910B" is an older architecture.
  for (const char* series :
       {"Ascend310P", "Ascend910B2", "Ascend910B4", "Ascend910_93", "Ascend950"}) {
    const auto is_of_series = [&](const chip::Chip& chip) { return chip.name.starts_with(series); };
    if (soc.starts_with(series)) return &*llvm::find_if(chip::chips(), is_of_series);
  }
  return nullptr;
}

}  // namespace

int count_cards() {
  const Acl& acl = Acl::get();
  uint32_t count = 0;
  const aclError code = acl.count_devices.function(&count);
  if (code != ACL_ERROR_RT_NO_DEVICE) acl.check(acl.count_devices.name, code);
  if (count > 0) return static_cast<int>(count);
  throw UsageError(
      "CANN and its driver are there, but no card is; see whether `npu-smi info` lists one, and "
      "whether ASCEND_RT_VISIBLE_DEVICES hides it; a container needs /dev/davinci*");
}

std::shared_ptr<const Card> Card::open(int index) {
  if (const int count = count_cards(); index >= count) {
    throw UsageError(cat("there is no card ", index, "; this process sees ",
                         count_text(count, "card"), ", numbered from 0"));
  }
  static std::mutex mutex;
  static std::map<int, std::shared_ptr<const Card>> opened;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Card>& card = opened[index];
  if (!card) card = std::shared_ptr<const Card>(new Card(index));
  return card;
}

Card::Card(int index) : index_(index) {
  const Acl& acl = Acl::get();
  const auto kept = keep_context(acl);
  acl.set_device(index);
  acl.get_context(&context_);
  soc_ = llvm::StringRef(acl.soc_name.function());
  cube_cores_ = count_cores(index, ACL_DEV_ATTR_AICORE_CORE_NUM);
  vector_cores_ = count_cores(index, ACL_DEV_ATTR_VECTOR_CORE_NUM);
  log_line(cat("card ", index, " is an ", soc_));
}

const chip::Chip& Card::chip(const chip::Chip* named) const {
  const chip::Chip* found = closest_chip(soc_);
  if (named == nullptr && found == nullptr) {
    throw UsageError(cat("card ", index_, " calls its chip '", soc_,
                         "', which Tilewright does not know; if one in `tilewright devices` has "
                         "the same architecture, name that in TILEWRIGHT_SOC"));
  }
  if (named != nullptr && found != nullptr && named->family() != found->family()) {
    throw UsageError(cat("the work is meant for ", named->name, " (", named->architecture->name,
                         "), but card ", index_, " is an ", soc_, " (", found->architecture->name,
                         "); name no chip, and unset TILEWRIGHT_SOC, to use the card's"));
  }
  return named != nullptr ? *named : *found;
}

void Card::enter(const std::function<void()>& calls) const {
  const Acl& acl = Acl::get();
  const auto kept = keep_context(acl);
  acl.set_context(context_);
  calls();
}

void Card::release(const std::function<void()>& calls) const noexcept {
  try {
    enter(calls);
  } catch (const Error& error) {
    log_line(error.message());
  }
}

void Card::write(void* on_card, const void* source, size_t bytes) const {
  if (bytes == 0) return;
  enter([&] { Acl::get().copy(on_card, bytes, source, bytes, ACL_MEMCPY_HOST_TO_DEVICE); });
}

void Card::read(void* destination, const void* on_card, size_t bytes) const {
  if (bytes == 0) return;
  enter([&] { Acl::get().copy(destination, bytes, on_card, bytes, ACL_MEMCPY_DEVICE_TO_HOST); });
}

void Card::copy(void* on_card, const void* also_on_card, size_t bytes) const {
  if (bytes == 0) return;
  enter([&] { Acl::get().copy(on_card, bytes, also_on_card, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE); });
}

void Card::clear(void* on_card, size_t bytes) const {
  if (bytes != 0) enter([&] { Acl::get().fill(on_card, bytes, 0, bytes); });
}

uint64_t Card::sync_address() const {
  const Acl& acl = Acl::get();
  uint64_t address = 0;
  enter([&] {
    if (void* pointer = nullptr; acl.sync_address) {
      acl.sync_address(&pointer);
      address = reinterpret_cast<uintptr_t>(pointer);
    } else if (uint32_t bytes = 0; acl.old_sync_address) {
      acl.old_sync_address(&address, &bytes);
    } else {
      throw UsageError("this CANN gives no address for signals between cores; upgrade it");
    }
  });
  return address;
}

Memory::Memory(std::shared_ptr<const Card> card, size_t bytes)
    : card_(std::move(card)), size_(bytes) {
  if (bytes == 0) return;
  // The 310P moves only whole blocks, so its last may reach past the end of a tensor.
  const size_t padded = bytes + chip::block_bytes;
  try {
    card_->enter([&] { Acl::get().allocate(&data_, padded, ACL_MEM_MALLOC_HUGE_FIRST); });
  } catch (const UsageError& error) {
    throw UsageError(
        cat("cannot allocate ", bytes, " bytes on card ", card_->index(), ": ", error.message()));
  }
}

Memory::~Memory() {
  if (data_ != nullptr) card_->release([&] { Acl::get().free(data_); });
}

}  // namespace tw::npu
