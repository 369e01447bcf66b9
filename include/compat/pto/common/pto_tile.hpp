// Tiles. One is a handle: its copies share its bytes.
#pragma once

#include "pto/common/global_tensor.hpp"

#ifdef __PTO_AUTO__
// So that one program can have files in either mode.
#define PTO_MODE_TAG [[gnu::abi_tag("auto")]]
#else
#define PTO_MODE_TAG
#endif

namespace pto {
namespace detail {

#ifdef __PTO_AUTO__
inline constexpr bool is_auto_mode = true;

template <class State>
struct PTO_MODE_TAG Handle : State {
  Handle(const State& state) : State(state) { create_storage(*this); }
  Handle(const Handle& other) : State(other) { count_references(*this, 1); }
  Handle& operator=(const Handle&) = delete;
  ~Handle() { count_references(*this, -1); }
};
#else
inline constexpr bool is_auto_mode = false;

template <class State>
using Handle = State;
#endif

template <TileType Loc>
inline constexpr bool is_modelled_memory = Loc <= TileType::Scaling;

}  // namespace detail

template <TileType Loc_, class Element, int Rows_, int Cols_, BLayout Order = BLayout::RowMajor,
          int ValidRow_ = Rows_, int ValidCol_ = Cols_, SLayout BoxOrder = SLayout::NoneBox,
          int BoxBytes = TileConfig::fractalABSize, auto Pad = PadValue::Null,
          CompactMode Compact_ = CompactMode::Null>
struct PTO_MODE_TAG Tile {
  using DType = Element;
  using TileDType = DType*;
  static constexpr TileType Loc = Loc_;
  static constexpr int Rows = Rows_;
  static constexpr int Cols = Cols_;
  static constexpr int Numel = Rows * Cols;
  static constexpr int ValidRow = ValidRow_;
  static constexpr int ValidCol = ValidCol_;
  static constexpr BLayout BFractal = Order;
  static constexpr SLayout SFractal = BoxOrder;
  static constexpr int SFractalSize = BoxBytes;
  static constexpr auto PadVal = Pad;
  static constexpr CompactMode Compact = Compact_;
  static constexpr bool isRowMajor = Order == BLayout::RowMajor;
  static constexpr bool isBoxedLayout = BoxOrder != SLayout::NoneBox;
  static constexpr bool isInnerRowMajor = BoxOrder == SLayout::RowMajor;
  static constexpr bool isInnerColMajor = BoxOrder == SLayout::ColMajor;
  static constexpr int RowStride = isRowMajor ? Cols : 1;
  static constexpr int ColStride = isRowMajor ? 1 : Rows;

 private:
  static constexpr int line = BoxBytes == 1024 ? 16 : detail::block_lanes<DType>;
  static constexpr bool is_dynamic = ValidRow == DYNAMIC || ValidCol == DYNAMIC;

 public:
  static constexpr int InnerRows = !isBoxedLayout ? 1 : isInnerRowMajor ? 16 : line;
  static constexpr int InnerCols = !isBoxedLayout ? 1 : isInnerRowMajor ? line : 16;
  static constexpr int InnerNumel = InnerRows * InnerCols;

  static_assert(detail::is_modelled_memory<Loc> && BoxBytes != TileConfig::fractalMxSize,
                "the model has no ScaleLeft, ScaleRight or Ctrl tiles, and no MX fractals");
  static_assert(BoxBytes == 512 || BoxBytes == 1024, "a fractal has 512 or 1024 bytes");
  static_assert(Rows > 0 && Cols > 0 && ValidRow >= DYNAMIC && ValidCol >= DYNAMIC &&
                    ValidRow <= Rows && ValidCol <= Cols,
                "a tile's valid shape must lie inside its shape");
  static_assert(isBoxedLayout || (isRowMajor ? Cols : Rows) * sizeof(DType) % 32 == 0,
                "the rows of a RowMajor tile, and the columns of a ColMajor one, must be multiples "
                "of 32 bytes");
  static_assert(Cols % InnerCols == 0 &&
                    (Rows % InnerRows == 0 || Rows == 1 || Loc == TileType::Vec),
                "a boxed tile must consist of whole fractals");

  /// A valid extent that is DYNAMIC starts as the whole.
  Tile() = default;
  Tile(unsigned rows, unsigned cols)
    requires(ValidRow == DYNAMIC && ValidCol == DYNAMIC)
  {
    SetValidShape(rows, cols);
  }
  Tile(unsigned extent)
    requires((ValidRow == DYNAMIC) != (ValidCol == DYNAMIC))
  {
    (ValidRow == DYNAMIC ? state.valid_rows : state.valid_cols) = static_cast<int>(extent);
  }

