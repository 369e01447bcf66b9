// Vector calls that move lanes to other places: broadcasts, gathers, transposes and sorts.

#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using model::IndexedMove;
using model::lanes_per_repeat;
using model::Rearrange;
using model::sort_group;
using model::sort_record_bytes;
using model::TransposeBlocks;

constexpr int64_t blocks_per_repeat = model::repeat_bytes / block_bytes;
constexpr int64_t offset_bytes = 4;
/// Of a `GatherMask`, whose bits are counted before it is issued.
constexpr int64_t max_compacted_lanes = int64_t{1} << 24;

/// Cuts the table off after the last entry that is used, since another pipe may be filling the rest
/// of its buffer. An offset past `end` is left to be reported.
void issue_indexed(Call& call, IndexedMove move, int64_t end) {
  const int64_t room = std::max<int64_t>(whole_units(end, block_bytes) - move.table.offset, 0);
  if (move.rows * move.units <= call.core.capacity(Space::Ub)) {
    for (int64_t row = 0; row < move.rows; ++row) {
      for (int64_t unit = 0; unit < move.units; ++unit) {
        const auto offset =
            static_cast<int64_t>(call.foresee(move.indices.at(row, unit), offset_bytes));
        move.table_bytes = std::max(move.table_bytes, std::min(offset + move.unit_bytes, room));
      }
    }
  }
  call.issue(Pipe::V, move);
}

TransposeBlocks::Side consecutive_blocks(Address base) {
  TransposeBlocks::Side side{base};
  for (size_t i = 0; i < side.offsets.size(); ++i)
    side.offsets[i] = static_cast<int32_t>(i * block_bytes);
  return side;
}

}  // namespace

void broadcast(At at, const Operand& dst, const Operand& src, int64_t repeats) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(src.type);
    call.issue(Pipe::V, model::VectorBroadcast{src.type, call.strided(dst, "dst", 0),
                                               call.address_in(Space::Ub, src, "src"),
                                               repeats * blocks_per_repeat});
  });
}

void move_by_offsets(At at, const Operand& data, const Operand& table, const Operand& offsets,
                     int64_t base, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(data.type);
    const bool scatters = call.name == Name::Scatter;
    const int64_t size = size_of(data.type);
    const int64_t width = lanes_per_repeat(data.type);
    const Sweep sweep = call.sweep_of(lanes, width);
    if (sweep.mask == Sweep::Mask::Bitmap)
      call.model_lacks("under a mask with gaps", "enable the first lanes of each repeat");
    const Strided lanes_at = call.strided(data, scatters ? "src" : "dst", width);
    issue_indexed(call,
                  {.scatters = scatters,
                   .unit_bytes = size,
                   .data = {lanes_at.address, lanes_at.repeat_pitch, size},
                   .indices = {call.address_in(Space::Ub, offsets, "the offsets"),
                               width * offset_bytes, offset_bytes},
                   .table = call.address_in(Space::Ub, table, scatters ? "dst" : "src") + base,
                   .rows = sweep.repeats,
                   .units = sweep.lanes},
                  table.end);
  });
}

void gather_blocks(At at, const Operand& dst, const Operand& src, const Operand& offsets,
                   int64_t repeats) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(src.type);
    const Strided to = call.strided(dst, "dst", 0);
    issue_indexed(call,
                  {.unit_bytes = block_bytes,
                   .data = {to.address, to.repeat_pitch, to.block_pitch},
                   .indices = {call.address_in(Space::Ub, offsets, "the offsets"),
                               blocks_per_repeat * offset_bytes, offset_bytes},
                   .table = call.address_in(Space::Ub, src, "src"),
                   .rows = repeats,
                   .units = blocks_per_repeat},
                  src.end);
  });
}

uint64_t compact(At at, const Operand& dst, const Operand& src, const Operand& pattern,
                 int64_t lanes, const AscendC::GatherMaskParams& params) {
  int64_t kept = 0;
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(src.type);
    const int64_t width = lanes_per_repeat(src.type);
    if (lanes < 0) lanes = width;
    call.require_range("mask", lanes, 0, call.core.capacity(Space::Ub));
    if (lanes * params.repeatTimes > max_compacted_lanes) {
      call.model_lacks(cat("of more than ", max_compacted_lanes, " lanes in all"),
                       "check the mask and repeatTimes");
    }
    native::registers().counts_lanes = false;

    model::Input bits;
    if (pattern.kind == Operand::Kind::Scalar) {
      constexpr uint64_t patterns[] = {0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
      call.require_range("pattern", pattern.address, 1, std::ssize(patterns));
      bits = model::Immediate{patterns[pattern.address - 1]};
    } else {
      bits = Strided{call.address_in(Space::Ub, pattern, "the pattern"), width / 8,
                     params.src1RepeatStride * block_bytes};
    }
    const auto* tensor = std::get_if<Strided>(&bits);
    for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
      for (int64_t lane = 0; lane < lanes; lane += 8) {
        const uint64_t byte =
            tensor != nullptr
                ? call.foresee(tensor->address + ((repeat * tensor->call_pitch) + (lane / 8)), 1)
                : std::get<model::Immediate>(bits).bits;
        kept += std::popcount(byte & ((1U << std::min<int64_t>(lanes - lane, 8)) - 1));
      }
    }
    const int64_t block_pitch = params.src0BlockStride * block_bytes;
    const Strided from{call.address_in(Space::Ub, src, "src"), blocks_per_repeat * block_pitch,
                       params.src0RepeatStride * block_bytes, block_pitch};
    call.issue(Pipe::V, model::VectorCompact{src.type, call.address_in(Space::Ub, dst, "dst"), kept,
                                             from, bits, Sweep::count(lanes, params.repeatTimes)});
  });
  return kept;
}

