// An expansion's operands and scratch, and the checks on them.

#include "model/tiles/expansion.h"

#include "chip/memories.h"
#include "model/checks/race.h"
#include "model/tiles/routes.h"
#include "model/units/vector_math.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::Place;
using Kind = Finding::Kind;

std::string text_of(Range range) { return cat("bytes ", range.begin, " to ", range.end - 1); }
std::string text_of(const Region& region) {
  return bytes_text(region.start.name, region.start.space, region.hull());
}

std::optional<Range> find_overlap(const Region& lhs, const Region& rhs) {
  if (lhs.empty() || rhs.empty() || lhs.start.space != rhs.start.space) return std::nullopt;
  return find_shared_bytes(lhs, rhs);
}

bool is_same(const Region& lhs, const Region& rhs) {
  return lhs.start.offset == rhs.start.offset && lhs.run == rhs.run && lhs.inner == rhs.inner;
}

/// Whether `to` packs the rows of `from` closer, and lands only on whole rows that have been read.
/// Planners put a result over the wider tile from which its input is cut.
bool packs_rows_behind(const Matrix& to, const Matrix& from) {
  if (to.pitch <= 0 || to.pitch >= from.pitch || to.row_bytes() != from.row_bytes()) return false;
  for (int64_t row = 0; row < from.rows; ++row) {
    const int64_t offset = from.address.offset + (row * from.pitch) - to.address.offset;
    const bool is_landed_on_later = offset % to.pitch == 0 && offset / to.pitch >= row;
    if (!is_landed_on_later &&
        find_overlap(to.region(), from.part(row, 0, {1, from.cols}).region())) {
      return false;
    }
  }
  return true;
}

}  // namespace

Place place_of(const Operand& operand) {
  // In the order of `Space`.
  constexpr Place places[] = {Place::Vec,  Place::Mat,     Place::Left, Place::Right, Place::Acc,
                              Place::Bias, Place::Scaling, Place::Vec,  Place::Global};
  if (const auto* tile = std::get_if<Tile>(&operand)) {
    return places[static_cast<size_t>(tile->address.space)];
  }
  return std::holds_alternative<Window>(operand) ? Place::Global : Place::Register;
}

Immediate constant(int64_t value, ElementType type) {
  return {is_float(type) ? vector_unit::bits_of(static_cast<float>(value), type)
                         : static_cast<uint64_t>(value)};
}

Expansion::Expansion(const Call& call) : Expansion(call, {}) {
  if (call.operands.size() > max_operands) refuse("with so many operands");
  std::array<Place, max_operands> storage{};
  std::ranges::transform(call.operands, storage.begin(), place_of);
  const chip::Places places(storage.data(), call.operands.size());

  const chip::Instruction& row = chip::instruction(call.opcode);
  const auto pipe = row.pipe_for(call.core.chip().family(), places);
  if (!pipe) refuse(cat("between these memories on ", call.core.chip().name));
  operation_.pipe = *pipe;
  for (size_t index = 0; index < places.size(); ++index)
    take_operand(index, row.role(index, places));
}

Expansion::Expansion(const Call& call, std::span<const chip::Role> roles)
    : call_(call),
      is_a5_(call.core.chip().family() == chip::Family::A5),
      operation_(call.core.operation(call.site, chip::Pipe::V)) {
  for (size_t index = 0; index < roles.size(); ++index) take_operand(index, roles[index]);
}

void Expansion::take_operand(size_t index, chip::Role role) {
  if (role == chip::Role::Written || role == chip::Role::ReadAndWritten) return;
  ++first_output_;
  if (role == chip::Role::Scratch && !call_.modes.has_no_scratch) {
    scratch_ = &call_.tile(index);
  } else {
    inputs_[input_count_++] = &call_.operands[index];
  }
}

Immediate Expansion::immediate(size_t input, ElementType type) const {
  using namespace vector_unit;
  const auto& [value, given] = std::get<Number>(*inputs_[input]);
  if (given == type) return {value.bits, value.undefined};
  if (!is_float(given))
    return {constant(integer_of(value.bits, given), type).bits, value.undefined};
  if (!is_float(type)) refuse(cat("of ", to_string(type), " with a scalar of ", to_string(given)));
  return {bits_of(float_of(value.bits, given), type), value.undefined};
}

