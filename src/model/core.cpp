// What a kernel may ask of its core. Requests that name no real pipe, flag or counter stop here.

#include "model/core.h"

#include "model/machine/core_state.h"
#include "support/text.h"

namespace tw::model {
namespace {

using Kind = Finding::Kind;

/// What one core may print. A loop that prints for ever must not fill the host.
constexpr size_t max_output_bytes = 16 * chip::mib;

bool has_pipe(CoreKind kind, Pipe pipe) {
  if (pipe == Pipe::All) return false;
  if (kind == CoreKind::Whole) return true;
  return kind == CoreKind::Vector ? chip::vector_core_has(pipe) : chip::cube_core_has(pipe);
}

std::string lacks_text(CoreKind kind, Pipe pipe) {
  if (pipe == Pipe::All) return "PIPE_ALL is only for barriers";
  return cat("a ", kind == CoreKind::Cube ? "cube" : "vector", " core has no ", to_string(pipe));
}

bool flag_exists(Core& core, const Site& site, Pipe from, Pipe to, int64_t id) {
  const CoreKind kind = core.kind();
  const bool is_id = id >= 0 && id < chip::flags_per_pair;
  if (is_id && from != to && has_pipe(kind, from) && has_pipe(kind, to)) return true;
  core.report(Kind::Flag, site, [&]() -> Complaint {
    const std::string text =
        cat("flag (", to_string(from), ", ", to_string(to), ", EVENT_ID", id, ") does not exist: ");
    if (!is_id) return {text + "each pair of pipes has 8", "use an id from 0 to 7"};
    if (from == to) {
      return {text + "a flag joins two pipes", chip::Fix::barrier_for_flag(from)};
    }
    return {text + lacks_text(kind, has_pipe(kind, from) ? to : from),
            "name two pipes of this core; another core takes a cross-core flag"};
  });
  return false;
}

bool counter_exists(Core& core, const Site& site, Pipe pipe, SignalScope scope, int64_t id) {
  const bool names_either_vector = scope == SignalScope::OneToOne && core.kind() == CoreKind::Cube;
  const int64_t ids =
      scope == SignalScope::Mail ? mail_channels : chip::signal_ids * (names_either_vector ? 2 : 1);
  if (id >= 0 && id < ids && has_pipe(core.kind(), pipe)) return true;
  core.report(Kind::Flag, site, [&]() -> Complaint {
    if (has_pipe(core.kind(), pipe)) {
      return {cat("cross-core flag ", id, " does not exist"), cat("use an id from 0 to ", ids - 1)};
    }
    return {cat(site.name, ": ", lacks_text(core.kind(), pipe)), "name a pipe of this core"};
  });
  return false;
}

void refresh_iteration(CoreState& state) {
  Iteration& iteration = state.context.iteration;
  iteration = {.depth = static_cast<int32_t>(state.trips.size())};
  std::copy_n(state.trips.rbegin(), std::min(iteration.depth, Iteration::kept),
              iteration.trips.begin());
}

}  // namespace

const chip::Chip& Core::chip() const { return *state_.context.launch.chip; }
CoreKind Core::kind() const { return state_.context.kind; }
int64_t Core::block() const { return state_.context.block; }
int64_t Core::block_count() const { return state_.context.launch.blocks; }
int Core::subblock() const { return state_.context.topology.subblock_of(state_.context.index); }
int Core::subblock_count() const {
  return kind() == CoreKind::Vector ? std::max(block_shape().vector_cores, 1) : 1;
}
const BlockShape& Core::block_shape() const { return state_.context.topology.shape; }
int64_t Core::capacity(Space space) const { return state_.executor.buffers().capacity(space); }

void Core::attach(void* attachment) { state_.attachment = attachment; }

void* Core::running_attachment() {
  const CoreState* state = CoreState::running();
  return state != nullptr ? state->attachment : nullptr;
}

Operation& Core::operation(const Site& site, Pipe pipe) {
  Operation& operation = state_.operation;
  operation.parts.clear();
  operation = {&site, pipe, std::move(operation.parts)};
  return operation;
}

void Core::issue(const Operation& operation) {
  const Site& site = *operation.site;
  state_.step(site, operation.parts.empty() ? 1 : 0);
  if (!has_pipe(kind(), operation.pipe)) {
    fail(Kind::Unsupported, site,
         {cat(site.name, " cannot run here: ", lacks_text(kind(), operation.pipe)),
          "move it to the function or section of the other kind of core"});
  }
  state_.polling.note_work();
  if (!operation.parts.empty()) state_.pipes.issue(operation);
}

bool Core::has_caught_up(Pipe pipe) const { return state_.pipes.has_caught_up(pipe); }

void Core::set_flag(const Site& site, Pipe from, Pipe to, int64_t id, bool takes_turns) {
  state_.step(site);
  if (!flag_exists(*this, site, from, to, id)) return;
  state_.pipes.issue({.kind = Step::Kind::SetFlag,
                      .actor = state_.context.actor(site, from),
                      .peer = to,
                      .id = static_cast<int>(id),
                      .takes_turns = takes_turns});
}

void Core::wait_flag(const Site& site, Pipe from, Pipe to, int64_t id) {
  state_.step(site);
  if (!flag_exists(*this, site, from, to, id)) return;
  state_.pipes.issue({.kind = Step::Kind::WaitFlag,
                      .actor = state_.context.actor(site, to),
                      .peer = from,
                      .id = static_cast<int>(id)});
}

void Core::barrier(const Site& site, Pipe pipe) {
  state_.step(site);
  // No barrier is compiled for a pipe that keeps its own order, or that the core lacks.
  const bool is_ordered =
      pipe == Pipe::S || (pipe == Pipe::V && chip().family() == chip::Family::A5);
  if (pipe == Pipe::All || (!is_ordered && has_pipe(kind(), pipe))) {
    state_.pipes.issue({Step::Kind::Barrier, state_.context.actor(site, pipe)});
  }
}

void Core::signal(const Site& site, Pipe pipe, SignalScope scope, int64_t id) {
  state_.step(site);
  if (!counter_exists(*this, site, pipe, scope, id)) return;
  const int slots = state_.context.topology.slots;
  if (block_count() > slots) {
    fail(Kind::Deadlock, site,
         {cat(site.name, " signals other cores, but only ", slots, " of the ", block_count(),
              " blocks can run at once on ", chip().name),
          {chip::Fix::Kind::FewerBlocks, cat("launch at most ", slots, " blocks")}});
  }
  if (scope >= SignalScope::CubeVectors && scope != SignalScope::Mail &&
      block_shape().vector_cores == 0) {
    report(Kind::Flag, site, [&] {
      return Complaint{cat(site.name, " signals between cube and vector cores, but this kernel ",
                           "runs on one kind only"),
                       "give the kernel a cube and a vector part"};
    });
    return;
  }
  state_.pipes.issue({.kind = Step::Kind::Signal,
                      .actor = state_.context.actor(site, pipe),
                      .scope = scope,
                      .id = static_cast<int>(id)});
}

void Core::await(const Site& site, Pipe pipe, SignalScope scope, int64_t id) {
  state_.step(site);
  if (!counter_exists(*this, site, pipe, scope, id)) return;
  const int64_t counter = id + (scope == SignalScope::OneToOne ? one_to_one_counters
                                : scope == SignalScope::Mail   ? counter_count
                                                               : 0);
  state_.pipes.issue({.kind = Step::Kind::Await,
                      .actor = state_.context.actor(site, pipe),
                      .scope = scope,
                      .id = static_cast<int>(counter)});
}

Scalar Core::load(const Site& site, const Address& address, int64_t bytes) {
  state_.step(site);
  Pipes& pipes = state_.pipes;
  const Actor actor = pipes.next_scalar_actor(site);
  Scalar value = state_.executor.load(address, bytes, actor, pipes.scalar_clock());
  if (address.space == Space::Global) {
    value.bits = state_.polling.see(address, bytes, value.bits, actor, pipes.scalar_clock());
  }
  return value;
}

void Core::store(const Site& site, const Address& address, int64_t bytes, Scalar value) {
  state_.step(site);
  Pipes& pipes = state_.pipes;
  const Actor actor = pipes.next_scalar_actor(site);
  state_.executor.store(address, bytes, value, actor, pipes.scalar_clock());
  state_.polling.note_work();
  // Blocks that share cores cannot wait for each other.
  const CoreContext& context = state_.context;
  if (address.space != Space::Global || !context.options().checks ||
      block_count() > context.topology.slots) {
    return;
  }
  if (const std::byte* old = peek(address, bytes)) {
    WordStore store{address, bytes, 0, value.bits, actor, pipes.scalar_clock()};
    std::memcpy(&store.old_bits, old, bytes);
    // What this round has published is not in memory yet.
    for (const WordStore& earlier : context.outbox.published) {
      if (earlier.address.tensor == address.tensor && earlier.address.offset == address.offset) {
        store.old_bits = earlier.new_bits;
      }
    }
    state_.polling.note_store(std::move(store));
  }
}

void Core::admit(const Site& site, const Address& address, int64_t bytes, Use use) {
  state_.step(site);
  Pipes& pipes = state_.pipes;
  if (use != Use::Read) state_.polling.note_work();
  state_.executor.admit({address, bytes}, use, pipes.next_scalar_actor(site), pipes.scalar_clock());
}

std::byte* Core::map_unified_buffer() { return state_.executor.buffers().map(Space::Ub); }

void Core::flush_cache() {
  Outbox& outbox = state_.context.outbox;
  outbox.flush = state_.pipes.next_scalar_actor(*state_.context.site);
  if (std::optional<WordStore> store = state_.polling.note_flush()) {
    outbox.published.push_back(std::move(*store));
  }
}

const std::byte* Core::peek(const Address& address, int64_t bytes) const {
  return state_.executor.peek(address, bytes);
}

void Core::print(std::string_view text) {
  if (state_.output_bytes > max_output_bytes) return;
  std::string& output = state_.output[state_.context.block];
  output += text;
  state_.output_bytes += text.size();
  if (state_.output_bytes > max_output_bytes) output += "\n(this core's output is cut off here)\n";
}

void Core::reserve(const Address& address, int64_t bytes) {
  const int64_t end = std::min(address.offset + bytes, capacity(address.space));
  if (address.space != Space::Global) state_.executor.buffers().use(address.space, end);
}

void Core::enter_loop() {
  state_.trips.push_back(0);
  refresh_iteration(state_);
}

void Core::next_trip() { state_.context.iteration.trips[0] = ++state_.trips.back(); }

void Core::leave_loop() {
  state_.trips.pop_back();
  refresh_iteration(state_);
}

void Core::spend(const Site& site, int64_t instructions) { state_.step(site, instructions); }

void Core::require_defined(const Site& site, Origin undefined, std::string_view use) {
  if (!undefined) return;
  CoreContext& context = state_.context;
  FindingLog::Entry* entry =
      context.report({Kind::Uninitialised, &site, undefined.site}, context.actor(site), [&] {
        return Complaint{cat(site.name, ": ", use, " depends on an undefined value"),
                         origin_fix(undefined, site)};
      });
  if (entry != nullptr) entry->finding.notes.push_back(origin_note(undefined));
}

void Core::fail(Finding::Kind kind, const Site& site, const Complaint& complaint) {
  state_.context.fail(kind, state_.context.actor(site), complaint);
}

bool Core::is_first(Finding::Kind kind, const Site& site, bool is_warning) {
  CoreContext& context = state_.context;
  state_.unexplained = context.count({kind, &site, nullptr, is_warning}, context.actor(site));
  return state_.unexplained != nullptr;
}

void Core::explain(const Complaint& complaint) {
  const CoreContext& context = state_.context;
  context.explain(*state_.unexplained, context.actor(*context.launch.entry), complaint);
}

}  // namespace tw::model
