// Images and filters for convolutions: the library's `ConvTile`.
#pragma once

#include "model/tiles/operands.h"

namespace tw::model::tiles {

/// A dense array in UB or L1. Its channels may go in blocks.
struct Image {
  enum class Format : uint8_t {
    Planes,   ///< [groups, count, channels, depth, pixels]: NCHW, GNCHW and NCDHW.
    Blocks,   ///< [groups, count, blocks, pixels, block]: NC1HWC0 and GNC1HWC0.
    Filters,  ///< [groups, depth, blocks, pixels, count, block]: FRACTAL_Z and FRACTAL_Z_3D.
  };

  Address address;
  ElementType type = ElementType::F32;
  Format format = Format::Planes;
  /// How many its tile has room for.
  int64_t elements = 0;
  // `Filters` knows only its count, which includes padding, and its block.
  int64_t groups = 1;
  int64_t count = 1;
  int64_t channels = 1;
  int64_t depth = 1;
  int64_t pixels = 1;
  int64_t block = 1;
};

/// `TTRANS` in UB, between planes and blocks, or from either to filters. Zeros complete the blocks.
void reorder_image(Core& core, const Site& site, const Image& to, const Image& from);

/// `TIMG2COL`: fills a left tile with the part at `corner` of the matrix whose rows are the places
/// of a filter. `windows` says what the image and the filter are.
void unfold_image(Core& core, const Site& site, const Tile& to, LoadWindows windows,
                  int64_t channels, Extents corner);

}  // namespace tw::model::tiles
