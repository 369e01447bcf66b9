#include "model/tiles/matmul.h"

#include "model/tiles/routes.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::Form;
using chip::Opcode;

/// The widest that `mad` can encode.
constexpr int64_t max_extent = 4095;

struct Product {
  const Tile& a;
  const Tile& b;
  const Tile& c;
  const Tile* bias;
  const Tile* start;
};

void require_layouts(const Call& call, const Product& product) {
  const auto& [a, b, c, bias, start] = product;
  const auto has_fractals = [](const Tile& tile) {
    return tile.box_order && tile.box_bytes == fractal_bytes;
  };
  if ((!has_fractals(a) && !is_one_line(a)) || !lines_are_rows(a) || !has_fractals(b) ||
      lines_are_rows(b) || !has_columns_of_blocks(c) || !lines_are_rows(c) ||
      c.box() != Extents{fractal_lines, fractal_lines}) {
    refuse(call.core, call.site, "of tiles with these layouts",
           "give the left tile slayout=row_major, the right one slayout=col_major, and the acc "
           "tile blayout=col_major, slayout=row_major and fractal=1024");
  }
  if (a.type != b.type || c.type != chip::accumulator_of(a.type) ||
      !chip::instruction(call.opcode).types(call.core.chip().family()).contains(a.type) ||
      (bias != nullptr && bias->type != c.type)) {
    refuse(call.core, call.site,
           cat("of ", to_string(a.type), " by ", to_string(b.type), " into ", to_string(c.type),
               bias != nullptr ? cat(" with a bias of ", to_string(bias->type)) : ""));
  }
}

/// The extents come from a and b, so the other tiles may be too small for them.
bool fits(const Call& call, const Mmad& mmad, const Product& product) {
  const auto holds = [&](const Tile* tile, Extents needed) {
    if (tile == nullptr || (needed.rows <= tile->shape.rows && needed.cols <= tile->shape.cols)) {
      return true;
    }
    call.core.report(Finding::Kind::OutOfBounds, call.site, [&] {
      return Complaint{cat(call.site.name, " with m = ", mmad.m, ", k = ", mmad.k,
                           " and n = ", mmad.n, " needs ", to_string(needed), " elements of ",
                           name_of(tile->address), ", which holds ", to_string(tile->shape)),
                       {}};
    });
    return false;
  };
  if (mmad.m > max_extent || mmad.k > max_extent || mmad.n > max_extent) {
    call.core.report(Finding::Kind::Limit, call.site, [&] {
      return Complaint{cat(call.site.name, " has m = ", mmad.m, ", k = ", mmad.k,
                           " and n = ", mmad.n, ", but none may exceed ", max_extent),
                       "split the product"};
    });
  }
  return holds(&product.a, {mmad.m, mmad.k}) && holds(&product.b, {mmad.k, mmad.n}) &&
         holds(&product.c, {mmad.m, mmad.n}) && holds(product.start, {mmad.m, mmad.n}) &&
         holds(product.bias, {1, mmad.n});
}

/// The hardware takes no strides: it expects the fractals of m, k and n to be packed. The model
/// follows the tile's own, as PTO's manual does.
void warn_of_gaps(const Call& call, const Tile& tile, Extents used) {
  Tile packed = tile;
  packed.valid = used;
  packed.compact = 1;
  const Fractals expected = fractals_of(packed);
  const Fractals actual = fractals_of(tile);
  const Lines lines = lines_of(tile, used);
  const Lines box = lines_of(tile, tile.box());
  if ((lines.count <= box.count || expected.down_pitch == actual.down_pitch) &&
      (lines.lanes <= box.lanes || expected.across_pitch == actual.across_pitch)) {
    return;
  }
  call.core.warn(Finding::Kind::Unsupported, call.site, [&] {
    return Complaint{cat(call.site.name, " uses ", to_string(used), " elements of ",
                         name_of(tile.address), ", which is laid out for ", to_string(tile.storage),
                         "; on the chip it would take their fractals to have no gaps"),
                     "give the tile compact=1, or the fewest fractals that hold its valid shape"};
  });
}

/// The hardware adds to what its destination holds, so other sums must be brought there first.
void add_start(const Call& call, Operation& operation, const Mmad& mmad, const Tile& start) {
  call.core.warn(Finding::Kind::Unsupported, call.site, [&] {
    return Complaint{cat(call.site.name, " adds to ", name_of(start.address), " and writes ",
                         name_of(mmad.c), "; on the chip it would add to what the latter holds"),
                     "accumulate in place"};
  });
  operation.add(Copy{mmad.c, start.address, units_for(mmad.n, fractal_lines),
                     (mmad.a_is_row ? 1 : whole_units(mmad.m, fractal_lines)) * sum_line_bytes,
                     mmad.c_pitch, fractals_of(start).across_pitch});
}

}  // namespace

bool issue_matmul(const Call& call) {
  const Form form = chip::instruction(call.opcode).form;
  if (form != Form::Matmul && form != Form::MatmulAcc && form != Form::MatmulBias) return false;
  const size_t first = form == Form::MatmulAcc ? 1 : 0;
  const Product product{call.tile(first), call.tile(first + 1), call.destination(),
                        form == Form::MatmulBias ? &call.tile(2) : nullptr,
                        form == Form::MatmulAcc ? &call.tile(0) : nullptr};
  const auto& [a, b, c, bias, start] = product;
  require_layouts(call, product);

  const bool is_gemv = call.opcode == Opcode::TGemv || call.opcode == Opcode::TGemvAcc ||
                       call.opcode == Opcode::TGemvBias;
  Mmad mmad{.c = c.address,
            .a = fractals_of(a),
            .b = fractals_of(b),
            .m = is_gemv ? 1 : a.valid.rows,
            .n = b.valid.cols,
            .k = is_gemv ? b.valid.rows : a.valid.cols,
            .type = a.type,
            .accumulates = start != nullptr,
            .a_is_row = is_one_line(a),
            .hf32 = call.modes.hf32};
  if (bias != nullptr) mmad.bias = bias->address;
  if (mmad.m <= 0 || mmad.n <= 0 || mmad.k <= 0 || !fits(call, mmad, product)) return true;
  mmad.c_pitch = c.compact == 1 ? whole_units(mmad.m, fractal_lines) * sum_line_bytes
                                : fractals_of(c).across_pitch;

  if (!mmad.a_is_row) warn_of_gaps(call, a, {mmad.m, mmad.k});
  // The library of A2 and A3 packs a right tile of i8 unasked whenever it transposes one.
  if (b.type != ElementType::I8 || call.core.chip().family() == chip::Family::A5) {
    warn_of_gaps(call, b, {mmad.k, mmad.n});
  }
  warn_of_gaps(call, c, {mmad.m, mmad.n});

  Operation& operation = call.core.operation(call.site, chip::Pipe::M);
  if (start != nullptr && start->address.offset != c.address.offset) {
    add_start(call, operation, mmad, *start);
  }
  operation.add(mmad);
  call.core.issue(operation);
  return true;
}

}  // namespace tw::model::tiles
