// The vector unit below .pto: its masks and strides, against the formula for a lane's address, and
// the scratch and the cycles of the library's expansions.

#include <gmock/gmock.h>

#include <cstring>
#include <random>
#include <set>

#include "model/tiles/library.h"
#include "rig.h"

namespace tw::model {
namespace {

using testing::ElementsAre;

constexpr int64_t operand_bytes = 16384;

struct Buffer {
  std::vector<std::byte> data = std::vector<std::byte>(3 * operand_bytes);
  std::vector<std::byte> undefined = data;
  Memory memory{{{data.data()}}, {{undefined.data()}}};

  template <class T>
  T get(int64_t offset) const {
    T value;
    std::memcpy(&value, &data[offset], sizeof value);
    return value;
  }

  template <class T>
  void put(int64_t offset, T value) {
    std::memcpy(&data[offset], &value, sizeof value);
  }
};

std::set<int64_t> bytes_of(const std::vector<Access>& accesses) {
  std::set<int64_t> bytes;
  for (const Access& access : accesses) {
    access.region.for_each_run([&](Range range) {
      for (int64_t at = range.begin; at < range.end; ++at) bytes.insert(at);
    });
  }
  return bytes;
}

/// The offset of each enabled lane, in order.
std::vector<int64_t> lanes_of(const Strided& operand, const Sweep& sweep, int64_t size) {
  const int64_t width = 256 / size;
  const bool counts = sweep.mask == Sweep::Mask::Count;
  std::vector<int64_t> offsets;
  for (int64_t call = 0; call < sweep.calls; ++call) {
    for (int64_t i = 0; i < (counts ? sweep.lanes : sweep.repeats * width); ++i) {
      const int64_t lane = i % width;
      if (sweep.mask == Sweep::Mask::Prefix && lane >= sweep.lanes) continue;
      const bool is_set = ((sweep.bitmap[lane / 64] >> (lane % 64)) & 1) != 0;
      if (sweep.mask == Sweep::Mask::Bitmap && !is_set) continue;
      offsets.push_back(operand.address.offset + (call * operand.call_pitch) +
                        (i / width * operand.repeat_pitch) +
                        (lane * size / 32 * operand.block_pitch) + (lane * size % 32));
    }
  }
  return offsets;
}

template <class T>
void subtract_at_random(std::mt19937_64& random) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  const int64_t width = 256 / sizeof(T);
  const Sweep sweeps[] = {Sweep::prefix(8 * (1 + below(width / 8)), 1 + below(3), 1 + below(2)),
                          Sweep::prefix(below(width + 1), below(4), 1 + below(2)),
                          Sweep::count(below(3 * width), 1 + below(2)),
                          Sweep::of_bits({random(), random()}, 1 + below(3))};
  const Sweep& sweep = sweeps[below(4)];
  const auto operand = [&](int64_t number) {
    const int64_t repeat_pitch = below(2) == 0 ? 256 : 32 * below(30);
    return Strided{
        {Space::Ub, 0, number * operand_bytes}, repeat_pitch, 32 * below(99), 32 * below(4)};
  };
  const Strided to = operand(0);
  const Strided a = operand(1);
  const Strided b = operand(2);
  const VectorOp op{Function::Sub, element_type_of<T>, to, a, b, sweep};

  Buffer buffer;
  for (size_t at = 0; at < buffer.data.size(); at += sizeof(T)) {
    buffer.put(at, static_cast<T>(below(1000)));
  }
  Buffer expected{buffer.data};
  std::set<int64_t> read;
  std::set<int64_t> written;
  const auto to_lanes = lanes_of(to, sweep, sizeof(T));
  const auto a_lanes = lanes_of(a, sweep, sizeof(T));
  const auto b_lanes = lanes_of(b, sweep, sizeof(T));
  for (size_t i = 0; i < to_lanes.size(); ++i) {
    expected.put(to_lanes[i],
                 static_cast<T>(buffer.get<T>(a_lanes[i]) - buffer.get<T>(b_lanes[i])));
    for (int64_t byte = 0; byte < int64_t{sizeof(T)}; ++byte) {
      read.insert({a_lanes[i] + byte, b_lanes[i] + byte});
      written.insert(to_lanes[i] + byte);
    }
  }

  Footprint footprint;
  describe(op, footprint);
  execute(op, buffer.memory);
  ASSERT_TRUE(buffer.data == expected.data);
  ASSERT_TRUE(bytes_of(footprint.reads) == read);
  ASSERT_TRUE(bytes_of(footprint.writes) == written);
}

TEST(VectorUnit, TouchesExactlyTheEnabledLanes) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    subtract_at_random<float>(random);
    subtract_at_random<f16>(random);
    subtract_at_random<int16_t>(random);
  }
}

