// `DataCopy` and `DataCopyPad`. Their strides are gaps: from the end of a burst to the next.

#include <utility>

#include "model/tiles/whole_blocks.h"
#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using AscendC::DataCopyParams;
using model::Copy;
using model::Padding;

constexpr int64_t max_bursts = 4095;
/// Each column of fractals is an instruction of its own.
constexpr int64_t max_columns = 65535;

struct Route {
  Space from;
  Space to;
  Pipe pipe;
  /// Whether the 310P, A2 and A3, and the 950 have it.
  std::array<bool, 3> exists;
};

constexpr Route routes[] = {
    {Space::Global, Space::Ub, Pipe::Mte2, {true, true, true}},
    {Space::Ub, Space::Global, Pipe::Mte3, {true, true, true}},
    {Space::Ub, Space::Ub, Pipe::V, {true, true, true}},
    {Space::Global, Space::L1, Pipe::Mte2, {true, true, true}},
    {Space::L1, Space::Global, Pipe::Mte3, {false, true, false}},
    {Space::Ub, Space::L1, Pipe::Mte3, {true, false, true}},
    {Space::L1, Space::Ub, Pipe::Mte1, {true, false, false}},
    {Space::L1, Space::Bias, Pipe::Mte1, {false, true, true}},
    {Space::L1, Space::Scaling, Pipe::Fix, {false, true, true}},
    {Space::L0C, Space::Ub, Pipe::V, {true, false, false}},
};

struct PadRegister {
  std::optional<uint64_t> bits;
};

/// A copy between two tensors, on the core that has its pipe.
struct Transfer {
  Call& call;
  Address to;
  Address from;
  Pipe pipe;

  /// Of `count` bursts that start `to_offset` and `from_offset` bytes in.
  Copy bursts(int64_t count, int64_t bytes, int64_t to_pitch, int64_t from_pitch,
              int64_t to_offset = 0, int64_t from_offset = 0) const {
    Copy copy{to + to_offset, from + from_offset, count, bytes, to_pitch, from_pitch};
    if (to.space == Space::Global) {
      copy.atomic = native::registers().atomic;
      copy.atomic_type = native::registers().atomic_type;
    }
    return copy;
  }

  void require(bool holds, std::string_view form) const {
    if (!holds)
      call.model_lacks(cat(form, " from ", to_string(from.space), " to ", to_string(to.space)),
                       "pass the data through global memory");
  }
};

template <class Body>
void transfer(At at, const Operand& dst, const Operand& src, Body body) {
  run(at, [&](Call& call) {
    const Space source = call.space_of(src);
    if (call.skips(source != Space::Global ? source : call.space_of(dst))) return;
    const Address to = call.address_of(dst, "dst");
    const Address from = call.address_of(src, "src");
    const auto* route = std::ranges::find_if(
        routes, [&](const Route& each) { return each.from == from.space && each.to == to.space; });
    if (route == std::end(routes) || !route->exists[static_cast<size_t>(call.family)]) {
      call.chip_lacks(
          cat("of this form from ", to_string(from.space), " to ", to_string(to.space)),
          from.space == Space::L0C ? "use Fixpipe" : "pass the data through global memory or UB");
    }
    body(Transfer{call, to, from, route->pipe});
  });
}

