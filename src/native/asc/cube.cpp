// The cube unit's calls: loading fractals, the product, and draining its sums.

#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using model::fractal_bytes;
using model::fractal_lines;
using model::Fractals;
using model::LoadFractals;
using enum ElementType;

struct ImageRegisters {
  struct Image {
    int height = 0;
    int width = 0;
    /// Left, right, top and bottom.
    std::array<int, 4> pads{};
  };

  std::array<Image, 2> images;
  uint64_t padding = 0;
};

/// With unit flags, the hardware hands each fractal of L0C from `Mmad` to `Fixpipe` and back.
struct UnitFlags {
  Touched handed_over;
  Touched handed_back;
};

int64_t lanes_of(const Operand& operand) { return block_bytes * 8 / operand.bits; }

/// A load of one fractal, from L1 to L0A or L0B.
LoadFractals load_between(Call& call, const Operand& dst, const Operand& src, bool transposes) {
  call.require_type(src.type);
  const Space side = call.space_of(dst) == Space::L0B ? Space::L0B : Space::L0A;
  return {.to = {call.address_in(side, dst, "dst")},
          .from = {call.address_in(Space::L1, src, "src")},
          .transposes = transposes,
          .element_bytes = size_of(src.type),
          .of_nibbles = src.bits == 4};
}

/// How `Mmad` expects `down` by `across` fractals to lie in L0A or L0B.
Fractals packed(const Call& call, Address start, int64_t down, int64_t across) {
  if (start.space == Space::L0A && call.family != Family::A5)
    return {start, across * fractal_bytes, fractal_bytes};
  return {start, fractal_bytes, down * fractal_bytes};
}

bool takes_table(QuantMode_t mode) {
  return mode == VDEQF16 || mode == VREQ8 || mode == VQF322B8_PRE;
}

bool converts(QuantMode_t mode, ElementType from, ElementType to) {
  const bool to_bytes = to == I8 || to == U8;
  switch (mode) {
    case NoQuant: return from == to;
    case F322F16: return from == F32 && to == F16;
    case F322BF16: return from == F32 && to == BF16;
    case DEQF16:
    case VDEQF16: return from == I32 && to == F16;
    case REQ8:
    case VREQ8: return from == I32 && to_bytes;
    case QF322B8_PRE:
    case VQF322B8_PRE: return from == F32 && to_bytes;
    default: return false;
  }
}

/// The same for `cols` of its columns, which start `first` columns and `to_offset` bytes in.
model::Fixpipe columns_of(model::Fixpipe fixpipe, int64_t first, int64_t cols, int64_t panel_cols,
                          int64_t to_offset) {
  fixpipe.to.offset += to_offset;
  fixpipe.from.offset += first / fractal_lines * fixpipe.from_pitch;
  fixpipe.cols = cols;
  fixpipe.panel_cols = panel_cols;
  fixpipe.to_row_pitch = panel_cols * size_of(fixpipe.to_type);
  if (fixpipe.quantization && fixpipe.quantization->table)
    fixpipe.quantization->table->offset += first * 8;
  return fixpipe;
}

}  // namespace

void load_fractals(At at, const Operand& dst, const Operand& src,
                   const AscendC::LoadData2DParams& params) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    if (params.addrMode != 0)
      call.model_lacks("with an addrMode", "load the fractals one at a time");
    const int64_t start = params.startIndex * fractal_bytes;
    const int64_t to_pitch = (params.dstGap + 1) * fractal_bytes;
    const int64_t from_pitch = params.srcStride * fractal_bytes;
    if (params.ifTranspose && (src.bits != 16 || src.kind == Operand::Kind::Global)) {
      call.chip_lacks("that transposes anything but 16-bit lanes in L1",
                      "use LoadDataWithTranspose");
    }
    if (src.kind == Operand::Kind::Global) {
      const Space space = call.space_of(dst);
      const bool is_direct =
          (space == Space::L0A || space == Space::L0B) && call.family != Family::A5;
      return call.issue(Pipe::Mte2,
                        model::Copy{call.address_in(is_direct ? space : Space::L1, dst, "dst"),
                                    call.address_of(src, "src") + start, params.repeatTimes,
                                    fractal_bytes, to_pitch, from_pitch});
    }
    LoadFractals load = load_between(call, dst, src, params.ifTranspose);
    load.from.start.offset += start;
    load.down = params.repeatTimes;
    load.to.down_pitch = to_pitch;
    (params.ifTranspose ? load.from.across_pitch : load.from.down_pitch) = from_pitch;
    call.issue(Pipe::Mte1, load);
  });
}

