// Calls on a `ConvTile`. Most are calls on the plain tile that has the same bytes.

#include "model/tiles/images.h"

#include <numeric>

#include "model/tiles/routes.h"
#include "native/pto/auto_mode.h"
#include "support/text.h"

namespace tw::native::pto {
namespace {

using calls::ImageState;
using calls::Layout;
using chip::Opcode;
using Format = tiles::Image::Format;

/// The registers that SETFMATRIX and SET_IMG2COL_PADDING write.
struct ImageRegisters {
  /// A and B. Only the sizes and pads count.
  std::array<model::LoadWindows, 2> frames;
  uint64_t pad_pattern = 0;

  model::LoadWindows& frame(calls::SetFmatrixMode mode) {
    return frames[static_cast<int>(mode) % 2];
  }
};

int64_t product(const ImageState& image, int first, int end) {
  return std::reduce(image.sizes + first, image.sizes + end, int64_t{1}, std::multiplies());
}

void require_room(Core& core, const Site& site, const ImageState& image, const tiles::Tile& tile) {
  const std::span sizes(image.sizes, image.rank);
  double elements = 1;
  for (const int64_t size : sizes) elements *= static_cast<double>(size);
  if (std::ranges::min(sizes) > 0 && elements <= image.format->cols) return;
  core.fail(Finding::Kind::OutOfBounds, site,
            {cat(site.name, ": ", tiles::name_of(tile.address), " has the shape ",
                 list_text(sizes, "x"), ", but a buffer of ", image.format->cols, " elements")});
}

/// The count of a filter's rows has one axis in [C1, H, W, N, C0], and two in [C1HW, N1, N0, C0].
int64_t filter_count(const ImageState& image) {
  return product(image, image.rank == 5 ? 3 : image.rank - 3, image.rank - 1);
}

tiles::Image image_in(Core& core, const Site& site, const ImageState& image,
                      const tiles::Tile& tile) {
  tiles::Image result{.address = tile.address, .type = tile.type, .elements = image.format->cols};
  const Layout layout = image.layout;
  const int64_t* sizes = image.sizes;
  if (layout == Layout::GNCHW || layout == Layout::GNC1HWC0) result.groups = *sizes++;
  const int64_t rank = image.sizes + image.rank - sizes;
  result.count = sizes[0];
  result.channels = sizes[1];
  if ((layout == Layout::NCHW || layout == Layout::GNCHW) && rank == 4) {
    result.pixels = sizes[2] * sizes[3];
  } else if (layout == Layout::NCDHW && rank == 5) {
    result.depth = sizes[2];
    result.pixels = sizes[3] * sizes[4];
  } else if ((layout == Layout::NC1HWC0 || layout == Layout::GNC1HWC0) && rank == 5) {
    result.format = Format::Blocks;
    result.pixels = sizes[2] * sizes[3];
    result.block = sizes[4];
    result.channels *= result.block;
  } else if ((layout == Layout::FRACTAL_Z || layout == Layout::FRACTAL_Z_3D) && rank >= 4) {
    result.format = Format::Filters;
    result.count = filter_count(image);
    result.block = sizes[rank - 1];
  } else {
    tiles::refuse(core, site, "of a ConvTile with this layout and rank");
  }
  return result;
}

void reshape(tiles::Tile& tile, tiles::Extents extents) {
  tile.shape = tile.valid = tile.storage = extents;
}

/// Packs the window, with its last two axes as one where they have no gaps.
void adapt_load(const tiles::Call& call, tiles::Window& window, tiles::Tile& tile) {
  auto& sizes = window.sizes;
  auto& strides = window.strides;
  if (window.layout == tiles::Layout::Ndc1hwc0) {
    const int64_t block = chip::block_bytes / size_of(window.type);
    if (strides[4] != block)
      tiles::refuse(call.core, call.site, "of pixels with gaps between them");
    sizes[4] *= block;
    strides[4] = 1;
  } else if (strides[3] == sizes[4] && strides[4] == 1) {
    sizes = {1, sizes[0], sizes[1], sizes[2], sizes[3] * sizes[4]};
    strides = {0, strides[0], strides[1], strides[2], 1};
  }
  window.layout = tiles::Layout::Nd;
  window.inside = window.view_sizes = sizes;
  const int64_t rows = sizes[0] * sizes[1] * sizes[2] * sizes[3];
  reshape(tile, {std::min(rows, tile.shape.cols / std::max<int64_t>(sizes[4], 1)), sizes[4]});
}

}  // namespace

bool adapt_images(const tiles::Call& call, std::span<const calls::Operand> given,
                  std::span<tiles::Operand> operands) {
  const ImageState* from = image_of(given.front());
  const ImageState* to = image_of(given.back());
  if (from != nullptr) require_room(call.core, call.site, *from, call.tile(0));
  if (to != nullptr) require_room(call.core, call.site, *to, call.destination());
  const Opcode opcode = call.opcode;
  if (opcode == Opcode::TTrans && from != nullptr && to != nullptr &&
      size_of(call.tile(0).type) == size_of(call.destination().type)) {
    reorder_image(call.core, call.site, image_in(call.core, call.site, *to, call.destination()),
                  image_in(call.core, call.site, *from, call.tile(0)));
    return true;
  }
  if (opcode == Opcode::TLoad) {
    adapt_load(call, std::get<tiles::Window>(operands.front()),
               std::get<tiles::Tile>(operands.back()));
  } else if (opcode == Opcode::TExpands) {
    reshape(std::get<tiles::Tile>(operands.back()), {1, product(*to, 0, to->rank)});
  } else if ((opcode == Opcode::TMov || opcode == Opcode::TExtract) && to == nullptr &&
             from != nullptr && from->layout == Layout::FRACTAL_Z && from->rank >= 4) {
    auto& tile = std::get<tiles::Tile>(operands.front());
    reshape(tile, {product(*from, 0, from->rank) / filter_count(*from), filter_count(*from)});
    tile.box_order = tiles::Order::ColMajor;
  } else {
    tiles::refuse(call.core, call.site, "of this ConvTile");
  }
  return false;
}

}  // namespace tw::native::pto

