// Sorting groups of 32 values into records, and merging lists of records.
//
// An undefined value could land anywhere, so it makes all the records of its group undefined. An
// undefined index only travels with its value.

#include <numeric>

#include "model/units/vector_math.h"

namespace tw::model {
namespace {

using namespace vector_unit;
using chip::block_bytes;
namespace costs = chip::vector_costs;

float value_at(const Memory& memory, const Address& address, ElementType type) {
  return float_of(read_lane(memory.data.at(address), size_of(type)), type);
}

bool is_undefined(const Memory& memory, const Address& value, ElementType type) {
  return read_lane(memory.undefined.at(value), size_of(type)) != 0;
}

void sort(const Sort32& op, const Memory& memory, bool moves_data) {
  const Plane& plane = moves_data ? memory.data : memory.undefined;
  const int64_t size = size_of(op.type);
  for (int64_t first = 0; first < op.count; first += sort_group) {
    const int64_t count = std::min(sort_group, op.count - first);
    std::array<float, sort_group> values{};
    std::array<uint64_t, sort_group> records{};
    bool is_lost = false;
    for (int64_t i = 0; i < count; ++i) {
      const Address lane = op.values + ((first + i) * size);
      const float value = value_at(memory, lane, op.type);
      is_lost = is_lost || (!moves_data && is_undefined(memory, lane, op.type));
      int64_t place = i;
      for (; place > 0 && comes_before(value, values[place - 1]); --place) {
        values[place] = values[place - 1];
        records[place] = records[place - 1];
      }
      values[place] = value;
      records[place] = read_lane(plane.at(lane), size) |
                       (read_lane(plane.at(op.indices + ((first + i) * 4)), 4) << 32);
    }
    if (is_lost) records.fill(all_bits);
    std::memcpy(plane.at(op.to + (first * sort_record_bytes)), records.data(),
                count * sort_record_bytes);
  }
}

int64_t records_of(const MergeSort& op) {
  return std::reduce(op.lengths.begin(), op.lengths.end());
}

void merge(const MergeSort& op, const Memory& memory, bool moves_data) {
  const Plane& plane = moves_data ? memory.data : memory.undefined;
  std::vector<uint64_t> records(records_of(op));
  const int64_t bytes = records_of(op) * sort_record_bytes;
  for (int64_t offset = 0; offset < op.repeats * bytes; offset += bytes) {
    std::array<int64_t, 4> taken{};
    const auto head = [&](size_t list) {
      return op.lists[list] + (offset + (taken[list] * sort_record_bytes));
    };
    bool is_lost = false;
    for (uint64_t& record : records) {
      std::optional<size_t> best;
      for (size_t list = 0; list < taken.size(); ++list) {
        if (taken[list] == op.lengths[list]) continue;
        is_lost = is_lost || (!moves_data && is_undefined(memory, head(list), op.type));
        if (!best || comes_before(value_at(memory, head(list), op.type),
                                  value_at(memory, head(*best), op.type))) {
          best = list;
        }
      }
      record = is_lost ? all_bits : read_as<uint64_t>(plane.at(head(*best)));
      ++taken[*best];
    }
    std::memcpy(plane.at(op.to + offset), records.data(), bytes);
  }
}

}  // namespace

void describe(const Sort32& op, Footprint& footprint) {
  footprint.read({op.values, op.count * size_of(op.type)}, block_bytes);
  footprint.read({op.indices, op.count * 4}, block_bytes);
  footprint.write({op.to, op.count * sort_record_bytes}, block_bytes);
}

void execute(const Sort32& op, Memory& memory) { sort(op, memory, true); }
void follow_undefined(const Sort32& op, Memory& memory) { sort(op, memory, false); }

Cost cost_of(const Sort32& op, const chip::Chip& chip) {
  return cost_of_repeats(costs::sort32, units_for(op.count, sort_group));
}

void describe(const MergeSort& op, Footprint& footprint) {
  const int64_t bytes = records_of(op) * sort_record_bytes;
  for (size_t list = 0; list < op.lists.size(); ++list) {
    footprint.read({op.lists[list], op.lengths[list] * sort_record_bytes, {op.repeats, bytes}},
                   sort_record_bytes);
  }
  footprint.write({op.to, op.repeats * bytes}, block_bytes);
}

void execute(const MergeSort& op, Memory& memory) { merge(op, memory, true); }
void follow_undefined(const MergeSort& op, Memory& memory) { merge(op, memory, false); }

Cost cost_of(const MergeSort& op, const chip::Chip& chip) {
  const auto records = static_cast<double>(op.repeats * records_of(op));
  return cost_of_repeats(costs::merge_sort, records / costs::records_per_merge_repeat);
}

}  // namespace tw::model