void load_fractals(At at, const Operand& dst, const Operand& src,
                   const AscendC::LoadData2DParamsV2& params) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    if (call.family != Family::A5)
      call.chip_lacks("with LoadData2DParamsV2", "use LoadData2DParams");
    if (params.srcStride < 0)
      call.model_lacks("with a negative srcStride", "load the columns one at a time");
    LoadFractals load = load_between(call, dst, src, params.ifTranspose);
    load.from = {load.from.start, fractal_bytes, params.srcStride * fractal_bytes};
    load.from.start = load.from.at(params.mStartPosition, params.kStartPosition);
    load.to = {load.to.start, fractal_bytes, params.dstStride * fractal_bytes};
    load.down =
        params.ifTranspose ? units_for(params.kStep * lanes_of(src), fractal_lines) : params.mStep;
    load.across =
        params.ifTranspose ? units_for(params.mStep * fractal_lines, lanes_of(src)) : params.kStep;
    call.issue(Pipe::Mte1, load);
  });
}

void load_fractals(At at, const Operand& dst, const Operand& src,
                   const AscendC::LoadData2dTransposeParams& params) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    if (params.addrMode != 0)
      call.model_lacks("with an addrMode", "load the squares one at a time");
    // A repeat turns over a square, which is as few fractals as make one.
    LoadFractals load = load_between(call, dst, src, true);
    load.down = units_for(lanes_of(src), fractal_lines);
    load.across = units_for(fractal_lines, lanes_of(src));
    const int64_t square_bytes = load.down * load.across * fractal_bytes;
    const int64_t fractal_pitch = (params.dstFracGap + 1) * fractal_bytes;
    load.from = {load.from.start + (params.startIndex * square_bytes), fractal_bytes,
                 fractal_bytes};
    load.to = {load.to.start, fractal_pitch, fractal_pitch};
    load.repeats = params.repeatTimes;
    load.to_repeat_pitch = (params.dstGap + 1) * fractal_bytes;
    load.from_repeat_pitch = params.srcStride * square_bytes;
    call.issue(Pipe::Mte1, load);
  });
}

void set_image(At at, bool is_right, int height, int width, const uint8_t* pads) {
  run(at, [&](Call& /*call*/) {
    native::state<ImageRegisters>().images[is_right ? 1 : 0] = {
        height, width, {pads[0], pads[1], pads[2], pads[3]}};
  });
}

void set_image_padding(At at, uint64_t bits) {
  run(at, [&](Call& /*call*/) { native::state<ImageRegisters>().padding = bits; });
}

void load_windows(At at, const Operand& dst, const Operand& src,
                  const AscendC::WindowParams& params) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    const auto& registers = native::state<ImageRegisters>();
    const auto& [height, width, pads] = registers.images[params.fMatrixCtrl ? 1 : 0];
    if (height == 0 || width == 0 || params.channelSize == 0 || params.kExtension == 0 ||
        params.mExtension == 0)
      return;
    LoadFractals turn = load_between(call, dst, src, true);
    const int64_t lanes = lanes_of(src);
    if (params.channelSize % lanes != 0 || params.enSmallK)
      call.model_lacks("of channels that fill no whole block", "pad the channels");
    call.require_range("strideH", params.strideH, 1, 63);
    call.require_range("strideW", params.strideW, 1, 63);
    model::LoadWindows load{
        .from = turn.from.start,
        .height = {height, pads[2], pads[3], params.filterH + (params.filterSizeH ? 256 : 0),
                   params.strideH, params.dilationFilterH},
        .width = {width, pads[0], pads[1], params.filterW + (params.filterSizeW ? 256 : 0),
                  params.strideW, params.dilationFilterW},
        .lines = {params.mStartPt, params.mStartPt + params.mExtension},
        .blocks = {params.kStartPt / lanes, units_for(params.kStartPt + params.kExtension, lanes)},
        .pattern = model::repeat_bits(registers.padding, size_of(src.type))};
    for (const model::LoadWindows::Axis& axis : {load.height, load.width}) {
      call.require_range("filter", axis.filter, 1, 511);
      call.require_range("dilated filter", ((axis.filter - 1) * axis.dilation) + 1, 1,
                         axis.size + axis.pad_before + axis.pad_after);
    }
    const int64_t down = units_for(params.mExtension, fractal_lines);
    const Address to = turn.to.start;
    Operation& operation = call.operation(Pipe::Mte1);
    if (to.space == Space::L0A && !params.enTranspose) {
      load.across = load.blocks.size();
      load.to = packed(call, to, down, load.across);
      operation.add(load);
      return call.issue(operation);
    }
    // The lines of L0B are the columns of its matrix, so a load to it always transposes.
    turn.down = units_for(load.blocks.size() * lanes, fractal_lines);
    turn.across =
        units_for(to.space == Space::L0A ? down * fractal_lines : params.mExtension, lanes);
    turn.to = packed(call, to, turn.down, turn.across);
    load.across = units_for(turn.down * fractal_lines, lanes);
    turn.from = load.to = {staging, load.across * fractal_bytes, fractal_bytes};
    operation.add(load);
    operation.add(turn);
    call.issue(operation);
  });
}

