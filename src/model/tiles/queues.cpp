#include "model/tiles/queues.h"

#include "chip/rules.h"
#include "model/tiles/cross_core.h"
#include "model/tiles/library.h"
#include "model/tiles/routes.h"
#include "support/text.h"

namespace tw::model::tiles {
namespace {

using chip::Pipe;
using Kind = Finding::Kind;

enum class Message : uint8_t { Ready, Credit };

bool is_cube(const Core& core) { return core.kind() == CoreKind::Cube; }
bool is_a5(const Core& core) { return core.chip().family() == chip::Family::A5; }
bool goes_to_cube(const Core& core, bool produces) { return is_cube(core) != produces; }
Pipe producing_pipe(const Core& core) { return is_cube(core) ? Pipe::Fix : Pipe::Mte3; }

/// The pipe that first touches a slot on the consumer's side.
Pipe consuming_pipe(const Core& core, const QueueSpec& spec) {
  if (!spec.is_local) return Pipe::Mte2;
  return is_cube(core) ? Pipe::Mte1 : Pipe::V;
}

/// Sends or awaits a message. On A2 and A3 both vector cores always take part, and a wait stalls
/// all issue. On the 950 the second takes part only in a split tile, and only `pipe` stalls.
void exchange(Core& core, const Site& site, const QueueSpec& spec, Message message, bool sends,
              Pipe pipe, Split split) {
  const bool to_cube = goes_to_cube(core, /*produces=*/sends == (message == Message::Ready));
  if (!(to_cube ? spec.to_cube : spec.to_vector)) {
    core.fail(Kind::Flag, site,
              {cat(site.name, " uses a pipe that does not lead to the ",
                   to_cube ? "cube core" : "vector cores"),
               "set that direction in the pipe's dir_mask"});
  }
  const int64_t id =
      spec.first_id + (to_cube && spec.to_vector ? 2 : 0) + (message == Message::Credit ? 1 : 0);
  const SignalScope scope = is_a5(core) ? SignalScope::OneToOne : SignalScope::CubeVectors;
  const int64_t peers = is_a5(core) && is_cube(core) && split != Split::None ? 2 : 1;
  for (int64_t i = 0; i < peers; ++i) {
    if (sends) {
      core.signal(site, pipe, scope, id + (i * second_vector_ids));
    } else {
      core.await(site, is_a5(core) ? pipe : Pipe::S, scope, id + (i * second_vector_ids));
    }
  }
}

/// A core's part of a plain matrix, in elements.
struct Part {
  int64_t offset = 0;
  int64_t row_pitch = 0;
};

Part part_of(const Core& core, const QueueSpec& spec, Extents own, Split split) {
  const int64_t second = spec.part.value_or(core.subblock());
  switch (is_cube(core) ? Split::None : split) {
    case Split::None: break;
    case Split::UpDown: return {second * own.rows * own.cols, own.cols};
    case Split::LeftRight: return {second * own.cols, 2 * own.cols};
    case Split::UpDownOdd: return {second * (own.rows + 1) * own.cols, own.cols};
    case Split::LeftRightOdd: return {second * (own.cols + 1), (2 * own.cols) + (2 * second) - 1};
  }
  return {0, own.cols};
}

bool fits_slot(Core& core, const Site& site, const QueueSpec& spec, int64_t bytes) {
  if (bytes <= spec.slot_bytes) return true;
  core.report(Kind::OutOfBounds, site, [&] {
    return Complaint{
        cat(site.name, " needs a slot of ", bytes, " bytes, but the pipe's hold ", spec.slot_bytes),
        "set slot_size to the size of the whole tile, before it is split"};
  });
  return false;
}

/// The tile's part of a slot in global memory, which holds the valid region as a plain matrix.
std::optional<Window> window_of(Core& core, const Site& site, const QueueSpec& spec, Address slot,
                                const Tile& tile, ElementType type, Split split) {
  const auto [rows, cols] = tile.valid;
  if (rows <= 0 || cols <= 0) return std::nullopt;
  const auto [offset, pitch] = part_of(core, spec, tile.valid, split);
  const int64_t size = size_of(type);
  if (!fits_slot(core, site, spec, (offset + ((rows - 1) * pitch) + cols) * size)) {
    return std::nullopt;
  }
  const std::array<int64_t, Window::rank> sizes{1, 1, 1, rows, cols};
  return Window{slot + (offset * size), type, sizes, {0, 0, 0, pitch, 1}, sizes};
}

/// Writes a slot in the consumer's own buffer: sums as a plain tile, and a vec tile as it is.
void push_local(Core& core, const Site& site, const QueueSpec& spec, int64_t slot, const Tile& tile,
                Split split, const Epilogue& epilogue) {
  if (split == Split::UpDownOdd || split == Split::LeftRightOdd) {
    refuse(core, site, "with an odd split, unless the ring is in global memory");
  }
  const Receivers halves = split == Split::UpDown      ? Receivers::UpDown
                           : split == Split::LeftRight ? Receivers::LeftRight
                                                       : Receivers::First;
  Move move{.to = tile, .from = tile, .extents = tile.valid};
  if (is_cube(core)) {
    const Extents shape = share_of(tile.shape, halves);
    move.to = {{Space::Ub, 0, spec.vector_buffer, "the slot"}, epilogue.type, shape, shape, shape};
    move.relu = epilogue.modes.relu;
    move.quantization = epilogue.quantization;
    move.extents = share_of(tile.valid, halves);
    move.receivers = halves;
  } else {
    move.to.address = {Space::L1, 0, spec.cube_buffer, "the slot"};
    move.to.shape = move.to.storage = whole_of(tile.shape, halves);
    const int64_t second = spec.part.value_or(core.subblock());
    if (split == Split::UpDown) move.to_corner.rows = second * tile.valid.rows;
    if (split == Split::LeftRight) move.to_corner.cols = second * tile.valid.cols;
  }
  move.to.address.offset += slot * spec.slot_bytes;
  if (fits_slot(core, site, spec,
                move.to.shape.rows * move.to.shape.cols * size_of(move.to.type))) {
    move_tile(core, site, producing_pipe(core), move);
  }
}

/// Writes a slot in global memory. The library of A2 and A3 has both vector cores write all of a
/// slot that is not split, which is harmless if they hold the same. The model keeps the first's.
void push_global(Core& core, const Site& site, const Window& slot, const Tile& tile, Split split,
                 const Epilogue& epilogue) {
  if (split != Split::None || core.subblock() == 0 || is_a5(core)) {
    store_window(core, site, slot, tile, epilogue.modes, epilogue.quantization);
    return;
  }
  core.warn(Kind::Race, site, [&] {
    return Complaint{cat(site.name, " with split = 0 makes both vector cores write the same slot; ",
                         "on the chip either tile may arrive"),
                     "split the tile, or give the second vector core's an empty valid region"};
  });
  const int64_t size = size_of(tile.type);
  const Lines valid = lines_of(tile, tile.valid);
  Operation& operation = core.operation(site, Pipe::Mte3);
  operation.add(Copy{{Space::Private},
                     tile.address,
                     valid.count,
                     valid.lanes * size,
                     0,
                     lines_of(tile, tile.storage).lanes * size});
  core.issue(operation);
}

void require_space(Core& core, const Site& site, const Tile& tile, Space space) {
  if (tile.address.space == space) return;
  refuse(core, site,
         cat("of a tile in ", to_string(tile.address.space), " on a ",
             is_cube(core) ? "cube" : "vector", " core"),
         cat("use a tile in ", to_string(space)));
}

}  // namespace

Queue::Queue(Core& core, const Site& site, const QueueSpec& spec) : spec_(spec) {
  constexpr int64_t max_extent = int64_t{1} << 24;
  if (spec_.local_slot_count <= 0 || spec.is_local) spec_.local_slot_count = spec.slot_count;
  if (core.block_shape().vector_cores == 0) {
    core.fail(Kind::Deadlock, site,
              {"this pipe has no other end: it needs a cube core and vector cores in each block",
               "run the kernel that calls both the cube function and the vector function"});
  }
  if (spec.first_id < 0 || spec.first_id > chip::signal_ids - spec.id_count()) {
    core.fail(Kind::Flag, site,
              {cat("this pipe needs ", spec.id_count(), " cross-core ids from ", spec.first_id,
                   " on, but they end at ", chip::signal_ids - 1),
               "use fewer pipes: each direction takes two ids"});
  }
  if (spec.slot_count < 1 || spec.slot_count > max_extent || spec.slot_bytes < 1 ||
      spec.slot_bytes > max_extent || spec_.local_slot_count > max_extent) {
    core.fail(Kind::Capacity, site,
              {cat("a pipe cannot have ", spec.slot_count, " slots of ", spec.slot_bytes, " bytes"),
               cat("keep both between 1 and ", max_extent)});
  }
  if (spec.is_local && !is_a5(core)) {
    refuse(core, site, cat("with its ring in the consumer's buffer on ", core.chip().name),
           "give the pipe a slot buffer in global memory");
  }
}

void Queue::push(Core& core, const Site& site, const Tile& tile, Split split,
                 const Epilogue* epilogue) {
  const Epilogue& drain = epilogue != nullptr ? *epilogue : Epilogue{tile.type};
  require_space(core, site, tile, is_cube(core) ? Space::L0C : Space::Ub);
  await_room(core, site, split);
  if (spec_.is_local) {
    push_local(core, site, spec_, producer.count % spec_.slot_count, tile, split, drain);
  } else if (const auto window = window_of(
                 core, site, spec_, global_slot(core, true, producer.count) + producer.offset, tile,
                 drain.type, split)) {
    push_global(core, site, *window, tile, split, drain);
  }
  ++producer.count;
  if (producer.signals) push_slot(core, site, split);
}

Tile Queue::pop(Core& core, const Site& site, Tile tile, Split split) {
  require_space(core, site, tile, is_cube(core) ? Space::L1 : Space::Ub);
  tile.address.offset = (is_cube(core) ? spec_.cube_buffer : spec_.vector_buffer) +
                        (consumer.count % spec_.local_slot_count * spec_.slot_bytes);
  check_placement(core, site, tile);
  if (consumer.waits) await_ready(core, site, split);
  const int64_t index = consumer.count++;
  if (spec_.is_local) return tile;
  if (const auto window =
          window_of(core, site, spec_, global_slot(core, false, index) + consumer.offset, tile,
                    tile.type, split)) {
    load_window(core, site, tile, *window);
  }
  free_slot(core, site, split);
  return tile;
}

void Queue::free(Core& core, const Site& site, Split split) {
  if (spec_.is_local) free_slot(core, site, split);
}

Address Queue::allocate_slot(Core& core, const Site& site, Extents entry, ElementType type,
                             Split split) {
  if (spec_.is_local) refuse(core, site, "of a view, unless the ring is in global memory");
  await_room(core, site, split);
  return global_slot(core, true, producer.count++) +
         (part_of(core, spec_, entry, split).offset * size_of(type));
}

void Queue::push_slot(Core& core, const Site& site, Split split) {
  exchange(core, site, spec_, Message::Ready, /*sends=*/true, producing_pipe(core), split);
  last_push = split;
}

Address Queue::pop_slot(Core& core, const Site& site, Extents entry, ElementType type,
                        Split split) {
  if (spec_.is_local) refuse(core, site, "of a view, unless the ring is in global memory");
  await_ready(core, site, split);
  return global_slot(core, false, consumer.count++) +
         (part_of(core, spec_, entry, split).offset * size_of(type));
}

void Queue::free_slot(Core& core, const Site& site, Split split) {
  if (consumer.signals && consumer.count % period() == 0) send_credit(core, site, split);
}

void Queue::send_credit(Core& core, const Site& site, Split split) {
  exchange(core, site, spec_, Message::Credit, /*sends=*/true, consuming_pipe(core, spec_), split);
}

void Queue::drain(Core& core, const Site& site) {
  // Each push that began a period after the first round has taken one.
  const int64_t taken =
      std::max<int64_t>(0, ((producer.count - 1) / period()) - ((spec_.slot_count - 1) / period()));
  for (int64_t i = taken; i < producer.count / period(); ++i) await_credit(core, site, last_push);
}

void Queue::await_room(Core& core, const Site& site, Split split) {
  if (producer.waits && producer.count >= spec_.slot_count && producer.count % period() == 0)
    await_credit(core, site, split);
}

void Queue::await_credit(Core& core, const Site& site, Split split) {
  exchange(core, site, spec_, Message::Credit, /*sends=*/false, producing_pipe(core), split);
}

void Queue::await_ready(Core& core, const Site& site, Split split) {
  exchange(core, site, spec_, Message::Ready, /*sends=*/false, consuming_pipe(core, spec_), split);
}

Address Queue::global_slot(const Core& core, bool produces, int64_t index) const {
  // Of two rings, the one to the cube core comes second.
  const int64_t first = goes_to_cube(core, produces) && spec_.to_vector ? spec_.slot_count : 0;
  return spec_.slots + (spec_.slots_are_workspace ? core.block() * spec_.global_bytes() : 0) +
         ((first + (index % spec_.slot_count)) * spec_.slot_bytes);
}

}  // namespace tw::model::tiles
