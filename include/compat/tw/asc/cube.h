// The cube unit: loading its operands, the product, and draining its sums.
#pragma once

#include "tw/asc/tensors.h"

// NOLINTBEGIN(readability-identifier-naming): CANN's names

namespace AscendC {

template <class T>
void LoadData(const LocalTensor<T>& dst, const tw_::Tensor<T>& src, const LoadData2DParams& params,
              TW_WHERE) {
  tw_::uses_cube();
  tw_::load_fractals(TW_AT(LoadData), dst, src, params);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData2DParamsV2& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::load_fractals(TW_AT(LoadData), dst, src, params);
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::load_fractals(TW_AT(LoadDataWithTranspose), dst, src, params);
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[4], FmatrixMode side,
                       TW_WHERE) {
  tw_::set_image(TW_AT(SetFmatrix), side == FmatrixMode::FMATRIX_RIGHT, height, width, pads);
}

template <class T>
void SetLoadDataPaddingValue(T value, TW_WHERE) {
  tw_::set_image_padding(TW_AT(SetLoadDataPaddingValue), tw_::bits_of(value));
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<PrimT<T>>& params, TW_WHERE) {
  tw_::uses_cube();
  if (config.isSetFMatrix)
    SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode::FMATRIX_LEFT, where);
  if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue, where);
  tw_::load_windows(TW_AT(LoadData), dst, src, params);
}

template <class T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<PrimT<T>>& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::fill_blocks(
      TW_AT(Fill), dst,
      {params.repeatTimes, params.blockNum, params.dstGap, tw_::bits_of(params.initValue)});
}

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<PrimT<T>>& params,
                    TW_WHERE) {
  tw_::uses_cube();
  tw_::fill_blocks(
      TW_AT(InitConstValue), dst,
      {params.repeatTimes, params.blockNum, params.dstGap, tw_::bits_of(params.initValue)});
}

template <class T, class A, class B>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const MmadParams& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::multiply(TW_AT(Mmad), dst, a, b, nullptr, params);
}

template <class T, class A, class B, class Bias>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const LocalTensor<Bias>& bias, const MmadParams& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::multiply(TW_AT(Mmad), dst, a, b, &bias.tw_view.operand, params);
}

// These choose the order in which fractals are computed, which changes no result.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool /*by_rows*/) {}

enum class HF32Mode : uint8_t { ENABLE, DISABLE };
enum class HF32TransMode : uint8_t { NEAREST_ZERO, NEAREST_EVEN };

inline void SetHF32Mode(bool is_on, TW_WHERE) { tw_::set_hf32(TW_AT(SetHF32Mode), is_on); }
inline void SetHF32Mode(HF32Mode mode, TW_WHERE) { SetHF32Mode(mode == HF32Mode::ENABLE, where); }
inline void SetHF32TransMode(bool is_on, TW_WHERE) {
  tw_::set_hf32(TW_AT(SetHF32TransMode), is_on);
}
inline void SetHF32TransMode(HF32TransMode mode, TW_WHERE) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, where);
}

namespace tw_ {

inline Drain drain_of(const FixpipeParamsV220& params, CO2Layout layout, const Operand& table) {
  return {params, layout, params.srcNdStride * int64_t{1024}, params.dstNdStride, table};
}

template <CO2Layout format>
Drain drain_of(const FixpipeParamsArch3510<format>& params, CO2Layout layout,
               const Operand& table) {
  Drain how{params, layout, 0, 0, table, params.subBlockId};
  if constexpr (format == CO2Layout::COLUMN_MAJOR) {
    if (params.params.srcNzC0Stride != 1)
      unsupported("Fixpipe to columns with a srcNzC0Stride other than 1", Where::unknown());
    how.params.ndNum = params.params.dnNum;
    how.src_matrix_pitch = params.params.srcNzMatrixStride * int64_t{64};
    how.dst_matrix_stride = params.params.dstDnMatrixStride;
  } else {
    how.params.ndNum = params.params.ndNum;
    how.src_matrix_pitch = params.params.srcNdStride * int64_t{64};
    how.dst_matrix_stride = params.params.dstNdStride;
  }
  return how;
}

}  // namespace tw_

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR,
          class Params = FixpipeParamsV220>
void Fixpipe(const tw_::Tensor<T>& dst, const LocalTensor<U>& src, const Params& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::drain(TW_AT(Fixpipe), dst, src, tw_::drain_of(params, config.format, {}));
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR,
          class Params = FixpipeParamsV220>
void Fixpipe(const tw_::Tensor<T>& dst, const LocalTensor<U>& src,
             const LocalTensor<uint64_t>& table, const Params& params, TW_WHERE) {
  tw_::uses_cube();
  tw_::drain(TW_AT(Fixpipe), dst, src, tw_::drain_of(params, config.format, table));
}

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride, uint16_t dst_stride,
                                TW_WHERE) {
  tw_::Drain& registers = tw_::drain_registers(TW_AT(SetFixpipeNz2ndFlag));
  registers.params.ndNum = matrices;
  registers.src_matrix_pitch = src_stride * int64_t{1024};
  registers.dst_matrix_stride = dst_stride;
}

inline void SetFixpipePreQuantFlag(uint64_t word, TW_WHERE) {
  tw_::drain_registers(TW_AT(SetFixpipePreQuantFlag)).params.deqScalar = word;
}

template <class T, bool is_for_relu = false>
void SetFixPipeConfig(const LocalTensor<T>& table, bool /*resets_unit_flags*/ = false, TW_WHERE) {
  if (is_for_relu) tw_::unsupported("SetFixPipeConfig with a table for ReLU", where);
  tw_::drain_registers(TW_AT(SetFixPipeConfig)).table = table;
}

template <class T, class U>
void DataCopy(const tw_::Tensor<T>& dst, const LocalTensor<U>& src,
              const DataCopyCO12DstParams& params, TW_WHERE) {
  tw_::uses_cube();
  if (params.reluPre > 1) tw_::unsupported("DataCopy from L0C with a leaky ReLU", where);
  tw_::Drain how = tw_::drain_registers(TW_AT(DataCopy));
  how.params = {params.nSize,
                params.mSize,
                params.srcStride,
                params.dstStride,
                params.reluPre != 0,
                params.quantPre,
                static_cast<int64_t>(how.params.deqScalar),
                how.params.ndNum,
                0,
                0,
                params.unitFlag,
                params.channelSplit};
  how.layout = params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ;
  tw_::drain(TW_AT(DataCopy), dst, src, how);
}

}  // namespace AscendC

// NOLINTEND(readability-identifier-naming)