void copy_blocks(const Transfer& transfer, const Operand& dst, const Operand& src,
                 const DataCopyParams& params) {
  Call& call = transfer.call;
  call.require_range("blockCount", params.blockCount, 0, max_bursts);
  transfer.require(transfer.from.space != Space::L0C, "without BLOCK_MODE_MATRIX");
  // The tables are addressed in larger units, which the 950 halves.
  const int64_t table_unit = call.family == Family::A5 ? 32 : 64;
  const int64_t unit = transfer.to.space == Space::Bias      ? table_unit
                       : transfer.to.space == Space::Scaling ? 2 * table_unit
                                                             : block_bytes;
  const int64_t bytes = params.blockLen * unit;
  const int64_t from_pitch = bytes + (params.srcGap * block_bytes);
  if (dst.bits == src.bits) {
    return call.issue(transfer.pipe, transfer.bursts(params.blockCount, bytes,
                                                     bytes + (params.dstGap * unit), from_pitch));
  }
  if (transfer.to.space != Space::Bias || dst.type != ElementType::F32 || !is_float(src.type)) {
    call.chip_lacks(cat("from ", type_text(src), " to ", type_text(dst)), "use Cast");
  }
  Operation& operation = call.operation(transfer.pipe);
  for (int64_t i = 0; i < params.blockCount; ++i) {
    operation.add(model::WidenBias{transfer.to + (i * ((2 * bytes) + (params.dstGap * unit))),
                                   transfer.from + (i * from_pitch), bytes / 2, src.type});
  }
  call.issue(operation);
}

void load_matrices(const Transfer& transfer, const Operand& src, const AscendC::Nd2NzParams& params,
                   bool by_columns) {
  // Pairs of 4-bit lanes are counted as bytes.
  const int size = std::max(src.bits / 8, 1);
  const int bits = transfer.call.family == Family::A5 ? 41 : 16;
  const auto seen = [&](uint64_t member) {
    return static_cast<int64_t>(member & ((uint64_t{1} << bits) - 1));
  };
  const int64_t pitch = seen(params.srcDValue) * size;
  Operation& operation = transfer.call.operation(transfer.pipe);
  for (int64_t i = 0; i < params.ndNum; ++i) {
    operation.add(model::NdToNz{.to = transfer.to + (i * seen(params.dstNzMatrixStride) * size),
                                .from = transfer.from + (i * seen(params.srcNdMatrixStride) * size),
                                .rows = params.nValue,
                                .cols = seen(params.dValue),
                                .element_bytes = size,
                                .from_row_pitch = by_columns ? size : pitch,
                                .from_col_pitch = by_columns ? pitch : size,
                                .to_row_pitch = params.dstNzNStride * block_bytes,
                                .to_block_pitch = params.dstNzC0Stride * block_bytes});
  }
  transfer.call.issue(operation);
}

/// Where each row of a slice starts, in elements. The first axis is the innermost.
std::vector<int64_t> rows_of(std::span<const AscendC::SliceInfo> slices) {
  std::vector<int64_t> rows{slices[0].startIndex};
  int64_t pitch = slices[0].shapeValue;
  for (const AscendC::SliceInfo& slice : slices.subspan(1)) {
    const std::vector<int64_t> inner = std::exchange(rows, {});
    for (int64_t index = slice.startIndex; index <= slice.endIndex && rows.size() <= max_bursts;
         index += int64_t{1} + slice.stride) {
      for (const int64_t row : inner) rows.push_back(row + (index * pitch));
    }
    pitch = std::min<int64_t>(pitch * slice.shapeValue, int64_t{1} << 30);
  }
  return rows;
}

}  // namespace

void copy_count(At at, const Operand& dst, const Operand& src, int64_t count) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    transfer.require(transfer.from.space != Space::L0C, "without BLOCK_MODE_MATRIX");
    const int64_t bytes = count * src.bits / 8 / block_bytes * block_bytes;
    Operation& operation = transfer.call.operation(transfer.pipe);
    model::tiles::add_within_tensor(transfer.call.core, operation, transfer.bursts(1, bytes, 0, 0));
    transfer.call.issue(operation);
  });
}

void copy_bursts(At at, const Operand& dst, const Operand& src, const DataCopyParams& params) {
  transfer(at, dst, src,
           [&](const Transfer& transfer) { copy_blocks(transfer, dst, src, params); });
}

