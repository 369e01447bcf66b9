// The chip table. The figures are those of CANN 9.1's platform files, one <chip>.ini each.

#include "chip/chip.h"

#include <algorithm>
#include <cctype>

#include "support/environment.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::chip {
namespace {

using enum ElementType;

constexpr TypeSet common_types = {I8, I16, I32, I64, U8, U16, U32, U64, F16, F32};

constexpr Architecture dav_m200 = {
    .family = Family::Ascend310P,
    .name = "dav-m200",
    .buffers = {256 * kib, 1024 * kib, 64 * kib, 64 * kib, 256 * kib, 0},
    .bandwidths = {17, 114, 114, 512, 256},
    .element_types = common_types,
};

constexpr Architecture dav_c220 = {
    .family = Family::A2A3,
    .name = "dav-c220",
    .buffers = {192 * kib, 512 * kib, 64 * kib, 64 * kib, 128 * kib, 1 * kib},
    .bandwidths = {32, 110, 86, 512, 256},
    .element_types = common_types | TypeSet{BF16},
};

constexpr Architecture dav_c310 = {
    .family = Family::A5,
    .name = "dav-c310",
    .buffers = {248 * kib, 512 * kib, 64 * kib, 64 * kib, 256 * kib, 4 * kib},
    .bandwidths = {31, 100, 100, 256, 256},
    .element_types = common_types | TypeSet{BF16},
};

bool is_same_name(std::string_view lhs, std::string_view rhs) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::equal(lhs, rhs, {}, lower, lower);
}

}  // namespace

std::span<const Chip> chips() {
  static const Chip table[] = {
      // name, architecture, PTO, cube cores, vector cores, MHz, L2, memory, aliases
      {"Ascend310P3", &dav_m200, "", 8, 7, 1060, 16 * mib, 24'000'000'000},
      {"Ascend910B1", &dav_c220, "a2", 24, 48, 1850, 192 * mib, 64 * gib},
      {"Ascend910B2", &dav_c220, "a2", 24, 48, 1800, 192 * mib, 64 * gib},
      // Its file leaves the memory blank, so that is the 910B2's.
      {"Ascend910B2C", &dav_c220, "a2", 24, 48, 1800, 192 * mib, 64 * gib},
      {"Ascend910B3", &dav_c220, "a2", 20, 40, 1800, 192 * mib, 64 * gib},
      {"Ascend910B4", &dav_c220, "a2", 20, 40, 1500, 96 * mib, 32 * gib},
      {"Ascend910B4-1", &dav_c220, "a2", 20, 40, 1500, 168 * mib, 32 * gib, {"Ascend910B4_1"}},
      {"Ascend910_9362", &dav_c220, "a3", 20, 40, 1500, 168 * mib, 64 * gib},
      {"Ascend910_9363", &dav_c220, "a3", 20, 40, 1500, 168 * mib, 32 * gib},
      {"Ascend910_9372", &dav_c220, "a3", 20, 40, 1800, 192 * mib, 64 * gib},
      {"Ascend910_9381", &dav_c220, "a3", 24, 48, 1800, 192 * mib, 64 * gib},
      {"Ascend910_9382", &dav_c220, "a3", 24, 48, 1800, 192 * mib, 64 * gib},
      {"Ascend910_9391", &dav_c220, "a3", 24, 48, 1850, 192 * mib, 64 * gib},
      {"Ascend910_9392", &dav_c220, "a3", 24, 48, 1850, 192 * mib, 64 * gib},
      {"Ascend950PR_950z", &dav_c310, "a5", 4, 8, 1650, 16 * mib, 24 * gib},
      {"Ascend950PR_9579", &dav_c310, "a5", 28, 56, 1650, 128 * mib, 128 * gib},
      {"Ascend950PR_957b", &dav_c310, "a5", 28, 56, 1650, 112 * mib, 112 * gib},
      {"Ascend950PR_957c", &dav_c310, "a5", 28, 56, 1650, 112 * mib, 84 * gib},
      {"Ascend950PR_957d", &dav_c310, "a5", 28, 56, 1650, 96 * mib, 96 * gib},
      {"Ascend950PR_9589", &dav_c310, "a5", 32, 64, 1650, 128 * mib, 128 * gib},
      {"Ascend950PR_958b", &dav_c310, "a5", 32, 64, 1650, 112 * mib, 112 * gib},
      {"Ascend950PR_9599", &dav_c310, "a5", 36, 72, 1800, 128 * mib, 128 * gib, {"Ascend910_9599"}},
  };
  return table;
}

const Chip& find_chip(std::string_view name) {
  const auto matches = [&](std::string_view known) { return is_same_name(name, known); };
  std::vector<std::string_view> known;
  for (const Chip& chip : chips()) {
    if (matches(chip.name) || std::ranges::any_of(chip.aliases, matches)) return chip;
    known.push_back(chip.name);
    known.insert(known.end(), chip.aliases.begin(), chip.aliases.end());
  }
  throw UsageError(cat("unknown chip '", name, "'; expected one of ", list_text(known, ", ")));
}

const Chip& default_chip() {
  try {
    return find_chip(environment_variable("TILEWRIGHT_SOC").value_or("Ascend910B1"));
  } catch (const UsageError& error) {
    throw UsageError("TILEWRIGHT_SOC: " + error.message());
  }
}

}  // namespace tw::chip
