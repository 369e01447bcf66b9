// A close look at one run: all that the page of a report shows beyond its `Result`.
//
// Times are estimated cycles, counted from the end of the launch, when the cores start. Totals
// cover the whole run exactly. Single events are kept only up to `Profile::cut_at`, which bounds
// the memory. Nothing in here points into the kernel, or depends on the host's threads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/isa/region.h"
#include "model/topology.h"
#include "tilewright/element_type.h"
#include "tilewright/error.h"

namespace tw::model {

struct Profile {
  /// Into `statements`.
  using StatementIndex = uint32_t;
  /// Into `names`.
  using NameIndex = uint32_t;

  /// One pipe of one core, as `topology` numbers them.
  struct Lane {
    int16_t core = 0;
    chip::Pipe pipe = chip::Pipe::S;

    auto operator<=>(const Lane&) const = default;
  };

  /// All instructions of one name at one place in the user's source, summed over all cores. A line
  /// may have several. A compiler's flags stand at the line of the work that they order.
  struct Statement {
    Location location;
    /// "tadds", "wait_flag".
    std::string name;
    /// How often a pipe ran it, and a bit for each pipe that did.
    int64_t count = 0;
    uint32_t pipes = 0;
    /// The length of its slices.
    double busy_cycles = 0;
    /// The length of its waits.
    double stall_cycles = 0;
    /// Its part of the critical path. These add up to `cycles`.
    double critical_cycles = 0;
    /// What its waits on the critical path cost. That is the stall, or if it is less, what the path
    /// does from there to its next stall at a flag: no more could have been done meanwhile.
    double wait_cost = 0;
  };

  /// One operation, from when its pipe took it up until its results landed. Where two overlap, the
  /// time goes to the first, so the slices of a track never do.
  struct Slice {
    double start = 0;
    double end = 0;
    StatementIndex statement = 0;
  };

  /// `bin_cycles` of one track.
  struct Bin {
    /// The share of that time for which the pipe was busy.
    float busy = 0;
    /// That of the longest piece of a slice in it. Meaningless if the pipe was idle.
    StatementIndex statement = 0;
  };

  struct Track {
    Lane lane;
    double busy_cycles = 0;
    /// In order.
    std::vector<Slice> slices;
    /// The whole run, from time 0 to the track's last work. Empty unless there is a `cut_at`.
    std::vector<Bin> bins;
  };

  /// A wait, and the arrow that leads to it.
  struct Wait {
    enum class Kind : uint8_t {
      Flag,
      Signal,  ///< From the last of its senders, which may be on another core.
      /// On one pipe, it comes from that pipe's last work, and lies within that slice. On all
      /// pipes, the scalar unit waits, and it comes from the work that ended last.
      Barrier,
    };

    Kind kind = Kind::Flag;
    Lane lane;
    Lane from;
    StatementIndex statement = 0;
    StatementIndex from_statement = 0;
    /// When the flag was set, the signal sent or the work done. The arrow goes from here to `end`.
    double sent_at = 0;
    /// The pipe stood idle for it from `start` to `end`, which are equal if it did not stall.
    double start = 0;
    double end = 0;
  };

  /// A piece of the critical path, which is the chain of causes that ends with the run.
  struct Stretch {
    enum class Kind : uint8_t {
      Work,
      Issue,  ///< The scalar unit issues instructions, or starts the next block.
      Sync,   ///< A flag or a signal is on its way to this lane's wait.
    };

    Kind kind = Kind::Work;
    Lane lane;
    StatementIndex statement = 0;
    double start = 0;
    double end = 0;
  };

  /// What one slice does to one tile in a buffer, from its first byte to its last.
  struct Touch {
    Lane lane;
    /// Whose buffer that is. On the 950, it may be a neighbour's.
    int16_t owner = 0;
    Space space = Space::Ub;
    bool writes = false;
    NameIndex name = 0;
    StatementIndex statement = 0;
    Range bytes;
    double start = 0;
    double end = 0;
  };

  /// A box on a buffer's map: a tile holds one value, from its first write to its last use.
  struct Stay {
    int16_t core = 0;
    Space space = Space::Ub;
    NameIndex name = 0;
    /// That of its first touch.
    StatementIndex statement = 0;
    Range bytes;
    double start = 0;
    double end = 0;
  };