void transpose(At at, const Operand& dst, const Operand& src,
               const AscendC::TransposeParamsExt& params) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    using enum AscendC::TransposeType;
    call.require_type(src.type);
    const int64_t size = size_of(src.type);
    const Address to = call.address_in(Space::Ub, dst, "dst");
    const Address from = call.address_in(Space::Ub, src, "src");
    if (params.transposeType != TRANSPOSE_NCHW2NHWC &&
        params.transposeType != TRANSPOSE_NHWC2NCHW) {
      if (size != 2)
        call.chip_lacks(cat("of 16x16 lanes of ", type_text(src)), "use TransDataTo5HD");
      return call.issue(Pipe::V,
                        TransposeBlocks{size, consecutive_blocks(to), consecutive_blocks(from)});
    }
    int64_t rows = int64_t{params.hSize} * params.wSize;
    int64_t cols = params.cSize;
    if (params.transposeType == TRANSPOSE_NHWC2NCHW) std::swap(rows, cols);
    Operation& operation = call.operation(Pipe::V);
    for (int64_t i = 0; i < params.nSize; ++i) {
      const int64_t offset = i * rows * cols * size;
      operation.add(Rearrange{Rearrange::Engine::Transposer,
                              size,
                              {to + offset, cols * size, size},
                              {from + offset, size, rows * size},
                              rows,
                              cols});
    }
    call.issue(operation);
  });
}

void transpose_blocks(At at, ElementType type, const uint64_t* dst, const uint64_t* src,
                      const AscendC::TransDataTo5HDParams& params) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(type);
    const auto side = [&](const uint64_t* list, const char* role, int64_t stride, bool is_upper) {
      // A lone repeat starts one stride in.
      TransposeBlocks::Side blocks{
          {Space::Ub, 0, params.repeatTimes == 1 ? stride * block_bytes : 0, role},
          {},
          stride * block_bytes,
          is_upper};
      for (size_t i = 0; i < blocks.offsets.size(); ++i)
        blocks.offsets[i] = static_cast<int32_t>(local_offset(list[i]));
      return blocks;
    };
    call.issue(Pipe::V, TransposeBlocks{size_of(type),
                                        side(dst, "dst", params.dstRepStride, params.dstHighHalf),
                                        side(src, "src", params.srcRepStride, params.srcHighHalf),
                                        params.repeatTimes});
  });
}

void sort(At at, const Operand& dst, const Operand& values, const Operand& indices,
          const Operand* work, int64_t repeats) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(values.type);
    call.require_range("repeatTime", repeats, 0, 255);
    const int64_t count = repeats * sort_group;
    Address lists = call.address_in(Space::Ub, dst, "dst");
    Address other = work != nullptr ? call.address_in(Space::Ub, *work, "the work tensor") : lists;
    const int64_t unmerged = work != nullptr ? count : 0;
    // Each pass merges four lists into the other tensor, and the last must end in dst.
    for (int64_t length = sort_group; length < unmerged; length *= 4) std::swap(lists, other);
    const model::Sort32 groups{values.type, lists, call.address_in(Space::Ub, values, "src"),
                               call.address_in(Space::Ub, indices, "the indices"), count};
    Operation& operation = call.operation(Pipe::V);
    operation.add(groups);
    for (int64_t length = sort_group; length < unmerged; length *= 4, std::swap(lists, other)) {
      for (int64_t first = 0; first < count; first += 4 * length) {
        model::MergeSort pass{values.type, other + (first * sort_record_bytes)};
        for (int64_t i = 0; i < 4; ++i) {
          pass.lists[i] = lists + ((first + (i * length)) * sort_record_bytes);
          pass.lengths[i] = std::clamp<int64_t>(count - first - (i * length), 0, length);
        }
        operation.parts.push_back({pass, first == 0});
      }
    }
    call.issue(operation);
  });
}

void merge(At at, const Operand& dst, const Operand* lists, const AscendC::MrgSort4Info& params) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(dst.type);
    if (params.ifExhaustedSuspension)
      call.model_lacks("that stops when a list is exhausted", "merge whole lists");
    constexpr const char* roles[] = {"src1", "src2", "src3", "src4"};
    model::MergeSort instruction{.type = dst.type,
                                 .to = call.address_in(Space::Ub, dst, "dst"),
                                 .repeats = params.repeatTimes};
    for (size_t i = 0; i < std::size(roles); ++i) {
      if (((params.validBit >> i) & 1) == 0 || params.elementLengths[i] == 0) continue;
      instruction.lists[i] = call.address_in(Space::Ub, lists[i], roles[i]);
      instruction.lengths[i] = params.elementLengths[i];
    }
    call.issue(Pipe::V, instruction);
  });
}

void extract(At at, const Operand& values, const Operand& indices, const Operand& records,
             int64_t repeats) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(values.type);
    const Address from = call.address_in(Space::Ub, records, "src");
    const auto field = [&](const Operand& tensor, const char* role, int64_t offset) {
      const int64_t size = size_of(tensor.type);
      return Rearrange{Rearrange::Engine::Compactor,
                       size,
                       {call.address_in(Space::Ub, tensor, role), 0, size},
                       {from + offset, 0, sort_record_bytes},
                       1,
                       repeats * sort_group};
    };
    Operation& operation = call.operation(Pipe::V);
    operation.add(field(values, "dstValue", 0));
    operation.add(field(indices, "dstIndex", offset_bytes));
    call.issue(operation);
  });
}

}  // namespace tw::compat::asc