  template <int Fixed = ValidRow>
    requires(Fixed != DYNAMIC)
  static constexpr unsigned GetValidRow() {
    return Fixed;
  }
  template <int Fixed = ValidCol>
    requires(Fixed != DYNAMIC)
  static constexpr unsigned GetValidCol() {
    return Fixed;
  }
  template <class = void>
    requires(ValidRow == DYNAMIC)
  unsigned GetValidRow() const {
    return state.valid_rows;
  }
  template <class = void>
    requires(ValidCol == DYNAMIC)
  unsigned GetValidCol() const {
    return state.valid_cols;
  }
  void SetValidRow(unsigned rows) {
    static_assert(ValidRow == DYNAMIC, "only a DYNAMIC number of valid rows can be set");
    state.valid_rows = static_cast<int>(rows);
  }
  void SetValidCol(unsigned cols) {
    static_assert(ValidCol == DYNAMIC, "only a DYNAMIC number of valid columns can be set");
    state.valid_cols = static_cast<int>(cols);
  }
  void SetValidShape(unsigned rows, unsigned cols) {
    SetValidRow(rows);
    SetValidCol(cols);
  }

  DType* data(detail::Where where = {}) const {
    return static_cast<DType*>(detail::pointer_to(state, where));
  }
  DType GetValue(int64_t lane, detail::Where where = {}) const {
    static_assert(Loc == TileType::Vec, "the scalar unit reads only Vec tiles");
    tw::compat::uses_vector();
    return tw::compat::from_bits<DType>(detail::get_value(state, lane, where));
  }
  void SetValue(int64_t lane, DType value, detail::Where where = {}) const {
    static_assert(Loc == TileType::Vec, "the scalar unit writes only Vec tiles");
    tw::compat::uses_vector();
    detail::set_value(state, lane, tw::compat::bits_of(value), where);
  }

  /// This tells the hardware how a left tile is laid out, which the model knows from its type.
  void SetKAligned(bool is_aligned) { is_k_aligned_ = is_aligned; }
  bool GetKAligned() const { return is_k_aligned_; }
  void SetMadTF32Mode(RoundMode rounding = RoundMode::CAST_ROUND) {
    detail::round_factors(rounding);
  }
  void ResetMadMode() { detail::round_factors(RoundMode::CAST_NONE); }

  static constexpr detail::TileFormat format{Loc,
                                             detail::element_of<DType>,
                                             Rows,
                                             Cols,
                                             Order,
                                             BoxOrder,
                                             BoxBytes,
                                             static_cast<PadValue>(Pad),
                                             Compact,
                                             is_dynamic,
                                             std::is_same_v<DType, int4b_t>};
  detail::Handle<detail::TileState> state{detail::TileState{
      &format, ValidRow == DYNAMIC ? Rows : ValidRow, ValidCol == DYNAMIC ? Cols : ValidCol}};

 private:
  bool is_k_aligned_ = false;
};

#define PTO_CUBE_TILE(name, memory, order, box_order, box_bytes)                             \
  template <class T, int Rows, int Cols, int ValidRow = Rows, int ValidCol = Cols>           \
  using name = Tile<memory, T, Rows, Cols, order, ValidRow, ValidCol, box_order, box_bytes>; \
  template <class T, int Rows, int Cols, int ValidRow = Rows, int ValidCol = Cols>           \
  using name##Compact = Tile<memory, T, Rows, Cols, order, ValidRow, ValidCol, box_order,    \
                             box_bytes, PadValue::Null, CompactMode::Normal>

#ifdef PTO_NPU_ARCH_A5
PTO_CUBE_TILE(TileLeft, TileType::Left, BLayout::ColMajor, SLayout::RowMajor, 512);
#else
PTO_CUBE_TILE(TileLeft, TileType::Left, BLayout::RowMajor, SLayout::RowMajor, 512);
#endif
PTO_CUBE_TILE(TileRight, TileType::Right, BLayout::RowMajor, SLayout::ColMajor, 512);
PTO_CUBE_TILE(TileAcc, TileType::Acc, BLayout::ColMajor, SLayout::RowMajor, 1024);
#undef PTO_CUBE_TILE

template <int... Sizes>
struct ConvTileShape {
  static constexpr int totalDimCount = sizeof...(Sizes);
  static constexpr int dynamicDimCount = (0 + ... + (Sizes == DYNAMIC));
  static constexpr int64_t staticShape[6] = {Sizes...};