void fill_blocks(At at, const Operand& dst, const AscendC::InitConstValueParams<uint64_t>& params) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    call.require_type(dst.type);
    const Space space = call.space_of(dst);
    const bool is_l0 = space == Space::L0A || space == Space::L0B;
    const Address to = call.address_in(is_l0 ? space : Space::L1, dst, "dst");
    const int64_t unit = is_l0 ? fractal_bytes : block_bytes;
    // A repeat of the 310P's is always one fractal.
    const bool is_plain = call.family == Family::Ascend310P;
    const int64_t run = is_plain ? fractal_bytes : params.blockNum * unit;
    call.issue(is_l0 ? Pipe::Mte1 : Pipe::Mte2,
               model::FillBlocks{
                   {to, run, {params.repeatTimes, run + (is_plain ? 0 : params.dstGap * unit)}},
                   model::repeat_bits(params.initValue, size_of(dst.type))});
  });
}

void set_hf32(At at, bool is_on) {
  run(at, [&](Call& call) {
    using native::Registers;
    native::registers().set_control(
        call.name == Name::SetHF32Mode ? Registers::hf32_bit : Registers::hf32_ties_away_bit,
        is_on);
  });
}

void multiply(At at, const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
              const AscendC::MmadParams& params) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    call.require_type(a.type);
    const auto types = [&] {
      return cat("of ", type_text(a), " and ", type_text(b), " into ", type_text(dst));
    };
    if (a.type != b.type || a.bits != b.bits || dst.type != (is_float(a.type) ? F32 : I32)) {
      call.model_lacks(types(), "multiply floats of one type into float, or integers into int32_t");
    }
    if (a.bits == 4 && call.family == Family::A5) call.chip_lacks(types(), "use int8_t");
    if (params.enSsparse || params.enWinogradA || params.enWinogradB || params.fmOffset != 0)
      call.model_lacks("with sparsity, Winograd or an offset", "leave those off");
    call.require_range("m", params.m, 0, 4095);
    call.require_range("n", params.n, 0, 4095);
    call.require_range("k", params.k, 0, 4095);

    const int64_t rows = whole_units(params.m, fractal_lines);
    const int64_t panels = units_for(params.n, fractal_lines);
    const int64_t depth = units_for(
        params.kDirectionAlign ? whole_units(params.k, fractal_lines) : params.k, lanes_of(a));
    model::Mmad mmad{
        .c = call.address_in(Space::L0C, dst, "dst"),
        .c_pitch = rows * model::sum_line_bytes,
        .a = packed(call, call.address_in(Space::L0A, a, "fm"), rows / fractal_lines, depth),
        .b = packed(call, call.address_in(Space::L0B, b, "filter"), panels, depth),
        .m = params.m,
        .n = params.n,
        .k = params.k,
        .type = a.type,
        .a_is_row = params.m == 1 && !params.disableGemv,
        .of_nibbles = a.bits == 4,
        .hf32 = native::registers().hf32()};
    if (!params.cmatrixInitVal || params.isBias) {
      if (bias != nullptr && call.space_of(*bias) != Space::L0C) {
        mmad.bias = call.address_in(Space::Bias, *bias, "bias");
      } else if (bias == nullptr && params.cmatrixSource) {
        mmad.bias = Address{Space::Bias};
      } else if (bias != nullptr && bias->address != dst.address) {
        call.model_lacks("with a bias elsewhere in L0C", "put the bias in dst");
      }
      mmad.accumulates = !mmad.bias;
    }

    auto& flags = native::state<UnitFlags>();
    const model::Region sums{mmad.c, panels * mmad.c_pitch};
    if (params.unitFlag >= 2 && flags.handed_back.meets(sums)) {
      call.order(Pipe::Fix, Pipe::M);
      flags.handed_back.clear();
    }
    if (params.unitFlag == 3) flags.handed_over.add(sums);
    call.issue(Pipe::M, mmad);
  });
}

Drain& drain_registers(At at) {
  return *run(at, [](Call& call) {
    // As in PTO, pointing the fixpipe at its scales is taken to wait for the copy that fills them.
    if (call.name == Name::SetFixPipeConfig) call.barrier(Pipe::Fix);
    return &native::state<Drain>();
  });
}

