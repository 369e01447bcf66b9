// The moves between a core's buffers, and from one core's to another's.

#include "ascend/emit/asc/cube.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

using pto::AccToVec;
using pto::Memory;

bool inserts(const Move& move) {
  const chip::Instruction* row = pto::instruction_of(move.op);
  return row != nullptr && row->opcode == chip::Opcode::TInsert;
}

/// Into the bias table or the fixpipe's buffer. The 950 counts in halves of their units.
void load_table(Emitter& to, const Move& move) {
  const Layout& dst = move.dst;
  const Layout& src = move.src;
  if (dst.shape.rows != 1 || (src.is_boxed && !src.is_one_line())) {
    refuse_form(move.op, "into a table from anything but a plain row");
  }
  const int64_t lanes = (dst.spec.memory == Memory::Bias ? 64 : 128) / src.spec.element_bytes();
  if (dst.shape.cols % lanes != 0) {
    refuse_form(move.op, "into a table of this width", cat("make it a multiple of ", lanes));
  }
  const Expr units =
      units_for(dst.spec.compact == 1 ? dst.valid.cols : literal(dst.shape.cols), lanes);
  const std::string shape = cat(
      "DataCopyParams(1, ", exact(units, '*', literal(to.file.is_a5() ? 2 : 1)).text, ", 0, 0)");
  unless_empty(to, units, [&] {
    to.invoke("DataCopy", {dst.tensor, src.at(src.lines(move.src_corner)), shape});
  });
}

void move_sums(Emitter& to, const Move& move) {
  const Layout& dst = move.dst;
  const Lines corner = dst.lines(move.dst_corner);
  Drain how{move.op,
            move.src,
            move.src_corner,
            move.extents,
            move.scale,
            dst.at(corner),
            /*is_global=*/false,
            dst.spec.element,
            Drain::Format::Fractals,
            dst.column_pitch(),
            dst.width};
  if (dst.is_boxed && (!dst.has_columns || !dst.lines_are_rows)) {
    refuse_form(move.op, "from an acc tile to one that is not ND, DN or NZ");
  }
  if (!dst.is_boxed) {
    if (dst.spec.memory == Memory::Mat && !to.file.is_a5()) {
      refuse_form(move.op, "from an acc tile to a mat tile that is not NZ");
    }
    how.format = dst.lines_are_rows ? Drain::Format::Rows : Drain::Format::Columns;
    how.stride = dst.line_pitch();
  }
  // The fixpipe writes whole blocks of a local buffer.
  Expr& lanes = dst.lines_are_rows ? how.extents.cols : how.extents.rows;
  if (is_known_ragged(corner.lanes, dst.width) ||
      (!dst.is_boxed && inserts(move) && is_known_ragged(lanes, dst.width))) {
    refuse_form(move.op, "of sums into a part of a block");
  }
  lanes = whole_units(lanes, dst.width);
  if (dst.spec.memory != Memory::Vec) return drain(to, how);

  how.vector_core = 0;
  if (move.receivers != AccToVec::Second) drain(to, how);
  if (move.receivers == AccToVec::First) return;
  how.vector_core = 1;
  if (move.receivers == AccToVec::SplitRows) {
    how.corner.rows = exact(how.corner.rows, '+', move.extents.rows);
  } else if (move.receivers == AccToVec::SplitCols) {
    how.corner.cols = exact(how.corner.cols, '+', move.extents.cols);
  }
  drain(to, how);
}

/// Out of UB, between tiles that are plain or NZ.
void move_blocks(Emitter& to, const Move& move) {
  const Layout& dst = move.dst;
  const Layout& src = move.src;
  if (dst.lines_are_rows != src.lines_are_rows || dst.is_boxed != dst.has_columns ||
      src.is_boxed != src.has_columns || dst.width != src.width ||
      dst.spec.element_bytes() != src.spec.element_bytes()) {
    refuse_form(move.op, "between these layouts", "make each tile NZ or ND");
  }
  const Lines into = dst.lines(move.dst_corner);
  const Lines from = src.lines(move.src_corner);
  const Lines lines = dst.lines(move.extents);
  const bool inserts_in_ub = dst.spec.memory == Memory::Vec && inserts(move);
  if (is_known_ragged(into.lanes, dst.width) || is_known_ragged(from.lanes, src.width) ||
      (inserts_in_ub && is_known_ragged(lines.lanes, dst.width))) {
    refuse_form(move.op, "of a part of a block of a boxed tile");
  }
  const mlir::Type element = dst.spec.element;
  const auto source = [&](const Lines& place) {
    return reinterpreted(src.at(place), src.spec.element, element);
  };
  if (dst.is_boxed && src.is_boxed) {
    return copy_runs(
        to, {element, dst.at(into), dst.column_pitch(), source(from), src.column_pitch(),
             units_for(lines.lanes, dst.width), exact(lines.count, '*', literal(dst.width))});
  }
  if (!dst.is_boxed && !src.is_boxed) {
    return copy_runs(to, {element, dst.at(into), dst.line_pitch(), source(from), src.line_pitch(),
                          lines.count, whole_units(lines.lanes, dst.width)});
  }
  for_each(to, lines.lanes, dst.width, "lane", [&](const Expr& lane) {
    copy_runs(to, {element, dst.at({into.count, exact(into.lanes, '+', lane)}), dst.line_pitch(),
                   source({from.count, exact(from.lanes, '+', lane)}), src.line_pitch(),
                   lines.count, literal(dst.width)});
  });
}

}  // namespace

void move_tile(Emitter& to, const Move& move) {
  const Memory from = move.src.spec.memory;
  const Memory into = move.dst.spec.memory;
  if (from == Memory::Acc) {
    move_sums(to, move);
  } else if (from == Memory::Vec) {
    move_blocks(to, move);
  } else if (into == Memory::Left || into == Memory::Right) {
    load_operand(to, move);
  } else {
    load_table(to, move);
  }
}

}  // namespace tw::ascend::emit::asc
