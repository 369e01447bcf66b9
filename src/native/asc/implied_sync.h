// A core's flags as Ascend C uses them, and the sync that CANN's compiler adds to a kernel.
//
// The compiler orders vector calls that depend on each other, and the scalar unit's tensor accesses
// against V, MTE2 and MTE3. It finds dependences between tensors. This finds them between the
// blocks that calls touch, so it adds no flag that the compiler would not.
#pragma once

#include <map>

#include "model/core.h"

namespace tw::compat::asc {

using chip::Pipe;

/// Blocks of one buffer, and one range of each tensor in global memory.
class Touched {
 public:
  void add(const model::Region& region);
  bool meets(const model::Region& region) const;
  void clear();

 private:
  static constexpr int64_t max_blocks = 256 * chip::kib / chip::block_bytes;

  template <class Visitor>
  static void for_each_word(const model::Region& region, Visitor visit);

  std::array<uint64_t, max_blocks / 64> words_{};
  bool has_words_ = false;
  std::map<int32_t, model::Range> tensors_;
};

class ImpliedSync {
 public:
  void set_flag(model::Core& core, const model::Site& site, Pipe from, Pipe to, int id);
  void wait_flag(model::Core& core, const model::Site& site, Pipe from, Pipe to, int id);
  void barrier(model::Core& core, const model::Site& site, Pipe pipe);
  /// All pipes have caught up.
  void note_drained();
  /// Has `to` wait for what `from` has been given so far, by a flag that is not in use.
  void order(model::Core& core, const model::Site& site, Pipe from, Pipe to);

  /// Adds what the compiler would before a call on that pipe, which may be PIPE_S.
  void precede(model::Core& core, const model::Site& site, Pipe pipe,
               const model::Footprint& footprint);

 private:
  /// What one pipe has done that another has not waited for.
  struct Pending {
    Touched reads;
    Touched writes;
    /// Whether more has come since the first pipe last set a flag for the second.
    bool has_grown = false;

    void add(const model::Footprint& footprint);
    bool conflicts_with(const model::Footprint& footprint) const;
    void clear();
  };

  /// Null for the pairs that the compiler leaves to the kernel.
  Pending* pending(Pipe from, Pipe to);
  uint8_t& raised(Pipe from, Pipe to) {
    return raised_[static_cast<size_t>(from)][static_cast<size_t>(to)];
  }

  std::array<Pending, 7> pending_;
  /// A bit for each flag whose set has been issued, and not yet its wait.
  std::array<std::array<uint8_t, model::pipe_count>, model::pipe_count> raised_{};
};

}  // namespace tw::compat::asc
