// The executor's loads and stores of single elements, which the scalar unit makes itself.

#include "model/machine/executor.h"
#include "model/profiling/journal.h"

namespace tw::model {

bool Executor::begin_scalar_access(const Region& region, int64_t alignment, Use use,
                                   const Actor& actor, const Clock& clock) {
  placement_.check({region, alignment}, use, actor);
  if (!placement_.is_in_bounds(region)) return false;
  const Space space = region.start.space;
  if (context_.options().timing) {
    context_.outbox.steps.push_back({.site = actor.site,
                                     .from = space,
                                     .to = space,
                                     .bytes = region.run,
                                     .global = space == Space::Global ? region : Region()});
  }
  if (Journal* journal = context_.journal) {
    journal->add_entry(actor.epoch);
    if (space < Space::Private) journal->add_touch(region, use != Use::Read);
  }
  if (space == Space::Global) {
    wait_until_current(region, use);
    return true;
  }
  buffers_.use(space, region.hull().end);
  const LocalRaces::Touch touch{region, use};
  if (checks_) races_.check({actor, clock, {&touch, 1}});
  return true;
}

Scalar Executor::load(const Address& address, int64_t bytes, const Actor& actor,
                      const Clock& clock) {
  const Region region{address, bytes};
  Scalar value;
  if (!begin_scalar_access(region, bytes, Use::Read, actor, clock)) return value;
  if (address.space == Space::Global) note_outer(region, Use::Read, actor, clock);
  std::memcpy(&value.bits, peek(address, bytes), bytes);
  if (checks_) value.undefined = find_undefined(region, actor);
  return value;
}

void Executor::store(const Address& address, int64_t bytes, Scalar value, const Actor& actor,
                     const Clock& clock) {
  const Region region{address, bytes};
  if (!begin_scalar_access(region, bytes, Use::Write, actor, clock)) return;
  const bool is_undefined = checks_ && value.undefined;
  if (address.space != Space::Global) {
    std::memcpy(buffers_.memory().data.at(address), &value.bits, bytes);
    buffers_.undefined(address.space)
        .mark(region.hull(),
              is_undefined ? buffers_.tag_of(value.undefined) : UndefinedBytes::defined);
    return;
  }
  Outbox& outbox = context_.outbox;
  OuterAccess& access = *note_outer(region, Use::Write, actor, clock);
  access.data = outbox.allocate(bytes);
  std::memcpy(outbox.at(*access.data), &value.bits, bytes);
  if (!is_undefined) return;
  access.origin = value.undefined;
  access.is_wholly_undefined = true;
  access.undefined = outbox.allocate(bytes);
  std::memset(outbox.at(access.undefined), 0xff, bytes);
}

void Executor::admit(const Region& region, Use use, const Actor& actor, const Clock& clock) {
  const bool is_global = region.start.space == Space::Global;
  if (!placement_.is_in_bounds(region)) {
    context_.fail(Finding::Kind::OutOfBounds, actor,
                  placement_.out_of_bounds(region, use, *actor.site));
  }
  // A store that is still in the outbox would land on top of this one.
  if (is_global && use == Use::Write) wait_until_current(region, Use::Read);
  begin_scalar_access(region, /*alignment=*/1, use, actor, clock);
  if (!is_global) {
    if (use == Use::Write) define(region);
  } else if (OuterAccess* access = note_outer(region, use, actor, clock)) {
    access->has_landed = use == Use::Write;
  }
}

const std::byte* Executor::peek(const Address& address, int64_t bytes) {
  if (bytes < 1 || !placement_.is_in_bounds({address, bytes})) return nullptr;
  if (address.space == Space::Global) return global_.tensor(address).bytes.data() + address.offset;
  buffers_.use(address.space, address.offset + bytes);
  return buffers_.memory().data.at(address);
}

}  // namespace tw::model
