// `TPipe`. Its progress lives in the kernel's own object, where the kernel may change it.

#include "model/tiles/queues.h"

#include "model/tiles/routes.h"
#include "native/pto/auto_mode.h"

namespace tw::native::pto {
namespace {

using calls::QueueAction;
using calls::QueueRequest;
using calls::QueueState;
using chip::Pipe;

tiles::QueueSpec spec_of(const Core& core, const QueueState& state, const QueueRequest& request) {
  tiles::QueueSpec spec{
      .to_vector = (state.direction & calls::DIR_C2V) != 0,
      .to_cube = (state.direction & calls::DIR_V2C) != 0,
      .slot_bytes = state.slot_bytes,
      .slot_count = state.slot_count,
      .local_slot_count = state.local_slot_count,
      .first_id = state.first_id,
      .vector_buffer = compat::local_offset(state.vector_buffer),
      .cube_buffer = compat::local_offset(state.cube_buffer),
      .is_local = core.chip().family() == chip::Family::A5 && state.direction <= calls::DIR_BOTH};
  if (!spec.is_local) spec.slots = global_address(const_cast<const void*>(state.slots));
  if (request.part >= 0) spec.part = request.part;
  return spec;
}

tiles::Progress progress_of(const calls::QueueEnd& end) {
  return {end.tileIndex, end.entryOffset, end.waits, end.signals};
}

tiles::Epilogue epilogue_of(Core& core, const Site& site, const calls::Epilogue& given) {
  tiles::Epilogue epilogue{given.element, modes_of(given.modes)};
  const auto& settings = state<Settings>();
  if (given.scaling == calls::Epilogue::Scaling::ByScalar) epilogue.quantization = {settings.scale};
  if (given.scaling == calls::Epilogue::Scaling::ByTile) {
    if (!settings.scales) tiles::refuse(core, site, "by a Scaling tile before SET_QUANT_VECTOR");
    epilogue.quantization = {.table = settings.scales};
  }
  return epilogue;
}

void push(Core& core, const Site& site, const QueueState& state, const QueueRequest& request,
          tiles::Queue& queue, tiles::Split split) {
  const tiles::Tile tile = tile_of(core, site, *request.tile, Role::Read);
  const bool has_sums = tile.address.space == model::Space::L0C;
  if (request.tile->storage != 0)
    auto_sync(core, site, has_sums ? Pipe::Fix : Pipe::Mte3, tile, Role::Read);
  const calls::Epilogue* given = request.epilogue;
  if (has_sums && (state.has_unit_flag || (given != nullptr && given->modes.has_unit_flag))) {
    tiles::order_pipes(core, site, Pipe::M, Pipe::Fix);
  }
  const tiles::Epilogue epilogue =
      given != nullptr ? epilogue_of(core, site, *given) : tiles::Epilogue{tile.type};
  queue.push(core, site, tile, split, &epilogue);
}

/// In auto mode a popped tile keeps its own storage.
void pop_in_place(Core& core, const Site& site, const calls::TileState& state,
                  tiles::QueueSpec& spec) {
  if (spec.is_local) tiles::refuse(core, site, "in auto mode, unless the ring is in global memory");
  begin_auto_call();
  const tiles::Tile tile = tile_of(core, site, state, Role::Written);
  auto_sync(core, site, Pipe::Mte2, tile, Role::Written);
  spec.vector_buffer = spec.cube_buffer = tile.address.offset;
  spec.local_slot_count = 1;
}

void act(Core& core, const Site& site, QueueState& state, const QueueRequest& request) {
  tiles::QueueSpec spec = spec_of(core, state, request);
  calls::TileState* tile = request.tile;
  if (request.action == QueueAction::PopTile && tile->storage != 0)
    pop_in_place(core, site, *tile, spec);
  tiles::Queue queue(core, site, spec);
  queue.producer = progress_of(*state.producer);
  queue.consumer = progress_of(*state.consumer);
  queue.last_push = static_cast<tiles::Split>(state.last_split);

  const auto split = static_cast<tiles::Split>(request.split);
  const auto lend = [&](auto borrow) {
    calls::TensorState& slot = *request.tensor;
    const model::Address address =
        (queue.*borrow)(core, site, {slot.sizes[3], slot.sizes[4]}, slot.element, split);
    slot.data =
        static_cast<const volatile char*>(state.slots) + (address.offset - spec.slots.offset);
  };
  switch (request.action) {
    case QueueAction::Open: break;
    case QueueAction::Close: queue.drain(core, site); break;
    case QueueAction::PushTile: push(core, site, state, request, queue, split); break;
    case QueueAction::PopTile: {
      note_placement(*tile, site, 1);
      const tiles::Tile popped =
          queue.pop(core, site, shape_of(core, site, *tile, Role::Written), split);
      if (tile->storage == 0) tile->offset = popped.address.offset;
      break;
    }
    case QueueAction::FreeTile: queue.free(core, site, split); break;
    case QueueAction::AllocateSlot: lend(&tiles::Queue::allocate_slot); break;
    case QueueAction::PushSlot: queue.push_slot(core, site, split); break;
    case QueueAction::PopSlot: lend(&tiles::Queue::pop_slot); break;
    case QueueAction::FreeSlot: queue.free_slot(core, site, split); break;
    case QueueAction::AwaitRoom: queue.await_credit(core, site, split); break;
    case QueueAction::AwaitData: queue.await_ready(core, site, split); break;
    case QueueAction::SignalRoom: queue.send_credit(core, site, split); break;
  }
  state.producer->tileIndex = queue.producer.count;
  state.consumer->tileIndex = queue.consumer.count;
  state.last_split = static_cast<calls::TileSplitAxis>(queue.last_push);
}

}  // namespace
}  // namespace tw::native::pto

namespace tw::compat::pto_calls {

void use_queue(const char* name, QueueState& queue, const QueueRequest& request, Where where) {
  native::call(where, name, [&](model::Core& core, const model::Site& site) {
    native::pto::act(core, site, queue, request);
  });
}

}  // namespace tw::compat::pto_calls
