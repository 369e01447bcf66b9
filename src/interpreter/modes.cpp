#include "interpreter/modes.h"

#include "interpreter/translator.h"
#include "ir/pto/atomic_extreme.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

using mlir::Attribute;
using model::tiles::Modes;
using model::tiles::Rounding;

template <class Attr>
auto value_of(Attribute attribute) {
  return llvm::cast<Attr>(attribute).getValue();
}

/// For enumerations whose cases stand in the same order.
template <class Attr, class Enum>
void take(Attribute attribute, Enum& field) {
  field = static_cast<Enum>(value_of<Attr>(attribute));
}

bool is_set(Attribute attribute) { return !value_of<mlir::IntegerAttr>(attribute).isZero(); }

Rounding rounding_of(Attribute attribute) {
  switch (value_of<pto::RoundModeAttr>(attribute)) {
    case pto::RoundMode::Round: return Rounding::NearestAway;
    case pto::RoundMode::Floor: return Rounding::Floor;
    case pto::RoundMode::Ceil: return Rounding::Ceil;
    case pto::RoundMode::Trunc: return Rounding::Trunc;
    case pto::RoundMode::Odd: return Rounding::Odd;
    default: return Rounding::NearestEven;
  }
}

uint8_t pattern_of(Attribute attribute) {
  uint8_t lanes = 0;
  stringifyMaskPattern(value_of<pto::MaskPatternAttr>(attribute))
      .drop_front()
      .getAsInteger(2, lanes);
  return lanes;
}

struct Mode {
  llvm::StringLiteral name;
  void (*read)(Attribute, Modes&);
};

constexpr Mode modes[] = {
    {"rmode", [](Attribute a, Modes& m) { m.rounding = rounding_of(a); }},
    {"satmode",
     [](Attribute a, Modes& m) {
       m.saturates = value_of<pto::SaturationAttr>(a) == pto::Saturation::On;
     }},
    {"cmpMode", [](Attribute a, Modes& m) { take<pto::CmpModeAttr>(a, m.comparison); }},
    {"atomicType", [](Attribute a, Modes& m) { take<pto::AtomicAttr>(a, m.atomic); }},
    {"reluPreMode", [](Attribute a, Modes& m) { take<pto::ReluAttr>(a, m.relu); }},
    {"accToVecMode", [](Attribute a, Modes& m) { take<pto::AccToVecAttr>(a, m.receivers); }},
    {"descending", [](Attribute a, Modes& m) { m.descending = is_set(a); }},
    {"isBinary", [](Attribute a, Modes& m) { m.is_binary = is_set(a); }},
    {"upperOrLower", [](Attribute a, Modes& m) { m.is_upper = is_set(a); }},
    {"precisionType",
     [](Attribute a, Modes& m) { m.is_precise = llvm::cast<pto::PrecisionAttr>(a).getIsHigh(); }},
    {"axis", [](Attribute a, Modes& m) { m.picks_rows = value_of<mlir::StringAttr>(a) == "col"; }},
    {"no_tmp", [](Attribute, Modes& m) { m.has_no_scratch = true; }},
    {"quant_type",
     [](Attribute a, Modes& m) {
       m.is_asymmetric = value_of<pto::QuantTypeAttr>(a) == pto::QuantType::Asymmetric;
     }},
    {"maskPattern", [](Attribute a, Modes& m) { m.lane_pattern = pattern_of(a); }},
};

/// Whether the model does the right thing without reading it.
bool is_harmless(llvm::StringRef name, Attribute attribute) {
  if (name == "printFormat" || name == "padValue" || name == "tinsertMode") return true;
  if (name == "exhausted" || name == "offset") return !is_set(attribute);
  if (name == "accPhase")
    return value_of<pto::AccPhaseAttr>(attribute) == pto::AccPhase::Unspecified;
  if (name == "stPhase") {
    return value_of<pto::StorePhaseAttr>(attribute) == pto::StorePhase::Unspecified;
  }
  return false;
}

}  // namespace

Modes modes_of(mlir::Operation* instruction) {
  // The model has these, but a file may leave open whether its indices name rows or elements.
  const chip::Opcode opcode = pto::instruction_of(instruction)->opcode;
  if (opcode == chip::Opcode::MGather || opcode == chip::Opcode::MScatter) {
    refuse(instruction->getLoc(), instruction->getName().stripDialect().str());
  }
  Modes result;
  if (const auto extreme = pto::atomic_extreme_of(instruction)) {
    result.atomic = extreme == pto::ScatterAtomic::Max ? model::Atomic::Max : model::Atomic::Min;
  }
  for (const mlir::StringAttr name : instruction->getName().getAttributeNames()) {
    const Attribute attribute = instruction->getAttr(name);
    if (!attribute) continue;
    const auto* mode = llvm::find_if(modes, [&](const Mode& each) { return name == each.name; });
    if (mode != std::end(modes)) {
      mode->read(attribute, result);
    } else if (!is_harmless(name, attribute)) {
      refuse(instruction->getLoc(),
             cat(instruction->getName().stripDialect().str(), " with this ", name.str()));
    }
  }
  return result;
}

}  // namespace tw::interpreter
