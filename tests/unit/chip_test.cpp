#include "chip/chip.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>

#include "tilewright/error.h"

namespace tw::chip {
namespace {

template <class Call>
std::string usage_error_of(Call call) {
  try {
    call();
  } catch (const UsageError& error) {
    return error.message();
  }
  return "no error";
}

TEST(Chip, NamesMatchInAnyLetterCase) {
  EXPECT_EQ(find_chip("ascend910b4").name, "Ascend910B4");
  EXPECT_EQ(find_chip("ASCEND950pr_9589").name, "Ascend950PR_9589");
  for (const Chip& chip : chips()) EXPECT_EQ(&find_chip(chip.name), &chip);
}

TEST(Chip, AnAliasNamesTheSameChip) {
  EXPECT_EQ(&find_chip("ascend910_9599"), &find_chip("Ascend950PR_9599"));
}

TEST(Chip, AnUnknownNameListsTheKnownOnes) {
  const std::string message = usage_error_of([] { find_chip("Ascend910B"); });
  EXPECT_TRUE(message.starts_with("unknown chip 'Ascend910B'; expected one of ")) << message;
  for (const Chip& chip : chips()) EXPECT_NE(message.find(chip.name), std::string::npos);
}

TEST(Chip, TheEnvironmentPicksTheDefault) {
  setenv("TILEWRIGHT_SOC", "ascend310p3", 1);
  EXPECT_EQ(default_chip().name, "Ascend310P3");
  setenv("TILEWRIGHT_SOC", "H100", 1);
  EXPECT_TRUE(usage_error_of(default_chip).starts_with("TILEWRIGHT_SOC: unknown chip 'H100'"));
  unsetenv("TILEWRIGHT_SOC");
  EXPECT_EQ(default_chip().name, "Ascend910B1");
}

TEST(Chip, OnlyThe310PLacksPtoAndBf16) {
  for (const Chip& chip : chips()) {
    const bool is_310p = chip.name == "Ascend310P3";
    EXPECT_EQ(chip.has_pto(), !is_310p) << chip.name;
    EXPECT_EQ(chip.architecture->element_types.contains(ElementType::BF16), !is_310p) << chip.name;
  }
}

TEST(Chip, TableHoldsEveryChipWithin100Columns) {
  const std::string table = chip_table();
  for (const Chip& chip : chips()) EXPECT_NE(table.find(chip.name), std::string::npos);
  EXPECT_NE(table.find("dav-c220  192 KiB  512 KiB  64 KiB  64 KiB  128 KiB  1 KiB\n"),
            std::string::npos)
      << table;
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 100U) << line;
}

}  // namespace
}  // namespace tw::chip
