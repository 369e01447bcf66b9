#include "native/asc/stages.h"

namespace tw::compat::asc {

void check_overlap(Call& call, const Operand& dst, const Operand& src, const Lanes& lanes,
                   int64_t width) {
  if (lanes.form != Lanes::Form::Count || src.kind != Operand::Kind::Local) return;
  const auto count = static_cast<int64_t>(lanes.low);
  const auto bytes = [&](const Operand& tensor, int64_t first, int64_t last) {
    return model::Range{tensor.address + (first * tensor.bits / 8),
                        tensor.address + (std::min(last, count) * tensor.bits / 8)};
  };
  if (!bytes(dst, 0, count).overlaps(bytes(src, 0, count))) return;
  if (dst.address == src.address && dst.bits <= src.bits) return;
  bool spoils = false;
  for (int64_t done = width; done < std::min(count, call.core.capacity(Space::Ub)) && !spoils;
       done += width) {
    spoils = bytes(dst, done - width, done).overlaps(bytes(src, done, count));
  }
  const auto complain = [&] {
    return model::Complaint{
        cat(call.site.name, ": dst, from byte ", dst.address,
            " of UB, overlaps a source from byte ", src.address,
            spoils ? ", and overwrites lanes before they are read" : " in part"),
        "let them be exactly the same lanes, or keep them apart"};
  };
  if (spoils) {
    call.core.report(Kind::Overlap, call.site, complain);
  } else if (dst.bits == src.bits) {
    call.core.warn(Kind::Overlap, call.site, complain);
  }
}

}  // namespace tw::compat::asc
