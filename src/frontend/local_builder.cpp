#include "frontend/local_builder.h"

#include "support/text.h"

namespace tw::frontend {

using mlir::Value;

Value LocalBuilder::to_index(std::string_view op, const Operand& number) {
  return builder_.to_indices(op, number).front();
}

Value LocalBuilder::beside(std::string_view op, const Operand& source, Value buffer) {
  const auto* value = std::get_if<Value>(&source);
  if (value != nullptr && local::is_buffer(*value)) return *value;
  return builder_.convert(op, source, local::element_type_of(buffer));
}

Value LocalBuilder::allocate(ElementType element, const Operand& length) {
  const mlir::Type lane = builder_.scalar_type(element);
  return builder_.create<local::AllocateOp>(local::BufferType::get(lane.getContext(), lane),
                                            to_index("allocate", length));
}

Value LocalBuilder::from(Value buffer, const Operand& offset) {
  return builder_.create<local::FromOp>(buffer.getType(), buffer, to_index("from", offset));
}

Value LocalBuilder::get(Value buffer, const Operand& index) {
  return builder_.create<local::GetOp>(builder_.scalar_type(local::element_type_of(buffer)), buffer,
                                       to_index("get", index));
}

void LocalBuilder::set(Value buffer, const Operand& index, const Operand& value) {
  const Value at = to_index("set", index);
  builder_.create<local::SetOp>(buffer, at, beside("set", value, buffer));
}

void LocalBuilder::load(Value to, Value tensor, Operands offsets, const Operand& count) {
  builder_.fix_rank("load", tensor, offsets.size());
  const Values starts = builder_.to_indices("load", offsets);
  builder_.create<local::LoadOp>(tensor, starts, to, to_index("load", count));
}

void LocalBuilder::store(Value tensor, Operands offsets, Value source, const Operand& count) {
  builder_.fix_rank("store", tensor, offsets.size());
  const Values starts = builder_.to_indices("store", offsets);
  builder_.create<local::StoreOp>(tensor, starts, source, to_index("store", count));
}

void LocalBuilder::map(std::string_view function, Value to, Operands sources,
                       const Operand& count) {
  const std::optional<local::Function> known = local::symbolizeFunction(function);
  if (!known) builder_.fail(cat("there is no function '", function, "' of buffers"));
  Values values;
  for (const Operand& source : sources) values.push_back(beside(function, source, to));
  builder_.create<local::MapOp>(*known, to, values, to_index(function, count));
}

void LocalBuilder::cast(Value to, Value source, const Operand& count,
                        std::optional<Rounding> rounding) {
  const Rounding usual =
      is_float(local::element_type_of(to)) ? Rounding::NearestEven : Rounding::TowardZero;
  builder_.create<local::CastOp>(to_dialect(rounding.value_or(usual)), to, mlir::ValueRange(source),
                                 to_index("cast", count));
}

void LocalBuilder::compare(Value to, Value lhs, tile::Predicate predicate, const Operand& rhs,
                           const Operand& count) {
  const Values sources = {lhs, beside("compare", rhs, lhs)};
  builder_.create<local::CompareOp>(predicate, to, sources, to_index("compare", count));
}

void LocalBuilder::select(Value to, llvm::ArrayRef<Value> sources, const Operand& count) {
  builder_.create<local::SelectOp>(to, mlir::ValueRange(sources), to_index("select", count));
}

Value LocalBuilder::reduce(std::string_view op, Value source, Value work, const Operand& count) {
  const std::optional<tile::Combiner> kind = tile::symbolizeCombiner(op);
  if (!kind) builder_.fail(cat("there is no reduction '", op, "'"));
  return builder_.create<local::ReduceOp>(builder_.scalar_type(local::element_type_of(source)),
                                          *kind, source, work, to_index("reduce", count));
}

void LocalBuilder::barrier(local::Pipe pipe) { builder_.create<local::BarrierOp>(pipe); }

void LocalBuilder::set_flag(local::Pipe from, local::Pipe to, const Operand& id) {
  builder_.create<local::SetFlagOp>(from, to, to_index("set_flag", id));
}

void LocalBuilder::wait_flag(local::Pipe from, local::Pipe to, const Operand& id) {
  builder_.create<local::WaitFlagOp>(from, to, to_index("wait_flag", id));
}

void LocalBuilder::auto_sync() { builder_.create<local::AutoSyncOp>(); }

}  // namespace tw::frontend