int64_t Expansion::integer(size_t input, std::string_view use) const {
  const auto& [value, type] = std::get<Number>(*inputs_[input]);
  if (value.undefined) core().require_defined(site(), value.undefined, use);
  return vector_unit::integer_of(value.bits, type);
}

bool Expansion::require_inside(const Tile& tile, Extents corner, Extents extents) const {
  if (extents.rows <= 0 || extents.cols <= 0) return true;
  if (corner.rows >= 0 && corner.rows <= tile.shape.rows - extents.rows && corner.cols >= 0 &&
      corner.cols <= tile.shape.cols - extents.cols) {
    return true;
  }
  core().report(Kind::OutOfBounds, site(), [&] {
    const bool is_shifted = corner != Extents{};
    return Complaint{
        cat(site().name, " touches ", to_string(extents), " lanes of ", name_of(tile.address),
            is_shifted ? cat(" from [", corner.rows, ", ", corner.cols, "]") : "",
            ", which has only ", to_string(tile.shape)),
        is_shifted ? "keep the rectangle inside the tile"
                   : "give the operands valid shapes that agree"};
  });
  return false;
}

Matrix Expansion::lanes(const Tile& tile, Extents extents) {
  if (tile.box_order) {
    refuse(cat("on a boxed tile, such as ", name_of(tile.address)), "use slayout=none_box");
  }
  require_inside(tile, {}, extents);
  const Matrix matrix = matrix_of(tile, extents);
  if (taken_count_ < taken_.size()) taken_[taken_count_++] = matrix.region();
  return matrix;
}

Matrix Expansion::rows(const Tile& tile, Extents extents) {
  if (tile.order != Order::RowMajor) {
    refuse(cat("with ", name_of(tile.address), " in column-major order"), "use blayout=row_major");
  }
  return lanes(tile, extents);
}

Source Expansion::source(size_t input, const Matrix& to, Sharing sharing) {
  if (std::holds_alternative<Number>(*inputs_[input])) return immediate(input, to.type);
  const Matrix from = lanes(tile(input), destination().valid);
  if (tile(input).order == destination().order) {
    check_overlap(to, from, sharing);
    return from;
  }
  check_overlap(to, from, Sharing::Never);
  const Matrix turned = temporary(from.type, {to.rows, to.cols});
  add(Rearrange{any_lane_engine(),
                from.lane_bytes(),
                turned.lattice(),
                {from.address, from.lane_bytes(), from.pitch},
                to.rows,
                to.cols});
  return turned;
}

void Expansion::check_overlap(const Matrix& to, const Matrix& from, Sharing sharing) const {
  const Region written = to.region();
  const Region read = from.region();
  const bool is_in_place = is_same(written, read) && (to.rows == 1 || to.pitch == from.pitch);
  const bool stays_behind = to.address.offset == from.address.offset &&
                            to.row_bytes() <= from.row_bytes() &&
                            (to.rows == 1 || to.pitch <= from.pitch);
  if (sharing == Sharing::SameLanes && is_in_place) return;
  if (sharing == Sharing::SameStart && stays_behind) return;
  if (const auto shared = find_overlap(written, read)) {
    if (sharing == Sharing::SameLanes && packs_rows_behind(to, from)) return;
    const bool allows_some = sharing == Sharing::SameLanes || sharing == Sharing::SameStart;
    report_overlap(written, read, *shared, sharing == Sharing::Disputed,
                   allows_some ? "place the two apart, or at one address with the same strides"
                               : "it cannot work in place: place the two apart");
  }
}

void Expansion::report_overlap(const Region& written, const Region& other, Range shared,
                               bool is_disputed, std::string_view rule) const {
  const auto complain = [&] {
    return Complaint{cat(site().name, " writes ", text_of(written), ", which overlaps its operand ",
                         text_of(other), " in ", text_of(shared)),
                     std::string(rule)};
  };
  if (is_disputed) {
    core().warn(Kind::Overlap, site(), complain);
  } else {
    core().report(Kind::Overlap, site(), complain);
  }
}

