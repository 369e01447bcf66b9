#include <iostream>

#include "chip/chip.h"
#include "cli/commands.h"
#include "support/text.h"
#include "tilewright/detail/npu.h"

namespace tw::cli {
namespace {

/// A line for each card, or for why there is none.
std::string cards_text() {
  std::string text;
  try {
    for (int index = 0, count = detail::count_cards(); index < count; ++index) {
      const std::string name = cat("npu:", index);
      try {
        text += cat("  ", Device(name).description(), "\n");
      } catch (const Error& error) {
        text += cat("  ", name, ": ", error.message(), "\n");
      }
    }
  } catch (const Error& error) {
    return cat("  npu: none: ", error.message(), "\n");
  }
  return text;
}

}  // namespace

void list_devices() {
  const std::string cpu = Device("cpu").description();
  const std::string model = Device("model").description();
  std::cout << "Devices\n  " << cpu << "\n  " << model << "\n"
            << cards_text() << "\n"
            << chip::chip_table();
}

}  // namespace tw::cli
