#include "model/tiles/extras.h"

namespace tw::model::tiles {
namespace {

using enum chip::Role;
using enum ElementType;
using enum Function;
using chip::Role;
using chip::TypeSet;

constexpr Role unary[] = {Read, Written};
constexpr Role binary[] = {Read, Read, Written};
constexpr Role updating[] = {Read, Read, ReadAndWritten};
constexpr Role scaling[] = {Read, Read, Read, Scratch, Written};
constexpr Role searching[] = {Read, Scratch, Written, Written};
constexpr Role counting[] = {Read, Read, Read, Read, Written, Written};

constexpr TypeSet floats = {F16, F32};
constexpr TypeSet words = floats | TypeSet{I16, I32, U16, U32};
constexpr TypeSet narrow = words | TypeSet{BF16, I8, U8};

constexpr Extra table[] = {
    {"TSUBRELU", binary, {"T>T", {F16, F32, I16}}, recipes::fused_relu, Sub},
    {"TADDRELUCONV", binary, {"T>R", {F16, F32, I16}, {F16, I8}}, recipes::fused_relu, Add},
    {"TSUBRELUCONV", binary, {"T>R", {F16, F32, I16}, {F16, I8}}, recipes::fused_relu, Sub},
    {"TADDDEQRELU", scaling, {"T>R", {I32}, {F16}}, recipes::add_and_scale},
    {"TMULADDDST", updating, {"T>T", floats}, recipes::multiply_onto},
    {"TFUSEDMULADD", updating, {"T>T", floats}, recipes::scale_and_add},
    {"TFUSEDMULADDRELU", updating, {"T>T", floats}, recipes::scale_and_add, Relu},
    {"TPAIRREDUCESUM", unary, {"T>T", floats}, recipes::reduce_pairs, Add},
    {"TROWARGMAX with values", searching, {"T>Tx", words}, recipes::find_in_rows, Max},
    {"TROWARGMIN with values", searching, {"T>Tx", words}, recipes::find_in_rows, Min},
    {"TCOLARGMAX with values", searching, {"T>Tx", words}, recipes::find_in_columns, Max},
    {"TCOLARGMIN with values", searching, {"T>Tx", words}, recipes::find_in_columns, Min},
    {"TCONCAT with total counts", counting, {"TTi>Ti", narrow}, recipes::concatenate_and_count},
    {"TGATHER by comparison", counting, {"Txi>4", {F16, F32, I32}}, recipes::find_lanes},
    {"TCVT to int4", unary, {"T>R", {F16}, {U8}}, recipes::convert_to_nibbles},
    {"TCVT from int4", unary, {"T>R", {U8}, {F16}}, recipes::convert_from_nibbles},
};

}  // namespace

std::span<const Extra> extras() { return table; }

void issue(const Extra& extra, const Call& call) {
  Expansion expansion(call, extra.roles);
  extra.recipe(expansion, extra.function);
  expansion.issue();
}

}  // namespace tw::model::tiles