Matrix Expansion::temporary(ElementType type, Extents extents) {
  const int64_t pitch = units_for(extents.cols, lanes_per_block(type)) * chip::block_bytes;
  const Address address{Space::Private, 0, temporary_bytes_};
  temporary_bytes_ += extents.rows * pitch;
  if (temporary_bytes_ > private_bytes) refuse(cat("on ", to_string(extents), " lanes"));
  return {address, type, extents.rows, extents.cols, pitch};
}

Matrix Expansion::scratch_rows(ElementType type, Extents extents, bool may_share_start) {
  if (scratch_ == nullptr || is_a5_) return temporary(type, extents);
  const int64_t pitch = scratch_->storage.cols * size_of(scratch_->type);
  return claim_tile({scratch_->address, type, extents.rows, extents.cols, pitch}, may_share_start);
}

Matrix Expansion::scratch(ElementType type, Extents extents, bool may_share_start) {
  if (scratch_ == nullptr || is_a5_) return temporary(type, extents);
  const int64_t pitch = extents.cols * size_of(type);
  return claim_tile({scratch_->address, type, extents.rows, extents.cols, pitch}, may_share_start);
}

Matrix Expansion::scratch_or_hidden(ElementType type, Extents extents) {
  if (scratch_ != nullptr || is_a5_) {
    return scratch(type, extents);
  }
  operation_.scratch_is_hidden = true;
  const int64_t pitch = extents.cols * size_of(type);
  return claim({hidden_scratch(core().chip()), type, extents.rows, extents.cols, pitch}, false);
}

void Expansion::spoil_scratch(int64_t bytes) {
  if (scratch_ == nullptr || is_a5_) return;
  compute(Function::Move, scratch(ElementType::U8, {1, bytes}), Immediate{});
}

Matrix Expansion::claim_tile(const Matrix& used, bool may_share_start) {
  if (used.empty()) return used;
  const int64_t needed = used.region().hull().size();
  const int64_t available = extent_of(*scratch_);
  if (needed <= available && (used.rows == 1 || used.row_bytes() <= used.pitch)) {
    return claim(used, may_share_start);
  }
  core().report(Kind::OutOfBounds, site(), [&] {
    const std::string need =
        used.is_dense() ? count_text(needed, "byte")
                        : cat(count_text(used.rows, "row"), " of ", used.row_bytes(), " bytes");
    return Complaint{
        cat(site().name, " needs ", need, " of scratch, but ", name_of(used.address), " is ",
            to_string(scratch_->shape), " ", to_string(scratch_->type), ": ", available, " bytes"),
        "give it a larger scratch tile"};
  });
  return temporary(used.type, {used.rows, used.cols});
}

Matrix Expansion::claim(const Matrix& used, bool may_share_start) {
  const Region written = used.region();
  const int64_t start = written.start.offset;
  operation_.scratch = written.hull();
  for (const Region& operand : std::span(taken_).first(taken_count_)) {
    const bool is_result = operand.start.name == destination().address.name &&
                           operand.start.offset == destination().address.offset;
    // The core would spoil a result that lies there.
    if (is_result && written.hull().overlaps(operand.hull())) operation_.scratch = {};
    const auto shared = find_overlap(written, operand);
    const bool shares_start = may_share_start && operand.start.offset == start;
    if (!shared || (shares_start && is_result)) continue;
    report_overlap(written, operand, *shared, shares_start,
                   operation_.scratch_is_hidden
                       ? "give it a scratch tile, or keep all tiles out of the last 8 KiB of UB"
                       : "give it a scratch tile that shares no bytes with its operands");
  }
  return used;
}

void Expansion::refuse(std::string_view form, std::string fix) const {
  core().fail(
      Kind::Unsupported, site(),
      {cat("the model has no ", site().name, form.empty() ? "" : " ", form), std::move(fix)});
}

void Expansion::issue() {
  if (!operation_.parts.empty()) core().issue(operation_);
  operation_.parts.clear();
}

}  // namespace tw::model::tiles
