// What a step can do. Each comment lists the step's operands, then what else it reads.
#pragma once

#include "interpreter/program.h"

namespace tw::interpreter::steps {

using Signature = void(Machine&, const Step&);

// Scalars and control, in scalar_steps.cpp. A jump goes to `immediate`.
Signature calculate;          ///< a, [b]; `formula`, and its predicate in `immediate`
Signature copy;               ///< source
Signature select;             ///< condition, if true, if false
Signature jump;               ///<
Signature jump_unless;        ///< condition
Signature jump_unless_equal;  ///< a, b
Signature jump_unless_core;   ///< a constant `CoreKind`; a whole core is of both kinds
/// begin, end, stride, and a constant that says if they are unsigned. The result counts the trips.
Signature enter_for;
Signature repeat_for;  ///< the same
Signature enter_while;
Signature repeat_while;
Signature leave_while;
Signature declare_array;  ///< count; the result is the first element, `immediate` picks its name
Signature read_array;     ///< the first element, then each index with its axis's size
Signature write_array;    ///< the same; it reads its result
Signature block_index;
Signature block_count;
Signature subblock_index;
Signature subblock_count;
Signature print;         ///< value; `immediate` picks the format from `texts`
Signature explain_trap;  ///< As `print`, but the text goes into the message of the next trap
Signature trap;          ///< `immediate` is the kind of finding

// Tiles and the instructions on them, in tile_steps.cpp.
Signature allocate_tile;  ///< address, valid rows, valid columns
Signature assign_tile;    ///< address
Signature pick_tile;      ///< the first of a row of tiles, slot; `immediate` is their number
Signature alias_tile;     ///< source, valid rows, valid columns; `inherited` takes the source's
Signature subview;        ///< source, row, column, valid rows, valid columns
Signature allocate_open_ended;  ///< address, length, earlier ones; `immediate` is the limit
Signature cut_open_ended;       ///< as `subview`
Signature set_valid;            ///< tile, valid rows, valid columns
Signature valid_extent;         ///< tile; `immediate` is the axis
Signature load_element;         ///< tile or pointer, offset
Signature store_element;        ///< offset, value, tile or pointer
Signature issue;                ///< as in the text; `immediate` picks from `instructions`

// Global memory, in view_steps.cpp.
Signature advance_pointer;  ///< pointer, elements
Signature cast_pointer;     ///< pointer or integer
Signature make_view;        ///< pointer, sizes, strides; `immediate` is a `Layout` or a `Guess`
Signature make_window;      ///< view, offsets, sizes
Signature view_size;        ///< view, axis; `immediate` is the rank
Signature view_stride;      ///< the same

// Synchronisation, in sync_steps.cpp. Enumerations are constant operands.
Signature set_flag;   ///< from, to, id
Signature wait_flag;  ///< the same
Signature barrier;    ///< pipe
Signature flush_cache;
Signature signal;    ///< pipe, scope, id
Signature await;     ///< the same
Signature sync_all;  ///< a `Meeting`

// Queues, in the same file. `immediate` picks from `queues`.
Signature open_queue;  ///< the ring, the vector cores' buffer, the cube core's
Signature close_queue;
Signature require_subblock;  ///< subblock
Signature push;              ///< split, tile or view
Signature pop_tile;          ///< split, valid rows, valid columns
Signature free_tile;         ///< split
Signature claim_slot;        ///< split, the ring, rows, columns; `inherited` takes the ring's
Signature pop_slot;          ///< the same
Signature free_slot;         ///< split

/// Stands for an extent that an alias takes from its source.
inline constexpr int64_t inherited = INT64_MIN;

/// How the layout of a view that states none is inferred.
enum Guess : int8_t { NdOrDn = -1, AnyLayout = -2 };

/// No offset or extent that a step hands to the model is larger, in bytes.
inline constexpr int64_t max_reach = int64_t{1} << 59;

int64_t bytes_of(const model::tiles::Tile& tile);
/// From one tile of a row to the next.
int64_t pitch_of(const model::tiles::Tile& tile);
/// From two operands. Reports one that does not lie inside the tile.
void give_valid_shape(Machine& machine, const Step& step, model::tiles::Tile& tile, size_t first);
/// Moves the view by a number of elements, or gives it a flaw if no address is that far.
void advance(View& view, __int128_t elements);
/// Ends the run if it has a flaw.
void require_usable(Machine& machine, const Step& step, const View& view);

}  // namespace tw::interpreter::steps
