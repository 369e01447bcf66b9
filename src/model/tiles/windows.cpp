// Loads and stores of windows in global memory.
//
// The tile's layout says which of the window's last two axes runs along its lines. The other one,
// and all axes before them, count lines. Each index of those leading axes is one instruction.

#include <algorithm>

#include "model/tiles/routes.h"
#include "model/tiles/whole_blocks.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::block_bytes;
using Counts = std::array<int64_t, Window::rank>;
using Kind = Finding::Kind;

constexpr int leading_axes = Window::rank - 2;

/// Large enough to be too large for any tile, and small enough to multiply.
int64_t capped(int64_t count) { return std::min(count, int64_t{1} << 30); }

std::string_view axis_name(int axis) {
  constexpr std::string_view names[] = {"fifth-last", "fourth-last", "third-last", "second-last",
                                        "last"};
  return names[axis];
}

class Transfer {
 public:
  Transfer(Core& core, const Site& site, const Tile& tile, const Window& window, bool stores,
           const Modes& modes, const std::optional<Quantization>& quantization = {})
      : core_(core),
        site_(site),
        tile_(tile),
        window_(window),
        modes_(modes),
        quantization_(quantization),
        stores_(stores) {}

  void issue() {
    if (valid_.count <= 0 || valid_.lanes <= 0 || std::ranges::min(window_.sizes) <= 0) return;
    if (!is_acc_ && size_of(tile_.type) != size_) {
      refuse(core_, site_,
             cat("between ", to_string(tile_.type), " and ", to_string(window_.type)));
    }
    const chip::Pipe pipe = !stores_  ? chip::Pipe::Mte2
                            : is_acc_ ? chip::Pipe::Fix
                                      : chip::Pipe::Mte3;
    Operation& operation = core_.operation(site_, pipe);
    if (window_.layout == Layout::Nz && tile_.box_order) {
      add_fractals(operation);
    } else if (window_.layout >= Layout::Nc1hwc0) {
      add_images(operation);
    } else {
      add_lines(operation);
    }
    // What a faulty load leaves out counts as defined, so that one fault is one finding.
    if (is_cut_short_ && !stores_) {
      operation.parts.insert(operation.parts.begin(), {FillBlocks{region_of(tile_)}});
    }
    if (core_.chip().family() == chip::Family::Ascend310P) {
      return issue_in_whole_blocks(core_, operation, window_);
    }
    core_.issue(operation);
  }

  /// Reads a window of any size through the tile, a tile's worth at a time, with no gaps.
  void prefetch() {
    constexpr int64_t max_pieces = 1 << 16;
    Counts counts = window_.sizes;
    keep_inside(counts, window_.sizes);
    const Lines room = lines_of(tile_, tile_.shape);
    const Counts steps{1, 1, 1, room.count,
                       std::max(block_bytes, room.lanes * size_of(tile_.type)) / size_};
    int64_t pieces = 1;
    for (int axis = 0; axis < Window::rank; ++axis) {
      const int64_t parts = counts[axis] == 0 ? 0 : ((counts[axis] - 1) / steps[axis]) + 1;
      pieces = capped(pieces * capped(parts));
    }
    if (pieces > max_pieces) {
      refuse(core_, site_, cat("of more than ", max_pieces, " tiles at once"));
    }
    Operation& operation = core_.operation(site_, chip::Pipe::Mte2);
    for (int64_t piece = 0; piece < pieces; ++piece) {
      Counts part{};
      int64_t offset = 0;
      for (int64_t axis = Window::rank - 1, rest = piece; axis >= 0; --axis) {
        const int64_t parts = units_for(counts[axis], steps[axis]);
        const int64_t index = rest % parts * steps[axis];
        rest /= parts;
        part[axis] = std::min(steps[axis], counts[axis] - index);
        offset += index * window_.strides[axis];
      }
      operation.add(Copy{tile_.address,
                         window_.address + (offset * size_),
                         part[3],
                         part[4] * size_,
                         whole_units(part[4] * size_, block_bytes),
                         part[3] > 1 ? window_.strides[3] * size_ : 0,
                         {Padding::Kind::Undefined}});
    }
    if (pieces > 0) core_.issue(operation);
  }

 private:
  bool fits_tile(Lines lines) {
    const Lines room = lines_of(tile_, tile_.shape);
    if (lines.count <= room.count && lines.lanes <= room.lanes) return true;
    is_cut_short_ = true;
    core_.report(Kind::OutOfBounds, site_, [&] {
      const Lines extents = lines_of(tile_, {lines.count, lines.lanes});
      return Complaint{cat(site_.name, " moves ", extents.count, "x", extents.lanes,
                           " elements of ", name_of(window_.address), ", but ",
                           name_of(tile_.address), " holds ", to_string(tile_.shape)),
                       "give the window the tile's valid shape"};
    });
    return false;
  }

