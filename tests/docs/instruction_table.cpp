// Prints the instruction table as JSON, from which `make docs` writes docs/instruction-table.md.

#include <cstdio>
#include <nlohmann/json.hpp>

#include "chip/instructions.h"

namespace {

using namespace tw::chip;

nlohmann::json instruction_rows() {
  nlohmann::json rows;
  for (const Instruction& each : instructions()) {
    rows.push_back({{"name", each.spelling},
                    {"pipe", to_string(each.pipe)},
                    {"form", each.form},
                    {"scratch", each.takes_scratch},
                    {"a2a3", each.types(Family::A2A3).text()},
                    {"a5", each.types(Family::A5).text()}});
  }
  return rows;
}

nlohmann::json conversion_rows() {
  nlohmann::json rows;
  for (int index = 0; index <= static_cast<int>(tw::ElementType::F32); ++index) {
    const auto type = static_cast<tw::ElementType>(index);
    rows.push_back({{"from", to_string(type)},
                    {"a2a3", conversions_from(type, Family::A2A3).text()},
                    {"a5", conversions_from(type, Family::A5).text()}});
  }
  return rows;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the tables hold nothing that JSON refuses.
int main() {
  const nlohmann::json tables = {{"instructions", instruction_rows()},
                                 {"conversions", conversion_rows()}};
  std::puts(tables.dump().c_str());
}
