// Passes each call of the buffer-level API to the builder.

#include "tilewright/local.h"

#include "api/recording.h"
#include "frontend/local_builder.h"

namespace tw {
namespace {

using api::Recording;
using frontend::LocalBuilder;

/// A call that is being recorded.
struct Call {
  explicit Call(detail::Where where) : recording(Recording::at(where)), to(recording.builder()) {}

  auto operator()(const auto& argument) const { return recording.unwrap(argument); }
  frontend::Operand operator()(const detail::Count& count) const {
    return recording.unwrap(count.value);
  }

  Recording& recording;
  LocalBuilder to;
};

local::Pipe to_dialect(Pipe pipe) {
  static_assert(static_cast<int>(Pipe::All) == static_cast<int>(local::Pipe::All));
  return static_cast<local::Pipe>(pipe);
}

}  // namespace

namespace detail::record_local {

Handle allocate(ElementType element, Count length, Where where) {
  Call call(where);
  return call.recording.wrap(call.to.allocate(element, call(length)));
}
Handle from(Handle buffer, Count offset, Where where) {
  Call call(where);
  return call.recording.wrap(call.to.from(call(buffer), call(offset)));
}
Handle get(Handle buffer, Count index, Where where) {
  Call call(where);
  return call.recording.wrap(call.to.get(call(buffer), call(index)));
}
void set(Handle buffer, Count index, Operand value, Where where) {
  Call call(where);
  call.to.set(call(buffer), call(index), call(value));
}

void load(Handle to, Handle tensor, Operands offsets, Count count, Where where) {
  Call call(where);
  call.to.load(call(to), call(tensor), call(offsets), call(count));
}
void store(Handle tensor, Operands offsets, Handle source, Count count, Where where) {
  Call call(where);
  call.to.store(call(tensor), call(offsets), call(source), call(count));
}

void map(std::string_view function, Handle to, Operands sources, Count count, Where where) {
  Call call(where);
  call.to.map(function, call(to), call(sources), call(count));
}
void cast(Handle to, Handle source, Count count, std::optional<Rounding> rounding, Where where) {
  Call call(where);
  call.to.cast(call(to), call(source), call(count), rounding);
}
void compare(Handle to, Handle lhs, Comparison comparison, Operand rhs, Count count, Where where) {
  static_assert(static_cast<int>(Comparison::Ge) == static_cast<int>(tile::Predicate::Ge));
  Call call(where);
  call.to.compare(call(to), call(lhs), static_cast<tile::Predicate>(comparison), call(rhs),
                  call(count));
}
void select(Handle to, Handles sources, Count count, Where where) {
  Call call(where);
  call.to.select(call(to), call(sources), call(count));
}
Handle reduce(std::string_view op, Handle source, Handle work, Count count, Where where) {
  Call call(where);
  return call.recording.wrap(call.to.reduce(op, call(source), call(work), call(count)));
}

}  // namespace detail::record_local

void pipe_barrier(Pipe pipe, detail::Where where) { Call(where).to.barrier(to_dialect(pipe)); }

void set_flag(Pipe from, Pipe to, detail::Count id, detail::Where where) {
  Call call(where);
  call.to.set_flag(to_dialect(from), to_dialect(to), call(id));
}

void wait_flag(Pipe from, Pipe to, detail::Count id, detail::Where where) {
  Call call(where);
  call.to.wait_flag(to_dialect(from), to_dialect(to), call(id));
}

void auto_sync(detail::Where where) { Call(where).to.auto_sync(); }

}  // namespace tw