  Complaint overrun(int axis, int64_t count) const {
    const std::string what = cat(site_.name, stores_ ? " writes " : " reads ", count,
                                 count == 1 ? " index" : " indices");
    const std::string where = cat(" the ", axis_name(axis), " axis of ", name_of(window_.address));
    if (window_.inside[axis] == window_.sizes[axis]) {
      return {cat(what, " along", where, ", but the window has only ", window_.sizes[axis]),
              "give the window the tile's valid shape"};
    }
    return {cat(what, " from ", window_.starts[axis], " along", where, ", whose view has only ",
                window_.view_sizes[axis]),
            {chip::Fix::Kind::CutWindow,
             "check the window's offsets; at the end of the view, cut both the window and the "
             "tile's valid shape to what is left"}};
  }

  /// Cuts `counts` down to what lies inside the view. PTO's manual has the valid region moved, and
  /// its library the window, so to leave the view only beyond `needed` is a warning.
  void keep_inside(Counts& counts, const Counts& needed) {
    for (int axis = 0; axis < Window::rank; ++axis) {
      const int64_t inside = window_.inside[axis];
      if (counts[axis] <= inside) continue;
      const auto complain = [&] { return overrun(axis, counts[axis]); };
      if (needed[axis] > inside) {
        is_cut_short_ = true;
        core_.report(Kind::OutOfBounds, site_, complain);
      } else {
        core_.warn(Kind::OutOfBounds, site_, complain);
      }
      counts[axis] = inside;
    }
  }

  void warn_of_library(std::string_view what, std::string_view fix) {
    core_.warn(Kind::Unsupported, site_, [&] {
      return Complaint{
          cat(site_.name, " has the valid shape ", to_string(tile_.valid), " and a window of ",
              name_of(window_.address), " with sizes ", list_text(window_.sizes, "x"),
              " and strides ", list_text(window_.strides, ", "), "; on the chip it would ", what),
          std::string(fix)};
    });
  }

  /// The model does what the window and the valid shape say, also where the library would not.
  void compare_with_library(const Counts& counts, int64_t lines) {
    constexpr std::string_view match = "give the window the tile's valid shape";
    const bool is_a5 = core_.chip().family() == chip::Family::A5;
    const bool loads_columns = is_a5 && tile_.box_order && !stores_ && lines_are_rows(tile_) &&
                               window_.strides[line_axis_] == 1;
    if (is_strided(counts) && !loads_columns) {
      warn_of_library("move adjacent elements, whatever their stride",
                      "give the tile the layout of the window");
    } else if (stores_ && !is_acc_ && lines > valid_.count) {
      warn_of_library("store the whole window, past the valid region", match);
    } else if (lines < valid_.count && valid_.lanes < window_.sizes[lane_axis_]) {
      warn_of_library("move only what the two shapes share, as a transfer does not reshape", match);
    } else if (!is_a5 && !tile_.box_order && counts[line_axis_] > 1 &&
               valid_.lanes < window_.sizes[lane_axis_]) {
      warn_of_library("shift each row against the one before", match);
    } else if (!is_a5 && !tile_.box_order && tile_.address.space == Space::L1 &&
               (stores_ || !is_one_line(tile_)) && counts[lane_axis_] * size_ % block_bytes != 0) {
      warn_of_library("move only whole blocks", "make each row a multiple of 32 bytes");
    }
  }

  bool is_strided(const Counts& counts) const {
    return counts[lane_axis_] > 1 && window_.strides[lane_axis_] != 1;
  }

