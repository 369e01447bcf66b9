// What kernel_operator.h calls in libtilewright.so: Ascend C without its element types.
#pragma once

#include "tw/asc/parameters.h"
#include "tw/call.h"

namespace tw::compat::asc {

using AscendC::HardEvent;
using AscendC::TPosition;

enum class Name : uint8_t {
#define TW_CALL(name, ...) name,
#include "tw/asc/calls.def"
};

/// A call in the user's file.
struct At {
  Name name;
  Where where;
};

/// A tensor or a scalar, as an operand.
struct Operand {
  enum class Kind : uint8_t { Unset, Local, Global, Scalar };

  Kind kind = Kind::Unset;
  TPosition position = TPosition::MAX;
  /// i8 for `int4b_t`, and `Mask` for a type that only copies know.
  ElementType type = ElementType::Mask;
  int32_t bits = 8;
  /// Bytes into its buffer, a pointer, or the scalar's bits.
  int64_t address = 0;
  /// Where the storage of a local tensor ends.
  int64_t end = 0;
  /// In blocks. Without a stride of its own, a repeat follows the last.
  int32_t block_stride = 1;
  int32_t repeat_stride = -1;

  Operand strided(int32_t block, int32_t repeat) const {
    return {kind, position, type, bits, address, end, block, repeat};
  }
};

/// Which lanes a vector call works on.
struct Lanes {
  enum class Form : uint8_t {
    Count,     ///< The first `low` of the tensor.
    Prefix,    ///< The first `low` of each repeat; in counter mode, of the tensor.
    Bitmap,    ///< Those of each repeat whose bit is set.
    Register,  ///< As `SetVectorMask` has left it.
  };

  Form form = Form::Count;
  uint64_t low = 0;
  uint64_t high = 0;
  int64_t repeats = 1;
};

inline Lanes first(int64_t count) {
  return {Lanes::Form::Count, static_cast<uint64_t>(count < 0 ? 0 : count)};
}

/// A matrix in UB. `pitch` counts elements.
struct Rows {
  int64_t count = 0;
  int64_t length = 0;
  int64_t pitch = 0;
};

/// A stretch of one memory that buffers are taken from.
struct Pool {
  /// 0 for the `TPipe`'s, which has a stretch in each memory, and below that if it has none yet.
  int32_t id = -1;
  TPosition position = TPosition::MAX;
  int64_t begin = 0;
  int64_t next = 0;
  int64_t end = 0;
};

/// A buffer of a pool.
struct Handle {
  int32_t pool = -1;
  int32_t index = 0;

  bool operator==(const Handle&) const = default;
};

struct Buffer {
  Handle handle;
  TPosition position = TPosition::MAX;
  int64_t address = 0;
  int64_t bytes = 0;
};

/// A `TQue`, `TQueBind` or `TBuf`.
struct Queue {
  static constexpr int max_buffers = 64;