void copy_enhanced(At at, const Operand& dst, const Operand& src, const DataCopyParams& params,
                   const AscendC::DataCopyEnhancedParams& enhanced) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    transfer.require(enhanced.deqScale == AscendC::DeqScale::DEQ_NONE, "with a deqScale");
    if (transfer.from.space != Space::L0C ||
        enhanced.blockMode != AscendC::BlockMode::BLOCK_MODE_MATRIX) {
      return copy_blocks(transfer, dst, src, params);
    }
    transfer.require(src.bits == 32 && (dst.type == src.type || (src.type == ElementType::F32 &&
                                                                 dst.type == ElementType::F16)),
                     "of those types");
    // The 310P has no fixpipe, and its vector unit does the same. A burst is a column of fractals.
    const int64_t rows = params.blockLen * model::fractal_lines;
    const int64_t row_bytes = model::fractal_lines * size_of(dst.type);
    transfer.call.issue(
        Pipe::V,
        model::Fixpipe{
            .to = transfer.to,
            .from = transfer.from,
            .rows = rows,
            .cols = params.blockCount * model::fractal_lines,
            .from_pitch = (rows + (params.srcGap * model::fractal_lines)) * model::sum_line_bytes,
            .panel_cols = model::fractal_lines,
            .to_row_pitch = row_bytes,
            .to_panel_pitch = (rows * row_bytes) + (params.dstGap * block_bytes),
            .from_type = src.type,
            .to_type = dst.type,
            .relu = enhanced.isRelu});
  });
}

void set_pad_value(At at, uint64_t bits) {
  run(at, [&](Call& /*call*/) { native::state<PadRegister>().bits = bits; });
}

void copy_padded(At at, const Operand& dst, const Operand& src,
                 const AscendC::DataCopyExtParams& params,
                 const AscendC::DataCopyPadParams& padding) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    Call& call = transfer.call;
    call.require_range("blockCount", params.blockCount, 0, max_bursts);
    call.require_range("blockLen", params.blockLen, 0, (1 << 21) - 1);
    const int64_t bytes = params.blockLen;
    if (transfer.to.space == Space::Global) {
      return call.issue(
          transfer.pipe,
          transfer.bursts(params.blockCount, bytes, bytes + params.dstStride,
                          whole_units(bytes, block_bytes) + (params.srcStride * block_bytes)));
    }
    const int size = std::clamp(src.bits / 8, 1, 8);
    call.require_range("leftPadding", padding.leftPadding, 0, block_bytes / size);
    call.require_range("rightPadding", padding.rightPadding, 0, block_bytes / size);
    std::optional<uint64_t>& set = native::state<PadRegister>().bits;
    if (padding.isPad && set) set = padding.paddingValue;
    const std::optional<uint64_t> value = padding.isPad ? padding.paddingValue : set;
    const bool is_bare = padding.leftPadding == 0 && padding.rightPadding == 0;
    const Padding pad{is_bare && bytes >= size ? Padding::Kind::FirstElement
                      : value                  ? Padding::Kind::Value
                                               : Padding::Kind::Undefined,
                      model::repeat_bits(value.value_or(0), size), padding.leftPadding * size,
                      padding.rightPadding * size, size};
    const int64_t written = whole_units(pad.bytes_before + bytes + pad.bytes_after, block_bytes);
    Copy copy =
        transfer.bursts(params.blockCount, bytes, written + (params.dstStride * block_bytes),
                        bytes + params.srcStride);
    copy.padding = pad;
    call.issue(transfer.pipe, copy);
  });
}

void copy_to_fractals(At at, const Operand& dst, const Operand& src,
                      const AscendC::Nd2NzParams& params) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    // In UB, a fractal of floats is two blocks wide.
    transfer.require(
        transfer.from.space == Space::Global && (transfer.to.space == Space::L1 || src.bits != 32),
        "with Nd2NzParams of this type");
    load_matrices(transfer, src, params, /*by_columns=*/false);
  });
}

