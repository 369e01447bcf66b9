#include "model/tiles/types.h"

#include "model/tiles/routes.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::Form;
using chip::Role;
using chip::TypeSet;
using enum ElementType;

ElementType type_of(const Operand& operand) {
  return std::visit([](const auto& each) { return each.type; }, operand);
}

/// By the size of an element, less one.
constexpr TypeSet integers[] = {{I8, U8}, {I16, U16}, {}, {I32, U32}, {}, {}, {}, {I64, U64}};
constexpr TypeSet floats[] = {{}, {F16, BF16}, {}, {F32}, {}, {}, {}, {}};

TypeSet types_for(char letter, ElementType data, const TypeRule& rule) {
  switch (letter) {
    case 'T': return {data};
    case 'w': return integers[size_of(data) - 1] | floats[size_of(data) - 1];
    case 'R': return rule.results;
    case 'f': return {F32};
    case '1': return integers[0];
    case '4': return integers[3];
    case 'x': return integers[1] | integers[3];
    default: return integers[0] | integers[1] | integers[3];
  }
}

std::string_view letters_of(const Call& call, Form form) {
  switch (form) {
    case Form::Load:
    case Form::FillPad:
    case Form::Transpose: return "T>w";
    case Form::Store:
    case Form::Copy:
    case Form::Extract:
    case Form::Insert: {
      // The fixpipe and the bias table convert, and say themselves what they cannot.
      const chip::Place to = place_of(call.operands.back());
      const bool converts = place_of(call.operands.front()) == chip::Place::Acc ||
                            to == chip::Place::Bias || to == chip::Place::Scaling;
      return converts ? "->-" : "T->w";
    }
    case Form::Convert:
    case Form::Accumulate: return "T>R";
    case Form::Compare: return "T>i";
    case Form::Select:
    case Form::SelectScalar: return "iT>T";
    case Form::RowArgReduce:
    case Form::ColArgReduce: return "T>x";
    case Form::ConcatCounted: return "TTi>T";
    case Form::Quantize: return "T>1";
    case Form::Dequantize: return "Tf>f";
    case Form::PartialArg: return "TTx>Tx";
    case Form::Gather:
    case Form::Scatter: return "Tx>w";
    case Form::GatherBlocks: return "T4>-";
    case Form::GatherGlobal: return "T4>w";
    case Form::ScatterGlobal:
    case Form::Sort: return "T4>T";
    // A product checks its own.
    case Form::Matmul:
    case Form::MatmulAcc:
    case Form::MatmulBias: return "->-";
    default: return "T>T";
  }
}

}  // namespace

TypeRule type_rule(const Call& call) {
  const chip::Instruction& row = chip::instruction(call.opcode);
  const chip::Family family = call.core.chip().family();
  TypeRule rule{letters_of(call, row.form), row.types(family)};
  const ElementType first = type_of(call.operands.front());
  if (row.form == Form::Convert) rule.results = chip::conversions_from(first, family);
  if (row.form == Form::Accumulate) rule.results = {first, first == F16 ? F32 : first};
  // The library takes these as plain bits, though PTO's manual lists fewer widths for A2/A3.
  using enum chip::Opcode;
  if (call.opcode == TNot || call.opcode == TAndS || call.opcode == TOrS || call.opcode == TXorS) {
    rule.data = integers[0] | integers[1] | integers[3];
  }
  if (row.form == Form::Fill) rule.data = rule.data | integers[0];
  if (row.form == Form::Store && call.modes.atomic != Atomic::None &&
      !chip::atomic_add_types().contains(type_of(call.operands.back()))) {
    refuse(call.core, call.site,
           cat("that is atomic on ", to_string(type_of(call.operands.back()))),
           cat("use one of ", chip::atomic_add_types().text()));
  }
  return rule;
}

void check_types(const Call& call, std::span<const Role> roles, const TypeRule& rule) {
  const size_t middle = rule.letters.find('>');
  std::string_view sides[] = {rule.letters.substr(0, middle), rule.letters.substr(middle + 1)};
  std::optional<ElementType> data;
  for (size_t index = 0; index < roles.size(); ++index) {
    const Operand& operand = call.operands[index];
    if (roles[index] == Role::Scratch || std::holds_alternative<Number>(operand)) continue;
    std::string_view& side = sides[roles[index] == Role::Read ? 0 : 1];
    const char letter = side.front();
    if (side.size() > 1) side.remove_prefix(1);
    const ElementType type = type_of(operand);
    const TypeSet allowed =
        letter == 'T' && !data ? rule.data : types_for(letter, data.value_or(type), rule);
    if (letter == 'T') data = data.value_or(type);
    if (letter == '-' || allowed.contains(type)) continue;
    const auto* tile = std::get_if<Tile>(&operand);
    call.core.fail(
        Finding::Kind::Unsupported, call.site,
        {cat(call.site.name, " on ", call.core.chip().name, " cannot ",
             roles[index] == Role::Read ? "read " : "write ", to_string(type), " in ",
             name_of(tile != nullptr ? tile->address : std::get<Window>(operand).address)),
         allowed.empty() ? "" : cat("beside its other operands, it takes ", allowed.text())});
  }
}

}  // namespace tw::model::tiles