void drain(At at, const Operand& dst, const Operand& src, const Drain& how) {
  run_on(CoreKind::Cube, at, [&](Call& call) {
    const AscendC::FixpipeParamsV220& params = how.params;
    if (!converts(params.quantPre, src.type, dst.type) || dst.bits == 4) {
      call.chip_lacks(cat("from ", type_text(src), " to ", type_text(dst), " with that quantPre"),
                      "set quantPre to the mode for these types, such as F322F16");
    }
    const bool to_columns = how.layout == AscendC::CO2Layout::COLUMN_MAJOR;
    if (to_columns && call.family != Family::A5)
      call.chip_lacks("to columns", "use CFG_ROW_MAJOR or CFG_NZ");
    const int64_t size = size_of(dst.type);
    model::Fixpipe fixpipe{.to = call.address_of(dst, "dst"),
                           .from = call.address_in(Space::L0C, src, "src"),
                           .rows = params.mSize,
                           .cols = params.nSize,
                           .from_pitch = params.srcStride * model::sum_line_bytes,
                           .from_type = src.type,
                           .to_type = dst.type,
                           .relu = params.reluEn};
    if (fixpipe.to.space == Space::Global) fixpipe.atomic = native::registers().atomic;
    if (fixpipe.to.space == Space::Ub && how.to_second_vector_core) {
      if (call.core.block_shape().vector_cores < 2)
        call.chip_lacks("to a second vector core in a block that has none", "use __mix__(1, 2)");
      fixpipe.to.tensor = 1;
    }
    if (takes_table(params.quantPre)) {
      fixpipe.quantization = {.table = call.address_of(how.table, "the table of factors")};
    } else if (params.quantPre != NoQuant && params.quantPre != F322F16 &&
               params.quantPre != F322BF16) {
      fixpipe.quantization = {params.deqScalar};
    }
    if (fixpipe.rows == 0 || fixpipe.cols == 0) return;

    if (call.name == Name::Fixpipe) call.barrier(Pipe::Fix);
    if (params.unitFlag >= 2) {
      auto& flags = native::state<UnitFlags>();
      const model::Region sums{fixpipe.from,
                               fixpipe.rows * model::sum_line_bytes,
                               {units_for(fixpipe.cols, fractal_lines), fixpipe.from_pitch}};
      if (!flags.handed_over.meets(sums)) {
        call.core.fail(Kind::Deadlock, call.site,
                       {cat(call.site.name, " waits for a unit flag that no earlier Mmad has set"),
                        "give the last Mmad into these sums a unitFlag of 3"});
      }
      call.order(Pipe::M, Pipe::Fix);
      flags.handed_back.add(sums);
    }

    Operation& operation = call.operation(Pipe::Fix);
    if (takes_table(params.quantPre) && call.space_of(how.table) == Space::L1) {
      // The library first copies the table to the fixpipe's buffer, so dst may lie over it.
      Address& table = *fixpipe.quantization->table;
      operation.add(model::Copy{staging, table, 1, whole_units(fixpipe.cols * 8, block_bytes)});
      table = staging;
    }
    if (how.layout != AscendC::CO2Layout::NZ) {
      fixpipe.panel_cols = to_columns ? 1 : fixpipe.cols;
      fixpipe.to_row_pitch = to_columns ? size : params.dstStride * size;
      if (to_columns) fixpipe.to_panel_pitch = params.dstStride * size;
      for (int64_t i = 0; i < params.ndNum; ++i) {
        operation.add(fixpipe);
        fixpipe.to.offset += how.dst_matrix_stride * size;
        fixpipe.from.offset += how.src_matrix_pitch;
      }
    } else {
      // Floats may be split into fractals of one block, and bytes are always merged into them.
      const int64_t panel = size == 1 || params.isChannelSplit ? block_bytes / size : fractal_lines;
      const int64_t cols = whole_units(fixpipe.cols, std::min(panel, fractal_lines));
      const int64_t whole = cols / panel;
      const bool counts_elements = call.family == Family::A5 && call.name == Name::Fixpipe;
      fixpipe.to_panel_pitch = params.dstStride * (counts_elements ? size : block_bytes);
      if (whole > 0) operation.add(columns_of(fixpipe, 0, whole * panel, panel, 0));
      if (cols % panel != 0)
        operation.add(columns_of(fixpipe, whole * panel, fractal_lines, fractal_lines,
                                 whole * fixpipe.to_panel_pitch));
    }
    call.issue(operation);
  });
}

}  // namespace tw::compat::asc
