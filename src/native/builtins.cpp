#include "tw/builtins.h"

#include "native/block.h"
#include "support/text.h"

namespace tw::compat::builtins {
namespace {

using chip::Pipe;
using model::Core;
using model::SignalScope;
using model::Site;
using native::call;
using native::pipe_of;

void require_a5(Core& core, const Site& site) {
  if (core.chip().family() == chip::Family::A5) return;
  core.fail(Finding::Kind::Unsupported, site,
            {cat(core.chip().name, " has no ", site.name),
             "use ffts_cross_core_sync and wait_flag_dev, or build for the 950"});
}

}  // namespace

void set_flag(int from, int to, int64_t id, Where where) {
  call(where, "set_flag",
       [&](Core& core, const Site& site) { core.set_flag(site, pipe_of(from), pipe_of(to), id); });
}

void wait_flag(int from, int to, int64_t id, Where where) {
  call(where, "wait_flag",
       [&](Core& core, const Site& site) { core.wait_flag(site, pipe_of(from), pipe_of(to), id); });
}

void pipe_barrier(int pipe, Where where) {
  call(where, "pipe_barrier",
       [&](Core& core, const Site& site) { core.barrier(site, pipe_of(pipe)); });
}

void cross_core_sync(int pipe, uint64_t message, Where where) {
  call(where, "ffts_cross_core_sync", [&](Core& core, const Site& site) {
    const auto scope = static_cast<SignalScope>((message >> 4) & 3);
    if (scope == SignalScope::OneToOne) {
      core.fail(Finding::Kind::Flag, site,
                {"ffts_cross_core_sync has no mode 3", "use mode 0, 1 or 2"});
    }
    core.signal(site, pipe_of(pipe), scope, static_cast<int64_t>((message >> 8) & 15));
  });
}

void wait_flag_dev(int64_t id, Where where) {
  call(where, "wait_flag_dev", [&](Core& core, const Site& site) {
    core.await(site, Pipe::S, SignalScope::AllOfKind, id);
  });
}

void set_intra_block(int pipe, int64_t id, Where where) {
  call(where, "set_intra_block", [&](Core& core, const Site& site) {
    require_a5(core, site);
    core.signal(site, pipe_of(pipe), SignalScope::OneToOne, id);
  });
}

void wait_intra_block(int pipe, int64_t id, Where where) {
  call(where, "wait_intra_block", [&](Core& core, const Site& site) {
    require_a5(core, site);
    core.await(site, pipe_of(pipe), SignalScope::OneToOne, id);
  });
}

void flush_cache(Where where) {
  call(where, "dcci", [](Core& core, const Site& site) {
    core.flush_cache();
    core.spend(site, 1);
  });
}

int64_t block() { return native::core().block(); }
int64_t block_count() { return native::core().block_count(); }
int64_t subblock() { return native::core().subblock(); }

int64_t subblock_count() { return native::core().subblock_count(); }

int64_t core_id() {
  const Core& core = native::core();
  const bool is_vector = core.kind() == model::CoreKind::Vector;
  return ((block() * subblock_count()) + subblock()) %
         (is_vector ? core.chip().vector_cores : core.chip().cube_cores);
}

int64_t ticks() { return ++native::detail::block().ticks; }

void set_atomic(Atomic atomic) { native::registers().atomic = static_cast<model::Atomic>(atomic); }
void set_atomic_type(ElementType type) { native::registers().atomic_type = type; }
void set_mask(uint64_t high, uint64_t low) { native::registers().mask = {low, high}; }
void set_counts_lanes(bool counts_lanes) { native::registers().counts_lanes = counts_lanes; }
uint64_t control() { return native::registers().control; }
void set_control(uint64_t bits) { native::registers().control = bits; }

}  // namespace tw::compat::builtins