/// All three operands lie in the same few repeats.
template <class T>
void subtract_in_place_at_random(std::mt19937_64& random) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  const auto operand = [&] {
    return Strided{{Space::Ub, 0, 32 * below(12)}, 128 * below(3), 32 * below(9), 32 * below(3)};
  };
  const int64_t width = 256 / sizeof(T);
  const Sweep sweep = Sweep::prefix(width, 1 + below(3), 1 + below(2));
  const Strided to = operand();
  const Strided a = below(2) == 0 ? to : operand();
  const Strided b = operand();

  Buffer buffer;
  for (int64_t at = 0; at < 4096; at += sizeof(T)) buffer.put(at, static_cast<T>(below(30)));
  Buffer expected{buffer.data};
  const auto to_lanes = lanes_of(to, sweep, sizeof(T));
  const auto a_lanes = lanes_of(a, sweep, sizeof(T));
  const auto b_lanes = lanes_of(b, sweep, sizeof(T));
  for (size_t first = 0; first < to_lanes.size(); first += width) {
    const Buffer before{expected.data};
    for (size_t i = first; i < first + width; ++i) {
      expected.put(to_lanes[i],
                   static_cast<T>(before.get<T>(a_lanes[i]) - before.get<T>(b_lanes[i])));
    }
  }
  execute(VectorOp{Function::Sub, element_type_of<T>, to, a, b, sweep}, buffer.memory);
  ASSERT_TRUE(buffer.data == expected.data);
}

TEST(VectorUnit, ReadsARepeatBeforeItWritesIt) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    subtract_in_place_at_random<float>(random);
    subtract_in_place_at_random<int32_t>(random);
  }
}

/// Lane i of two repeats of f16 holds i % 50.
std::vector<float> reduce(Reduction reduction, VectorReduce::Result result, Sweep sweep,
                          int64_t results_per_repeat) {
  Buffer buffer;
  for (int lane = 0; lane < 256; ++lane) buffer.put(2 * lane, f16(lane % 50));
  const Address to{Space::Ub, 0, operand_bytes};
  const VectorReduce op{reduction, result, ElementType::F16, {to, 2 * results_per_repeat},
                        {},        sweep};
  Footprint footprint;
  describe(op, footprint);
  execute(op, buffer.memory);

  std::vector<float> results;
  for (size_t i = 0; i < bytes_of(footprint.writes).size() / 2; ++i) {
    const bool is_index = result == VectorReduce::Result::ValueAndIndex && i % 2 == 1;
    const int64_t at = to.offset + (2 * i);
    results.push_back(is_index ? static_cast<float>(buffer.get<uint16_t>(at))
                               : buffer.get<f16>(at));
  }
  return results;
}

TEST(VectorUnit, ReducesRepeatsAndBlocks) {
  using enum VectorReduce::Result;
  EXPECT_THAT(reduce(Reduction::Max, ValueAndIndex, Sweep::prefix(128, 2), 2),
              ElementsAre(49, 49, 49, 21));
  EXPECT_THAT(reduce(Reduction::Min, ValueAndIndex, Sweep::of_bits({0b1100, 1}, 2), 2),
              ElementsAre(2, 2, 30, 2));
  EXPECT_THAT(reduce(Reduction::Sum, Value, Sweep::count(130), 1), ElementsAre(2828, 57));
  EXPECT_THAT(reduce(Reduction::Sum, OfEachBlock, Sweep::prefix(35, 1), 8),
              ElementsAre(120, 376, 99));
}

tiles::Tile tile_at(int64_t offset, tiles::Extents shape) {
  const auto order = shape.cols == 1 ? tiles::Order::ColMajor : tiles::Order::RowMajor;
  return {ub(offset, "%t"), ElementType::F32, shape, shape, shape, order};
}

void issue(const Kernel& k, int line, const char* name, std::vector<tiles::Operand> operands) {
  tiles::issue(
      {k.core, k.sites.at(line, name), chip::find_instruction(name)->opcode, operands, {}});
  k.barrier(line);
}

TEST(TileLibrary, TakesTheTopOfUbOnlyIfItIsGivenNoScratch) {
  const auto run = [](bool has_scratch) {
    return Rig().run([&](const Kernel& k) {
      const tiles::Tile rows = tile_at(0, {8, 64});
      std::vector<tiles::Operand> operands = {rows, tile_at(4096, {8, 1}), rows};
      if (has_scratch) operands.insert(operands.end() - 1, tile_at(8192, {1, 64}));
      const tiles::Tile top = tile_at(184 * chip::kib, {8, 64});
      issue(k, 2, "texpands", {tiles::Number{}, top});
      issue(k, 3, "trowexpandmul", operands);
      issue(k, 4, "texp", {top, top});
    });
  };
  EXPECT_THAT(run(false), finds("overlap 4 3"));
  EXPECT_THAT(run(true), finds());
}

TEST(TileLibrary, TakesAboutThePublishedCycles) {
  const auto cycles = [](const char* name, const std::vector<tiles::Operand>& operands) {
    const Timing timing = Rig().run([&](const Kernel& k) { issue(k, 2, name, operands); }).timing;
    return timing.cycles - timing.launch_cycles;
  };
  const auto is_near = [](double slope, double bias) {
    const double published = (slope * 32 * 336) + bias;
    return testing::DoubleNear(published, 0.1 * published);
  };
  const tiles::Tile a = tile_at(0, {32, 336});
  const tiles::Tile b = tile_at(65536, {32, 336});
  EXPECT_THAT(cycles("tsub", {a, b, b}), is_near(0.0312, 42));
  EXPECT_THAT(cycles("tadds", {a, tiles::Number{}, b}), is_near(0.0156, 42));
  EXPECT_THAT(cycles("tdivs", {a, tiles::Number{}, b}), is_near(0.0781, 62));
  EXPECT_THAT(cycles("trowsum", {a, b, tile_at(131072, {32, 1})}), is_near(0.0419, 121));
  EXPECT_THAT(cycles("tcolsum", {a, tile_at(65536, {1, 336})}), is_near(0.0833, 34));
}

}  // namespace
}  // namespace tw::model