  template <class... Given>
  static void fill(int64_t* sizes, Given... given) {
    detail::fill_axes<Sizes...>(sizes, given...);
  }
};

/// An image or a filter, in a buffer of so many elements.
template <TileType Loc_, class Element, int Elements, Layout Order, class Sizes>
struct PTO_MODE_TAG ConvTile {
  using DType = Element;
  using TileDType = DType*;
  using ShapeType = Sizes;
  static constexpr TileType Loc = Loc_;
  static constexpr int bufferSize = Elements;
  static constexpr Layout layout = Order;
  static constexpr int totalDimCount = Sizes::totalDimCount;
  static constexpr int dynamicDimCount = Sizes::dynamicDimCount;
  static constexpr const int64_t (&staticShape)[6] = Sizes::staticShape;
  static_assert(Loc == TileType::Vec || Loc == TileType::Mat, "a ConvTile is in Vec or Mat");

  ConvTile() { SetDynamicShape(); }
  template <detail::Integer... Given>
  explicit ConvTile(Given... sizes) {
    SetDynamicShape(sizes...);
  }
  template <class... Given>
  void SetDynamicShape(Given... sizes) {
    Sizes::fill(state.sizes, sizes...);
  }
  int64_t GetShape(int axis) const {
    return axis >= 0 && axis < totalDimCount ? state.sizes[axis] : -1;
  }
  DType* data(detail::Where where = {}) const {
    return static_cast<DType*>(detail::pointer_to(state, where));
  }

#define PTO_PROPERTY(name, field)                \
  auto Get##name() const { return state.field; } \
  void Set##name(decltype(detail::ImageState::field) value) { state.field = value; }
  PTO_PROPERTY(FmapH, height)
  PTO_PROPERTY(FmapW, width)
  PTO_PROPERTY(ChannelSize, channels)
  PTO_PROPERTY(FilterH, filter_height)
  PTO_PROPERTY(FilterW, filter_width)
  PTO_PROPERTY(DilationH, dilation_down)
  PTO_PROPERTY(DilationW, dilation_across)
  PTO_PROPERTY(StrideH, step_down)
  PTO_PROPERTY(StrideW, step_across)
  PTO_PROPERTY(RepeatTime, repeats)
  PTO_PROPERTY(Transpose, transposes)
#undef PTO_PROPERTY

  DType GetPadValue() const { return tw::compat::from_bits<DType>(state.pad_bits); }
  void SetPadValue(DType value) { state.pad_bits = tw::compat::bits_of(value); }
  uint8_t GetPadList(uint8_t side) const { return state.margins[side % 4]; }
  void SetPadList(uint8_t side, uint8_t lanes) { state.margins[side % 4] = lanes; }
  const uint8_t* GetPadListArray() const { return state.margins; }
  void SetPadListArray(const uint8_t* margins) { __builtin_memcpy(state.margins, margins, 4); }

  static constexpr detail::TileFormat format{.memory = Loc,
                                             .element = detail::element_of<DType>,
                                             .rows = 1,
                                             .cols = Elements,
                                             .is_image = true};
  detail::Handle<detail::ImageState> state{
      detail::ImageState{{&format, 1, Elements}, Order, totalDimCount, {}}};
};

namespace detail {

template <class T>
concept AnyTile = requires { T::format.is_image; };
template <class T>
concept PlainTile = AnyTile<T> && !T::format.is_image;
template <class T>
concept ImageTile = AnyTile<T> && T::format.is_image;
template <class T>
concept Tensor = is_global_data_v<std::remove_cv_t<T>>;

}  // namespace detail

template <class T>
inline constexpr bool is_tile_data_v = detail::PlainTile<T>;
template <class T>
inline constexpr bool is_conv_tile_v = detail::ImageTile<T>;
template <class T>
struct is_tile : std::bool_constant<is_tile_data_v<T>> {};
template <class T>
struct is_conv_tile : std::bool_constant<is_conv_tile_v<T>> {};

template <class T>
constexpr TileLayoutCustom GetTileLayoutCustom() {
  using enum TileLayoutCustom;
  if (!T::isBoxedLayout) return T::isRowMajor ? ND : DN;
  if (T::SFractalSize != TileConfig::fractalABSize) return NONE;
  if (T::isRowMajor) return T::isInnerRowMajor ? ZZ : ZN;
  return T::isInnerRowMajor ? NZ : NONE;
}

template <class T>
struct is_Nz_layout : std::bool_constant<!T::isRowMajor && T::isInnerRowMajor> {};
template <class T>
struct is_Zn_layout : std::bool_constant<T::isRowMajor && T::isInnerColMajor> {};
template <class T>
struct is_Zz_layout : std::bool_constant<T::isRowMajor && T::isInnerRowMajor> {};

}  // namespace pto