  /// Its tensors travel from one to the other. A `TQue` has only one, twice.
  TPosition from;
  TPosition to;
  bool is_bound;
  int32_t depth;
  Handle first = {};
  int32_t count = 0;
  int32_t cursor = 0;
  int32_t in_use = 0;
  /// Which buffers are enqueued, the oldest first.
  int32_t length = 0;
  Handle enqueued[max_buffers] = {};
};

/// The registers that a `DataCopy` from L0C reads, and that `Fixpipe` sets for itself.
struct Drain {
  AscendC::FixpipeParamsV220 params;
  AscendC::CO2Layout layout;
  /// Bytes and elements from one matrix to the next.
  int64_t src_matrix_pitch;
  int64_t dst_matrix_stride;
  Operand table;
  bool to_second_vector_core = false;
};

enum class Group : uint8_t { Pair, Block, Repeat };

#pragma GCC visibility push(default)

// Elements, by the scalar unit.
uint64_t get_value(At at, const Operand& element);
void set_value(At at, const Operand& element, uint64_t bits);
/// For the kernel to read or write natively.
void* expose(At at, const Operand& element);
void* pointer_to(const Operand& local);
void flush_cache(At at);
void dump(At at, const Operand& tensor, uint32_t tag, int64_t count, int64_t row_length);
uint64_t convert_scalar(const Operand& value, ElementType to, AscendC::RoundMode mode);
/// Gives where the next tensor of a `LocalMemAllocator` starts.
int64_t allocate(At at, TPosition position, int64_t address, int64_t bytes);

// Pools and queues. A null pool is the `TPipe`.
void open_pipe(At at);
void close_pipe(At at);
void reset_pool(At at, Pool* pool);
void init_pool(At at, Pool* parent, Pool& pool, int64_t bytes, const Pool* shared);
void init_buffers(At at, Pool* pool, Queue& queue, int count, int64_t bytes);
void add_buffer(At at, Pool* pool, Queue& queue, int64_t address, int64_t bytes);
Buffer spare_room(At at, TPosition position);
Buffer get_buffer(At at, const Queue& queue, int64_t offset, int64_t bytes);
Buffer alloc_tensor(At at, Queue& queue);
/// `from` and `to` are the queue's own, unless the call names others.
void enqueue(At at, Queue& queue, Handle buffer, TPosition from, TPosition to);
/// A queue of depth 0 is told which buffer.
Buffer dequeue(At at, Queue& queue, Handle buffer);
void free_tensor(At at, Queue& queue, Handle buffer);
void set_tag(At at, Handle buffer, int32_t tag);
int32_t tag_of(At at, Handle buffer);
void free_all_events(At at, Queue& queue);
int fetch_event_id(At at, HardEvent event, bool reserves);
void release_event_id(At at, HardEvent event, int id);

// Synchronisation. A pipe is a `pipe_t`.
void set_flag(At at, HardEvent event, int id);
void wait_flag(At at, HardEvent event, int id);
void pipe_barrier(At at, int pipe);
void cross_core_set(At at, int mode, int pipe, int id);
void cross_core_wait(At at, int mode, int pipe, int id);
void sync_all(At at, bool vectors_only);
/// `cores` is how many take part, and `index` this one's place among them.
void sync_through_memory(At at, int64_t cores, int64_t index);
void post_to_block(At at, int64_t block, int64_t event);
void wait_for_block(At at, int64_t block, int64_t event);
void wait_for_turn(At at, int64_t cores, int64_t index);
void pass_turn(At at, int64_t index);
void arrive(At at, const void* barrier, int64_t index);
void wait_for_arrivals(At at, const void* barrier, int64_t count);
void set_atomic(At at, ElementType type);

// Copies.
void copy_count(At at, const Operand& dst, const Operand& src, int64_t count);
void copy_bursts(At at, const Operand& dst, const Operand& src,
                 const AscendC::DataCopyParams& params);
void copy_enhanced(At at, const Operand& dst, const Operand& src,
                   const AscendC::DataCopyParams& params,
                   const AscendC::DataCopyEnhancedParams& enhanced);
void copy_padded(At at, const Operand& dst, const Operand& src,
                 const AscendC::DataCopyExtParams& params,
                 const AscendC::DataCopyPadParams& padding);
void set_pad_value(At at, uint64_t bits);
void copy_to_fractals(At at, const Operand& dst, const Operand& src,
                      const AscendC::Dn2NzParams& params);
void copy_to_fractals(At at, const Operand& dst, const Operand& src,
                      const AscendC::Nd2NzParams& params);
void copy_from_fractals(At at, const Operand& dst, const Operand& src,
                        const AscendC::Nz2NdParamsFull& params);
void copy_slices(At at, const Operand& dst, const Operand& src,
                 const AscendC::SliceInfo* dst_slices, const AscendC::SliceInfo* src_slices,
                 int64_t rank);
void fill_global(At at, const Operand& dst, int64_t count, uint64_t bits);

// The vector unit. The name says which function `map` computes.
void set_mask_prefix(int64_t lanes);
void map(At at, const Operand& dst, const Operand& a, const Operand& b, Lanes lanes);
void convert(At at, const Operand& dst, const Operand& src, AscendC::RoundMode mode, Lanes lanes);
void set_deq_scale(At at, float scale);
/// Without `dst`, the result goes to the comparison register.
void compare(At at, const Operand* dst, const Operand& a, const Operand& b, AscendC::CMPMODE mode,
             Lanes lanes);
/// What is unset comes from the comparison register.
void select(At at, const Operand& dst, const Operand& bits, const Operand& a, const Operand& b,
            AscendC::SELMODE mode, Lanes lanes);
void move_comparison(At at, const Operand& tensor, bool into_register);
void reduce_groups(At at, Group group, AscendC::ReduceType type, AscendC::ReduceOrder order,
                   const Operand& dst, const Operand& src, Lanes lanes);
void reduce_all(At at, AscendC::ReduceType type, const Operand& dst, const Operand& src,
                const Operand& work, Lanes lanes, bool gives_index);
uint64_t last_sum(At at, ElementType type);
void broadcast(At at, const Operand& dst, const Operand& src, int64_t repeats);
/// Gathers `data` from `table`, or scatters it there.
void move_by_offsets(At at, const Operand& data, const Operand& table, const Operand& offsets,
                     int64_t base, Lanes lanes);
void gather_blocks(At at, const Operand& dst, const Operand& src, const Operand& offsets,
                   int64_t repeats);
/// `pattern` is a tensor of bits, or the number of a built-in one. Gives how many lanes it keeps.
uint64_t compact(At at, const Operand& dst, const Operand& src, const Operand& pattern,
                 int64_t lanes, const AscendC::GatherMaskParams& params);
void transpose(At at, const Operand& dst, const Operand& src,
               const AscendC::TransposeParamsExt& params);
/// Each list has 16 pointers or offsets into UB.
void transpose_blocks(At at, ElementType type, const uint64_t* dst, const uint64_t* src,
                      const AscendC::TransDataTo5HDParams& params);
/// With `work`, it goes on to merge the groups.
void sort(At at, const Operand& dst, const Operand& values, const Operand& indices,
          const Operand* work, int64_t repeats);
void merge(At at, const Operand& dst, const Operand* lists, const AscendC::MrgSort4Info& params);
void extract(At at, const Operand& values, const Operand& indices, const Operand& records,
             int64_t repeats);
/// A function of the high-level library, which the name says.
void evaluate(At at, const Operand& dst, const Operand& a, const Operand& b, Lanes lanes);
/// Each shape has two extents.
void broadcast_to(At at, const Operand& dst, const Operand& src, const uint32_t* dst_shape,
                  const uint32_t* src_shape);
/// Gives a value for each row, or for each column. The name says whether sums become means.
void reduce_matrix(At at, AscendC::ReduceType type, const Operand& dst, const Operand& src,
                   Rows rows, bool is_by_column);
/// `sums` and `maxima` may be unset. Each takes a block for each row.
void softmax(At at, const Operand& dst, const Operand& sums, const Operand& maxima,
             const Operand& src, Rows rows);
/// Only asks whether the chip has the call.
void require(At at, ElementType type);

// The cube.
void load_fractals(At at, const Operand& dst, const Operand& src,
                   const AscendC::LoadData2DParams& params);
void load_fractals(At at, const Operand& dst, const Operand& src,
                   const AscendC::LoadData2DParamsV2& params);
void load_fractals(At at, const Operand& dst, const Operand& src,
                   const AscendC::LoadData2dTransposeParams& params);
/// The image's size and its padding's value are those that were last set.
void load_windows(At at, const Operand& dst, const Operand& src,
                  const AscendC::WindowParams& params);
void set_image(At at, bool is_right, int height, int width, const uint8_t* pads);
void set_image_padding(At at, uint64_t bits);
void fill_blocks(At at, const Operand& dst, const AscendC::InitConstValueParams<uint64_t>& params);
/// The name says whether it switches the rounding, or how ties go.
void set_hf32(At at, bool is_on);
void multiply(At at, const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
              const AscendC::MmadParams& params);
Drain& drain_registers(At at);
void drain(At at, const Operand& dst, const Operand& src, const Drain& how);

#pragma GCC visibility pop

}  // namespace tw::compat::asc
