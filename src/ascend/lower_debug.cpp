// Lowers printing and assertions. `tprint` has a format of its own and lacks some types, so a tile
// is printed lane by lane, as the nested lists that the CPU shows.
//
//   before: tile.print "row {} has {}", %i, %tile
//   after:  pto.print "row %lld", %i;  pto.print " has ["
//           for each lane { if not the first { pto.print ", " };  pto.print "%.9g", lane }
//           pto.print "]\n"

#include "ascend/lowering.h"
#include "support/text.h"

namespace tw::ascend {
namespace {

/// Text that `printf` shows as it is.
std::string escaped(llvm::StringRef text) {
  std::string format;
  for (const char c : text) format.append(c == '%' ? 2 : 1, c);
  return format;
}

/// `pto.print` needs a scalar, which a format without a conversion ignores.
void print_text(Lowering& to, const std::string& format) {
  to.create<pto::PrintOp>(format, to.number(to.ops().getI32Type(), 0));
}

void print_scalar(Lowering& to, Value scalar, ElementType type, const std::string& before,
                  const std::string& after) {
  if (type == ElementType::Mask) {
    to.branch(
        scalar, [&] { print_text(to, cat(before, "true", after)); },
        [&] { print_text(to, cat(before, "false", after)); });
  } else if (is_float(type)) {
    // Nine digits tell any two f32 apart.
    to.create<pto::PrintOp>(cat(before, "%.9g", after), widen_scalar(to, scalar));
  } else {
    to.create<pto::PrintOp>(cat(before, is_signed(type) ? "%lld" : "%llu", after),
                            to.resize(scalar, to.ops().getI64Type(), is_unsigned(type)));
  }
}

/// Prints the part of a tile whose first indices are `outer`.
void print_lists(Lowering& to, Value tile, const Values& outer, const std::string& before,
                 const std::string& after) {
  const Values extents = to.indices(tile::shape_of(tile));
  if (outer.size() == extents.size()) {
    const ElementType type = tile::element_type_of(tile);
    print_scalar(to, to.lane_to_scalar(to.get_lane(to[tile], extents, outer), type), type, "", "");
    return;
  }
  print_text(to, before + "[");
  to.for_each_position(extents[outer.size()], [&](llvm::ArrayRef<Value> at) {
    to.branch(to.less(to.index(0), at[0]), [&] { print_text(to, ", "); });
    Values position = outer;
    position.push_back(at[0]);
    print_lists(to, tile, position, "", "");
  });
  print_text(to, "]" + after);
}

}  // namespace

void lower(Lowering& to, tile::PrintOp op) {
  llvm::SmallVector<llvm::StringRef> pieces;
  op.getFormat().split(pieces, "{}");
  const std::string ending = escaped(pieces.back()) + "\n";
  if (op.getValues().empty()) print_text(to, ending);

  for (const auto [index, value] : llvm::enumerate(op.getValues())) {
    const std::string before = escaped(pieces[index]);
    const std::string after = index + 1 == op.getValues().size() ? ending : "";
    if (tile::is_tile(value)) {
      print_lists(to, value, {}, before, after);
    } else {
      print_scalar(to, to[value], tile::element_type_of(value), before, after);
    }
  }
}

void lower(Lowering& to, tile::AssertOp op) {
  trap_if(to, to.negation(to[op.getCondition()]), op.getMessage());
}

void trap_if(Lowering& to, Value fails, llvm::StringRef message, llvm::ArrayRef<Value> numbers) {
  to.branch(Lowering::named(fails, "fails"), [&] {
    const std::string line = cat("assertion failed: ", escaped(message), "\n");
    llvm::StringRef rest = line;
    for (const Value number : numbers) {
      const auto [text, after] = rest.split("{}");
      print_scalar(to, number, ElementType::I64, text.str(), "");
      rest = after;
    }
    print_text(to, rest.str());
    to.create<pto::TrapOp>();
  });
}

}  // namespace tw::ascend