namespace tw::compat::pto_calls {

using namespace native::pto;

void set_image_frame(const ImageState& image, SetFmatrixMode mode) {
  model::LoadWindows& frame = native::state<ImageRegisters>().frame(mode);
  frame.width = {image.width, image.margins[0], image.margins[1]};
  frame.height = {image.height, image.margins[2], image.margins[3]};
}

void set_image_padding(const ImageState& image) {
  native::state<ImageRegisters>().pad_pattern =
      model::repeat_bits(image.pad_bits, size_of(image.format->element));
}

void unfold_image(const TileState& to, const ImageState& from, int64_t row, int64_t col,
                  SetFmatrixMode mode, Where where) {
  native::call(where, "TIMG2COL", [&](Core& core, const Site& site) {
    if (from.transposes || from.repeats != 1 || from.format->memory != TileType::Mat ||
        from.format->element != to.format->element) {
      tiles::refuse(core, site,
                    "that transposes, repeats, converts or reads other than a Mat tile");
    }
    if (mode <= SetFmatrixMode::FMATRIX_B_AUTO) {
      set_image_frame(from, mode);
      set_image_padding(from);
    }
    constexpr Role roles[] = {Role::Read, Role::Written};
    const tiles::Operand operands[] = {tile_of(core, site, from, roles[0]),
                                       tile_of(core, site, to, roles[1])};
    if (to.storage != 0) auto_sync(core, site, chip::Pipe::Mte1, operands, roles);

    auto& registers = native::state<ImageRegisters>();
    model::LoadWindows windows = registers.frame(mode);
    windows.from = std::get<tiles::Tile>(operands[0]).address;
    windows.pattern = registers.pad_pattern;
    windows.height.filter = from.filter_height;
    windows.height.stride = from.step_down;
    windows.height.dilation = from.dilation_down;
    windows.width.filter = from.filter_width;
    windows.width.stride = from.step_across;
    windows.width.dilation = from.dilation_across;
    tiles::unfold_image(core, site, std::get<tiles::Tile>(operands[1]), windows, from.channels,
                        {row, col});
  });
}

}  // namespace tw::compat::pto_calls