  void add_lines(Operation& operation) {
    const bool converts = tile_.box_order && !is_acc_;
    if (converts && (stores_ || tile_.address.space != Space::L1 || !has_columns_of_blocks(tile_) ||
                     tile_.box_bytes != fractal_bytes)) {
      refuse(core_, site_, "between this boxed tile and a window that is not NZ",
             "give the tile the layout of the window; only a mat tile is loaded as NZ or ZN");
    }
    Counts counts = window_.sizes;
    if (!converts || core_.chip().family() == chip::Family::A5) counts[lane_axis_] = valid_.lanes;
    int64_t slabs = 1;
    for (int axis = 0; axis < leading_axes; ++axis) slabs = capped(slabs * capped(counts[axis]));
    if (is_acc_ && slabs == 1) counts[line_axis_] = valid_.count;
    const int64_t slab_lines = counts[line_axis_];
    const int64_t lines = slabs * capped(slab_lines);
    if (!fits_tile({lines, counts[lane_axis_]})) return;
    compare_with_library(counts, lines);

    Counts needed = counts;
    needed[line_axis_] = std::min(slab_lines, valid_.count);
    needed[lane_axis_] = valid_.lanes;
    keep_inside(counts, needed);
    const int64_t last_line = stores_ ? valid_.count : lines;
    for (int64_t slab = 0; slab < slabs && slab * slab_lines < last_line; ++slab) {
      int64_t offset = 0;
      bool is_inside = counts[lane_axis_] > 0;
      for (int64_t axis = leading_axes - 1, rest = slab; axis >= 0; --axis) {
        const int64_t index = rest % window_.sizes[axis];
        rest /= window_.sizes[axis];
        is_inside = is_inside && index < counts[axis];
        offset += index * window_.strides[axis];
      }
      const int64_t first = slab * slab_lines;
      const Lines part{std::min(counts[line_axis_], last_line - first), counts[lane_axis_]};
      if (is_inside && part.count > 0) {
        add_slab(operation, window_.address + (offset * size_), first, part, is_strided(counts));
      }
    }
  }

  /// Moves the tile's lines from `first` on.
  void add_slab(Operation& operation, Address global, int64_t first, Lines part, bool is_strided) {
    const int64_t line_pitch = part.count > 1 ? window_.strides[line_axis_] * size_ : 0;
    const int64_t lane_pitch = is_strided ? window_.strides[lane_axis_] * size_ : size_;
    if (is_acc_) {
      Fixpipe fixpipe = drain_to(global, {first, 0}, {part.count, part.lanes});
      fixpipe.to_row_pitch = line_pitch;
      if (is_strided) {
        fixpipe.panel_cols = 1;
        fixpipe.to_panel_pitch = lane_pitch;
      }
      operation.add(fixpipe);
      return;
    }
    if (tile_.box_order) {
      operation.add(NdToNz{.to = tile_.address + (first * block_bytes),
                           .from = global,
                           .rows = part.count,
                           .cols = part.lanes,
                           .element_bytes = size_,
                           .from_row_pitch = line_pitch,
                           .from_col_pitch = lane_pitch,
                           .to_block_pitch = fractals_of(tile_).across_pitch});
      return;
    }
    const int64_t local_pitch = lines_of(tile_, tile_.storage).lanes * size_;
    const Address local = tile_.address + (first * local_pitch);
    if (!is_strided) {
      Copy copy = copy_of(local, global, {part.count, local_pitch}, line_pitch, part.lanes * size_);
      if (!stores_) copy.padding = padding();
      operation.add(copy);
      return;
    }
    for (int64_t i = 0; i < part.count; ++i) {
      operation.add(copy_of(local + (i * local_pitch), global + (i * line_pitch),
                            {part.lanes, size_}, lane_pitch, size_));
    }
  }

  /// An NZ window's axes count two levels of columns of fractals, fractals, lines and lanes.
  void add_fractals(Operation& operation) {
    const Counts& sizes = window_.sizes;
    const int64_t width = capped(sizes[4]);
    const bool splits_sums = is_acc_ && width * size_ == block_bytes;
    if (!has_columns_of_blocks(tile_) || !lines_are_rows(tile_) || sizes[3] != fractal_lines ||
        (width != tile_.box().cols && !splits_sums) || window_.strides[4] != 1 ||
        window_.strides[3] != width ||
        (sizes[2] > 1 && window_.strides[2] != fractal_lines * width)) {
      refuse(
          core_, site_, "of an NZ window unless it is made of the NZ tile's own fractals",
          cat("end the window's shape in ", to_string(tile_.box()), ", with no gaps in a column"));
    }
    Counts counts = sizes;
    counts[2] = units_for(valid_.count, fractal_lines);
    if (!fits_tile({valid_.count, capped(capped(sizes[0]) * capped(sizes[1])) * width})) return;
    keep_inside(counts, Counts(counts));
    if (counts[3] < fractal_lines || counts[4] < width) return;
    const int64_t rows = std::min(valid_.count, counts[2] * fractal_lines);
    const int64_t global_pitch = counts[1] > 1 ? window_.strides[1] * size_ : 0;
    const Fractals fractals = fractals_of(tile_);
    for (int64_t i = 0; i < counts[0] && counts[1] > 0 && rows > 0; ++i) {
      const Address global = window_.address + (i * window_.strides[0] * size_);
      if (is_acc_) {
        Fixpipe fixpipe = drain_to(global, {0, i * sizes[1] * width}, {rows, counts[1] * width});
        fixpipe.panel_cols = width;
        fixpipe.to_row_pitch = width * size_;
        fixpipe.to_panel_pitch = global_pitch;
        operation.add(fixpipe);
      } else {
        operation.add(copy_of(fractals.at(0, i * sizes[1]), global,
                              {counts[1], fractals.across_pitch}, global_pitch,
                              rows * width * size_));
      }
    }
  }