  /// One side of a finding, the first time that it happened. It is kept even past `cut_at`.
  struct Mark {
    Lane lane;
    StatementIndex statement = 0;
    /// Its slice. One that has none, such as a set or a wait that never ends, is a moment: where
    /// its pipe stood when it came to it.
    double start = 0;
    double end = 0;
    /// The bytes at fault, which for a race are those that both sides touch. Empty if the finding
    /// is about none. In global memory they count from the start of the tensor `name`.
    Range bytes;
    Space space = Space::Ub;
    bool writes = false;
    NameIndex name = 0;
    /// Whose buffer that is. On the 950, it may be a neighbour's.
    int16_t owner = 0;
  };

  /// The arithmetic of one unit on one type. A multiply-add is two operations.
  struct Arithmetic {
    /// M or V.
    chip::Pipe pipe = chip::Pipe::V;
    ElementType type = ElementType::F32;
    int64_t operations = 0;
    /// What all such units of the chip can do together in a cycle.
    double peak_per_cycle = 0;
  };

  /// What one statement moved to or from global memory, in hardware instructions.
  struct Transfers {
    StatementIndex statement = 0;
    Space from = Space::Global;
    Space to = Space::Ub;
    int64_t count = 0;
    int64_t bytes = 0;
    /// How many contiguous runs of global memory those were.
    int64_t runs = 0;
    /// `bytes`, with each run widened to the aligned beats that the core moves.
    int64_t carried_bytes = 0;
  };

  /// Sync that ordered nothing on this input: the launch was run again without just these
  /// statements, and had no finding and no new warning. Another input may need them, and two such
  /// groups may stand in for each other, so that only one of the two can go.
  struct SpareSync {
    /// A barrier, or waits and all the sets or signals that serve them.
    std::vector<StatementIndex> statements;
    /// The estimate less that of the run without them. May be 0 or negative.
    double saved_cycles = 0;
  };

  struct SourceFile {
    /// As locations name it.
    std::string path;
    /// As it is stored, so not always UTF-8. Empty if it cannot be read.
    std::string text;
  };

  /// The C++ that the compiler prints for the kernel.
  struct EmittedCode {
    /// "PTO C++" or "Ascend C".
    std::string language;
    std::string text;
    /// For each of its lines, the user's line that it comes from. Line 0 means none.
    std::vector<Location> origins;
  };

  /// Why there is no timeline, in a sentence for the user. Empty if there is one. With it, only
  /// `sources` and `emitted` may hold anything.
  std::string absence;
  /// What the user should know about how the timeline was made. Mostly empty.
  std::string caveat;

  Topology topology;
  /// When the last core ended, or stood still for good.
  double cycles = 0;
  std::vector<Statement> statements;
  /// Of tiles and tensors. The first is empty, and stands for one that has none.
  std::vector<std::string> names;

  /// Set if the run was too long to keep: slices, waits, stretches, touches and stays that start at
  /// this time or later are left out, and the tracks have bins.
  std::optional<double> cut_at;
  /// How many slices and waits the whole run had.
  int64_t slice_count = 0;
  int64_t wait_count = 0;
  double bin_cycles = 0;

  /// In the order of their lanes. A lane that only waits has one too.
  std::vector<Track> tracks;
  /// These four are in the order of their starts. The stretches follow each other without a gap.
  std::vector<Wait> waits;
  std::vector<Stretch> critical_path;
  std::vector<Touch> touches;
  std::vector<Stay> stays;

  /// One list for each of the result's findings and then each of its warnings. The first mark is at
  /// the finding's own place; a race's second is its other access. A fault that was seen before the
  /// run has none.
  std::vector<std::vector<Mark>> marks;

  /// For the roofline. The bytes are in the result's `Timing`, their rates in `memory_system_of`.
  std::vector<Arithmetic> arithmetic;
  std::vector<Transfers> transfers;

  /// Only a complete run with no findings is searched. The groups that save most come first.
  std::vector<SpareSync> spare_sync;
  /// How many groups of sync were tried, and how many more were not: for want of time, or for the
  /// reason in `caveat`.
  int tried_sync = 0;
  int untried_sync = 0;
  /// The compiler wrote the sync, so the user has no line to remove.
  bool sync_is_generated = false;

  /// The files that statements and findings name, the kernel's own first.
  std::vector<SourceFile> sources;
  /// None for a kernel that is C++ already, or that cannot be printed as C++.
  std::optional<EmittedCode> emitted;
};

/// How many slices and waits together a profile keeps, unless it is told otherwise.
inline constexpr size_t default_profile_events = 200'000;

}  // namespace tw::model