void copy_to_fractals(At at, const Operand& dst, const Operand& src,
                      const AscendC::Dn2NzParams& params) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    if (transfer.call.family != Family::A5)
      transfer.call.chip_lacks("with Dn2NzParams", "load the transpose, with Nd2NzParams");
    transfer.require(transfer.from.space == Space::Global && transfer.to.space == Space::L1,
                     "with Dn2NzParams");
    load_matrices(
        transfer, src,
        {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue,
         params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride},
        /*by_columns=*/true);
  });
}

void copy_from_fractals(At at, const Operand& dst, const Operand& src,
                        const AscendC::Nz2NdParamsFull& params) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    constexpr int64_t side = model::fractal_lines;
    const int64_t size = src.bits / 8;
    transfer.require(transfer.from.space == Space::Ub && size >= 2,
                     "with Nz2NdParamsFull of this type");
    if (params.ndNum * units_for(params.dValue, side) > max_columns) {
      transfer.call.model_lacks(cat("of more than ", max_columns, " columns of fractals"),
                                "check ndNum and dValue");
    }
    Operation& operation = transfer.call.operation(transfer.pipe);
    for (int64_t i = 0; i < params.ndNum; ++i) {
      for (int64_t col = 0; col < params.dValue; col += side) {
        operation.add(transfer.bursts(
            params.nValue, std::min(side, params.dValue - col) * size, params.dstDStride * size,
            side * size, ((i * params.dstNdMatrixStride) + col) * size,
            ((i * params.srcNdMatrixStride * side * side) + (col * params.srcNStride)) * size));
      }
    }
    transfer.call.issue(operation);
  });
}

void copy_slices(At at, const Operand& dst, const Operand& src,
                 const AscendC::SliceInfo* dst_slices, const AscendC::SliceInfo* src_slices,
                 int64_t rank) {
  transfer(at, dst, src, [&](const Transfer& transfer) {
    Call& call = transfer.call;
    call.require_range("dimValue", rank, 1, 8);
    call.require_range("burstLen", src_slices->burstLen, 1, 65535);
    const std::vector<int64_t> to = rows_of({dst_slices, dst_slices + rank});
    const std::vector<int64_t> from = rows_of({src_slices, src_slices + rank});
    call.require_range("count of rows", std::ssize(from), 0, std::min(std::ssize(to), max_bursts));
    const int64_t size = std::max(src.bits / 8, 1);
    const int64_t bytes = src_slices->burstLen * block_bytes;
    const int64_t from_pitch = bytes + (src_slices->stride * size);
    const int64_t extent =
        int64_t{src_slices->endIndex} - src_slices->startIndex + 1 + src_slices->stride;
    Operation& operation = call.operation(transfer.pipe);
    for (size_t i = 0; i < from.size(); ++i) {
      operation.add(transfer.bursts(extent * size / from_pitch, bytes,
                                    bytes + (dst_slices->stride * size), from_pitch, to[i] * size,
                                    from[i] * size));
    }
    call.issue(operation);
  });
}

void fill_global(At at, const Operand& dst, int64_t count, uint64_t bits) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    // The library fills what `InitBuffer` has left of UB, and stores that again and again.
    constexpr int64_t piece = 4 * chip::kib;
    const int size = std::clamp(dst.bits / 8, 1, 8);
    const int64_t bytes = std::clamp<int64_t>(count, 0, int64_t{1} << 48) * size;
    const Transfer transfer{call, call.address_in(Space::Global, dst, "dst"), staging, Pipe::Mte3};
    call.order(Pipe::V, Pipe::Mte3);
    Operation& operation = call.operation(Pipe::Mte3);
    operation.add(model::FillBlocks{{staging, piece}, model::repeat_bits(bits, size)});
    operation.add(transfer.bursts(bytes / piece, piece, piece, 0));
    operation.add(transfer.bursts(1, bytes % piece, 0, 0, bytes / piece * piece));
    call.issue(operation);
  });
}

}  // namespace tw::compat::asc