  /// The rows of the sums are the pixels of each image in turn, and their columns are the channels
  /// of each depth in turn.
  void add_images(Operation& operation) {
    const bool has_depth = window_.layout == Layout::Ndc1hwc0;
    const int blocks_axis = has_depth ? 2 : 1;
    const Counts& sizes = window_.sizes;
    const Counts& strides = window_.strides;
    const int64_t depths = has_depth ? capped(sizes[1]) : 1;
    const int64_t width = capped(has_depth ? strides[4] : sizes[4]);
    const int64_t image_width = capped(sizes[blocks_axis + 2]);
    const int64_t pixels = capped(capped(sizes[blocks_axis + 1]) * image_width);
    const int64_t channels = capped(capped(sizes[blocks_axis]) * width);
    if (!is_acc_ || (width != fractal_lines && width * size_ != block_bytes) ||
        strides[blocks_axis + 2] != width || strides[blocks_axis + 1] != image_width * width) {
      refuse(core_, site_, "of an image, but from an acc tile into rows of pixels without gaps");
    }
    if (!fits_tile({1, depths * channels})) return;
    for (int64_t image = 0; image < sizes[0] && image * pixels < valid_.count; ++image) {
      for (int64_t depth = 0; depth < depths; ++depth) {
        const int64_t offset = (image * strides[0]) + (has_depth ? depth * strides[1] : 0);
        Fixpipe fixpipe =
            drain_to(window_.address + (offset * size_), {image * pixels, depth * channels},
                     {std::min(pixels, valid_.count - (image * pixels)), channels});
        fixpipe.panel_cols = width;
        fixpipe.to_row_pitch = width * size_;
        fixpipe.to_panel_pitch = strides[blocks_axis] * size_;
        operation.add(fixpipe);
      }
    }
  }

  Copy copy_of(Address local, Address global, Repeat bursts, int64_t global_pitch,
               int64_t bytes) const {
    if (!stores_) return {local, global, bursts.count, bytes, bursts.pitch, global_pitch};
    return {global,       local, bursts.count,  bytes,       global_pitch,
            bursts.pitch, {},    modes_.atomic, window_.type};
  }

  Fixpipe drain_to(Address global, Extents corner, Extents extents) const {
    Fixpipe fixpipe = drain_sums(core_, site_, tile_, corner, extents, window_.type,
                                 from_column(quantization_, corner.cols));
    fixpipe.to = global;
    fixpipe.relu = modes_.relu;
    fixpipe.atomic = modes_.atomic;
    return fixpipe;
  }

  /// What completes the last block of each line.
  Padding padding() const {
    if (tile_.pad == Pad::Null && tile_.address.space == Space::Ub && !is_cut_short_) {
      return {Padding::Kind::Undefined};
    }
    return {Padding::Kind::Value, pad_pattern(tile_)};
  }

  Core& core_;
  const Site& site_;
  const Tile& tile_;
  const Window& window_;
  const Modes& modes_;
  std::optional<Quantization> quantization_;
  bool stores_;
  bool is_cut_short_ = false;
  bool is_acc_ = tile_.address.space == Space::L0C;
  int size_ = size_of(window_.type);
  int lane_axis_ = lines_are_rows(tile_) ? 4 : 3;
  int line_axis_ = lines_are_rows(tile_) ? 3 : 4;
  Lines valid_ = lines_of(tile_, tile_.valid);
};

}  // namespace

void load_window(Core& core, const Site& site, const Tile& to, const Window& from) {
  Transfer(core, site, to, from, /*stores=*/false, {}).issue();
}

void prefetch_window(Core& core, const Site& site, const Tile& to, const Window& from) {
  Transfer(core, site, to, from, /*stores=*/false, {}).prefetch();
}

void store_window(Core& core, const Site& site, const Window& to, const Tile& from,
                  const Modes& modes, const std::optional<Quantization>& quantization) {
  Transfer(core, site, from, to, /*stores=*/true, modes, quantization).issue();
}

}  // namespace tw::model::tiles
