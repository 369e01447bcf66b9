#include "model/machine/executor.h"

#include "model/profiling/journal.h"
#include "support/text.h"

namespace tw::model {
namespace {

using Kind = Finding::Kind;
using Status = CoreContext::Status;

/// An operation counts against the budget once more for each this many bytes that it touches.
constexpr int64_t bytes_per_instruction = 4 * chip::kib;

/// What one operation may go over, beside the global memory that it spans. Only strides of 0 let a
/// count that large stay inside a buffer, and a run cannot be stopped within an operation.
constexpr int64_t max_operation_bytes = 64 * chip::mib;

constexpr size_t global_index = static_cast<size_t>(Space::Global);

/// Stands for the tile in the origin of bytes that the library's scratch area has overwritten.
constexpr char hidden_scratch[] = "the library's scratch area";

Use use_of_writes(const Footprint& footprint) {
  return footprint.atomic == Atomic::None ? Use::Write : Use::Atomic;
}

bool is_global(const Region& region) { return region.start.space == Space::Global; }

/// At least how many bytes its repeats go over. A footprint has a repeat only once if all are
/// alike.
int64_t swept_bytes(const Instruction& instruction) {
  return std::visit(
      [](const auto& each) -> int64_t {
        if constexpr (requires { each.sweep; }) {
          const Sweep& sweep = each.sweep;
          return sweep.calls *
                 (sweep.mask == Sweep::Mask::Count ? sweep.lanes : sweep.repeats * repeat_bytes);
        }
        return 0;
      },
      instruction);
}

}  // namespace

Executor::Executor(CoreContext& context, const GlobalMemory& global)
    : context_(context),
      global_(global),
      checks_(context.options().checks),
      buffers_(*context.launch.chip),
      placement_(context, buffers_),
      races_(context.launch.chip->family(), context.topology, context.findings) {}

void Executor::start_block() {
  buffers_.forget();
  races_.clear();
}

void Executor::prepare(const Operation& operation) {
  if (plans_.size() < operation.parts.size()) plans_.resize(operation.parts.size());
  for (size_t i = 0; i < operation.parts.size(); ++i) {
    Footprint& footprint = plans_[i].footprint;
    footprint.clear();
    std::visit([&](const auto& each) { describe(each, footprint); },
               operation.parts[i].instruction);
    const auto fits = [&](const Access& access) { return placement_.is_in_bounds(access.region); };
    plans_[i].is_in_bounds =
        std::ranges::all_of(footprint.reads, fits) && std::ranges::all_of(footprint.writes, fits);
  }
}

template <class Visitor>
void Executor::for_each_access(const Operation& operation, Visitor visit) const {
  for (const auto& [footprint, is_in_bounds] : std::span(plans_).first(operation.parts.size())) {
    if (!is_in_bounds) continue;
    for (const Access& access : footprint.reads) visit(access.region, Use::Read);
    for (const Access& access : footprint.writes) visit(access.region, use_of_writes(footprint));
  }
}

void Executor::account(const Operation& operation, const Actor& actor, bool may_overfill_queue) {
  Step step{.pipe = actor.pipe, .may_overfill_queue = may_overfill_queue, .site = actor.site};
  int64_t swept = 0;
  for (size_t i = 0; i < operation.parts.size(); ++i) {
    const auto& [footprint, is_in_bounds] = plans_[i];
    for (const Access& access : footprint.reads) placement_.check(access, Use::Read, actor);
    for (const Access& access : footprint.writes) placement_.check(access, Use::Write, actor);
    if (!is_in_bounds) continue;
    swept += swept_bytes(operation.parts[i].instruction);
    if (footprint.atomic != Atomic::None && !footprint.writes.empty()) ++atomics_issued_;
    if (context_.options().timing) add_step(operation.parts[i], footprint, step);
    if (context_.journal != nullptr) {
      add_to_journal(operation.parts[i].instruction, footprint, actor, step.continues);
    }
    step.continues = true;
  }
  int64_t bytes = 0;
  Range global;
  for_each_access(operation, [&](const Region& region, Use /*use*/) {
    bytes += region.bytes();
    if (is_global(region)) {
      global = global.covering(region.hull());
    } else {
      buffers_.use(region.start.space, region.hull().end);
    }
  });
  // A copy counts on both its sides.
  if (const int64_t work = std::max(bytes, swept);
      work > max_operation_bytes + (2 * global.size())) {
    context_.fail(Kind::Limit, actor,
                  {cat(actor.site->name, " goes over the same bytes again and again, ",
                       work / chip::mib, " MiB in all"),
                   "check its counts, and its strides of 0"});
  }
  context_.spent += std::ssize(operation.parts) + (bytes / bytes_per_instruction);
}

void Executor::add_to_journal(const Instruction& instruction, const Footprint& footprint,
                              const Actor& actor, bool continues) const {
  Journal& journal = *context_.journal;
  if (!continues) journal.add_entry(actor.epoch);
  journal.count(*actor.site, instruction, footprint);
  for (const auto* accesses : {&footprint.reads, &footprint.writes}) {
    for (const auto& [region, alignment] : *accesses) {
      const Space space = region.start.space;
      if (space < Space::Private)
        journal.add_touch(region, accesses == &footprint.writes, is_own(space));
    }
  }
}

void Executor::add_step(const Operation::Part& part, const Footprint& footprint, Step step) {
  step.follows_barrier = part.follows_barrier;
  step.cost = std::visit([&](const auto& each) { return cost_of(each, *context_.launch.chip); },
                         part.instruction);
  const auto visible = [](Space space) { return space == Space::Private ? Space::Ub : space; };
  for (const Access& access : footprint.writes) {
    step.to = visible(access.region.start.space);
    step.bytes += access.region.bytes();
    if (is_global(access.region)) step.global = access.region.simplified();
  }
  step.from = footprint.reads.empty() ? step.to : visible(footprint.reads[0].region.start.space);
  for (const Access& access : footprint.reads) {
    if (!is_global(access.region)) continue;
    step.from = Space::Global;
    step.global = access.region.simplified();
  }
  step.is_atomic = footprint.atomic != Atomic::None && !footprint.writes.empty();
  context_.outbox.steps.push_back(step);
}

void Executor::run(const Operation& operation, const Actor& actor, const Clock& clock,
                   int64_t atomic_number) {
  const bool is_skipped = context_.options().timing_only && !actor.site->steers;
  if (!is_skipped) {
    for_each_access(operation, [&](const Region& region, Use use) {
      if (is_global(region)) wait_until_current(region, use);
    });
  }
  if (checks_) check_races(operation, actor, clock);

  const size_t first_access = context_.outbox.accesses.size();
  if (is_skipped) {
    for_each_access(operation, [&](const Region& region, Use use) {
      if (!is_own(region.start.space)) note_outer(region, use, actor, clock);
      if (use == Use::Write && !is_global(region) && checks_) define(region);
    });
    return;
  }
  for (size_t i = 0; i < operation.parts.size(); ++i) {
    const auto& [footprint, is_in_bounds] = plans_[i];
    if (is_in_bounds) {
      run_part(operation.parts[i].instruction, footprint, actor, clock);
    } else if (checks_) {
      forgive(footprint);
    }
  }
  judge_stores(first_access, atomic_number);
  if (checks_ && operation.scratch.size() > 0) spoil_scratch(operation);
}

/// This core's own writes land when the round ends, and atomic ones later still.
void Executor::wait_until_current(const Region& region, Use use) {
  if (use == Use::Atomic || !global_.tensor(region.start).may_be_written) return;
  const Range hull = region.hull();
  const auto is_in_the_way = [&](const OuterAccess& staged) {
    return (staged.use == Use::Atomic || (staged.use == Use::Write && use == Use::Read)) &&
           is_global(staged.region) && staged.region.start.tensor == region.start.tensor &&
           staged.region.hull().overlaps(hull) &&
           find_shared_bytes(staged.region.simplified(), region.simplified());
  };
  const Outbox& outbox = context_.outbox;
  if ((use == Use::Read || atomics_issued_ > 0) &&
      std::ranges::any_of(outbox.accesses, is_in_the_way)) {
    context_.pause(Status::Ready);
  }
  if (global_.awaits_atomics(region)) context_.pause(Status::NeedsAtomics);
}

void Executor::check_races(const Operation& operation, const Actor& actor, const Clock& clock) {
  touches_.clear();
  for_each_access(operation, [&](const Region& region, Use use) {
    if (region.start.space == Space::Private || !is_own(region.start.space)) return;
    const Region simple = region.simplified();
    // The parts of an expansion mostly repeat or continue each other's accesses.
    const auto recent = std::span(touches_).last(std::min<size_t>(touches_.size(), 4));
    for (LocalRaces::Touch& touch : recent) {
      if (touch.use == use &&
          is_scratch(operation.scratch, touch.region) == is_scratch(operation.scratch, simple) &&
          touch.region.extend_by(simple)) {
        return;
      }
    }
    touches_.push_back({simple, use});
  });
  races_.check({actor, clock, touches_, operation.scratch, operation.scratch_is_hidden});
}

void Executor::run_part(const Instruction& instruction, const Footprint& footprint,
                        const Actor& actor, const Clock& clock) {
  Memory& memory = buffers_.memory();
  Outbox& outbox = context_.outbox;
  Origin origin = checks_ ? footprint.undefined_scalar : Origin();
  for (const auto& [region, alignment] : footprint.reads) {
    if (checks_ && !origin) origin = find_undefined(region, actor);
    if (!is_global(region)) continue;
    memory.data.bases[global_index] = global_.tensor(region.start).bytes.data();
    if (checks_) memory.undefined.bases[global_index] = global_.undefined(region.start).plane();
    note_outer(region, Use::Read, actor, clock);
  }

  const bool follows = origin || (checks_ && footprint.writes_garbage);
  for (const auto& [region, alignment] : footprint.writes) {
    if (!is_global(region)) {
      if (checks_ && !follows) define(region);
      continue;
    }
    OuterAccess& access = *note_outer(region, use_of_writes(footprint), actor, clock);
    access.atomic = footprint.atomic;
    access.atomic_type = footprint.atomic_type;
    access.data = outbox.allocate(region.bytes());
    if (follows) {
      access.origin = origin ? origin : Origin{actor.site};
      access.undefined = outbox.allocate(region.bytes());
      memory.outgoing_undefined = outbox.at(access.undefined);
    }
    memory.outgoing_data = outbox.at(*access.data);
  }

  if (follows) follow(instruction, footprint, origin ? origin : Origin{actor.site, row_padding});
  std::visit([&](const auto& each) { execute(each, memory); }, instruction);

  for (const auto& [region, alignment] : footprint.writes) {
    if (!is_global(region) && !is_own(region.start.space)) send_to_neighbour(region, actor, clock);
  }
  if (!memory.stray_access.empty()) {
    context_.report({Kind::OutOfBounds, actor.site}, actor,
                    [&] { return Complaint{cat(actor.site->name, ": ", memory.stray_access)}; });
    memory.stray_access.clear();
  }
}

Origin Executor::find_undefined(const Region& region, const Actor& actor) {
  const Address& start = region.start;
  if (is_global(region)) return global_.undefined(start).find(region);
  const Buffers::Tag tag = buffers_.undefined(start.space).find(region.simplified());
  if (tag == UndefinedBytes::defined) return {};
  const Origin origin = buffers_.origin_of(tag);
  if (origin && origin.tile != hidden_scratch) return origin;

  if (origin) {
    FindingLog::Entry* entry =
        context_.report({Kind::Overlap, actor.site, origin.site}, actor, [&] {
          return Complaint{
              cat(actor.site->name, " reads ", bytes_text(start.name, start.space, region.hull()),
                  ", which overlaps ", hidden_scratch),
              cat("keep the tile out of the last 8 KiB of UB, or give ", origin.site->name,
                  " a scratch tile of its own")};
        });
    if (entry != nullptr) {
      entry->sightings.front().touches(start.name, start.space, region.hull(), /*is_write=*/false);
      entry->finding.notes.push_back(
          {origin.site->location, origin.site->name + " overwrites it here"});
    }
  }
  return {actor.site, start.name};
}

void Executor::follow(const Instruction& instruction, const Footprint& footprint, Origin origin) {
  for (const auto* accesses : {&footprint.reads, &footprint.writes}) {
    for (const auto& [region, alignment] : *accesses) {
      if (!is_global(region)) buffers_.undefined(region.start.space).expand(region.simplified());
    }
  }
  std::visit([&](const auto& each) { follow_undefined(each, buffers_.memory()); }, instruction);
  const Buffers::Tag tag = buffers_.tag_of(origin);
  for (const auto& [region, alignment] : footprint.writes) {
    if (!is_global(region)) buffers_.undefined(region.start.space).absorb(region.simplified(), tag);
  }
}

void Executor::define(const Region& region) {
  UndefinedBytes& undefined = buffers_.undefined(region.start.space);
  region.simplified().for_each_run(
      [&](Range range) { undefined.mark(range, UndefinedBytes::defined); });
}

/// An instruction that is out of bounds does not run. Its results count as defined, so that one
/// fault is one finding.
void Executor::forgive(const Footprint& footprint) {
  for (const auto& [region, alignment] : footprint.writes) {
    if (is_global(region) || !placement_.is_in_bounds(region)) continue;
    buffers_.use(region.start.space, region.hull().end);
    define(region);
  }
}

OuterAccess* Executor::note_outer(const Region& region, Use use, const Actor& actor,
                                  const Clock& clock) {
  if (use == Use::Read && !(checks_ && global_.tensor(region.start).may_be_written)) return nullptr;
  OuterAccess& access = context_.outbox.accesses.emplace_back(region, use, actor, clock);
  if (is_global(region)) access.region.start.name = global_.tensor(region.start).name.c_str();
  return &access;
}

/// The instruction has written this core's stand-in for the neighbour's buffer.
void Executor::send_to_neighbour(const Region& region, const Actor& actor, const Clock& clock) {
  Outbox& outbox = context_.outbox;
  const auto space = static_cast<size_t>(region.start.space);
  OuterAccess& access = *note_outer(region, Use::Write, actor, clock);
  access.data = outbox.allocate(region.bytes());
  gather(buffers_.memory().data.bases[space], region, outbox.at(*access.data));
  if (checks_) access.origin = find_undefined(region, actor);
  if (!access.origin) return;
  access.undefined = outbox.allocate(region.bytes());
  gather(buffers_.memory().undefined.bases[space], region, outbox.at(access.undefined));
}

void Executor::receive(const OuterAccess& access, const Outbox& outbox) {
  const Region& region = access.region;
  const Space space = region.start.space;
  buffers_.use(space, region.hull().end);
  if (access.data) {
    scatter(outbox.at(*access.data), region,
            buffers_.memory().data.bases[static_cast<size_t>(space)]);
  }
  if (!checks_) return;
  const LocalRaces::Touch touch{region.simplified(), Use::Write};
  races_.check({access.actor, access.clock, {&touch, 1}});
  if (!access.origin) {
    define(region);
    return;
  }
  UndefinedBytes& undefined = buffers_.undefined(space);
  undefined.expand(touch.region);
  scatter(outbox.at(access.undefined), region, undefined.plane());
  undefined.absorb(touch.region, buffers_.tag_of(access.origin));
}

/// Numbers an operation's atomic stores, and notes whether it stores anything defined.
void Executor::judge_stores(size_t first_access, int64_t atomic_number) {
  Outbox& outbox = context_.outbox;
  const auto accesses = std::span(outbox.accesses).subspan(first_access);
  const bool is_wholly_undefined = std::ranges::all_of(accesses, [&](const OuterAccess& access) {
    if (!access.origin) return access.use == Use::Read;
    const std::span bits(outbox.at(access.undefined), access.region.bytes());
    return std::ranges::find(bits, std::byte{0}) == bits.end();
  });
  for (OuterAccess& access : accesses) {
    access.is_wholly_undefined = is_wholly_undefined;
    if (access.use == Use::Atomic) access.atomic_number = atomic_number++;
  }
}

void Executor::spoil_scratch(const Operation& operation) {
  const Buffers::Tag tag = operation.scratch_is_hidden
                               ? buffers_.tag_of({operation.site, hidden_scratch})
                               : UndefinedBytes::never_written;
  for_each_access(operation, [&](const Region& region, Use use) {
    if (use == Use::Write && is_scratch(operation.scratch, region)) {
      region.simplified().for_each_run(
          [&](Range range) { buffers_.undefined(Space::Ub).mark(range, tag); });
    }
  });
}

}  // namespace tw::model
