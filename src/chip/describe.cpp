// The chip table as text, for people.

#include <algorithm>

#include "chip/chip.h"
#include "support/text.h"

namespace tw::chip {
namespace {

using Row = std::vector<std::string>;

/// In the largest unit that divides it: "192 KiB", "24 GB".
std::string bytes_text(int64_t bytes) {
  if (bytes == 0) return "-";
  constexpr std::pair<int64_t, std::string_view> units[] = {
      {gib, "GiB"}, {1'000'000'000, "GB"}, {mib, "MiB"}, {kib, "KiB"}};
  for (const auto& [size, name] : units) {
    if (bytes % size == 0) return cat(bytes / size, " ", name);
  }
  return cat(bytes, " B");
}

template <class... Cells>
Row row(const Cells&... cells) {
  return {cat(cells)...};
}

std::string aligned(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& cells : rows) {
    for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const Row& cells : rows) {
    for (size_t i = 0; i < cells.size(); ++i) {
      text.append(cells[i]).append(widths[i] - cells[i].size() + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace

std::string chip_table() {
  std::vector<Row> models = {
      row("Chip", "Core", "PTO", "Cube", "Vector", "MHz", "L2", "Memory", "Also named")};
  std::vector<const Architecture*> architectures;
  for (const Chip& chip : chips()) {
    models.push_back(row(chip.name, chip.architecture->name, chip.has_pto() ? chip.pto_arch : "-",
                         chip.cube_cores, chip.vector_cores, chip.clock_mhz,
                         bytes_text(chip.l2_bytes), bytes_text(chip.memory_bytes),
                         list_text(chip.aliases, ", ")));
    if (std::ranges::count(architectures, chip.architecture) == 0) {
      architectures.push_back(chip.architecture);
    }
  }

  std::vector<Row> buffers = {row("Buffers", "UB", "L1", "L0A", "L0B", "L0C", "Bias")};
  std::vector<Row> rates = {
      row("Bytes/cycle", "Memory", "L2 read", "L2 write", "L1 to L0A", "L1 to L0B")};
  std::vector<Row> types = {row("Types", "")};
  for (const Architecture* core : architectures) {
    const Buffers& size = core->buffers;
    const Bandwidths& rate = core->bandwidths;
    buffers.push_back(row(core->name, bytes_text(size.unified), bytes_text(size.l1),
                          bytes_text(size.l0a), bytes_text(size.l0b), bytes_text(size.l0c),
                          bytes_text(size.bias)));
    rates.push_back(
        row(core->name, rate.memory, rate.l2_read, rate.l2_write, rate.l1_to_l0a, rate.l1_to_l0b));
    types.push_back(row(core->name, core->element_types.text()));
  }
  return cat(aligned(models), "\n", aligned(buffers), "\n", aligned(rates), "\n", aligned(types));
}

}  // namespace tw::chip
