// Keeps a profile's slices, waits and touches: the earliest of them singly, and all in bins.
#pragma once

#include <limits>
#include <map>
#include <span>

#include "model/profile.h"

namespace tw::model {

class EventLog {
 public:
  /// Keeps at most that many slices and waits together.
  explicit EventLog(size_t max_events) : max_events_(max_events) {}

  /// What starts at this time or later is not kept. It only moves down.
  double cut() const { return cut_; }
  void cut_at(double time);

  /// Those of one lane come in order.
  void add(Profile::Lane lane, const Profile::Slice& slice,
           std::span<const Profile::Touch> touches);
  void add(const Profile::Wait& wait);

  void move_to(Profile& profile) &&;

 private:
  struct Bin {
    double busy = 0;
    double longest = 0;
    Profile::StatementIndex statement = 0;

    void add(const Bin& other);
  };

  struct Track {
    double busy_cycles = 0;
    std::vector<Profile::Slice> slices;
    std::vector<Bin> bins;
  };

  void add_to_bins(Track& track, const Profile::Slice& slice);
  void note_kept();
  void trim();

  size_t max_events_;
  size_t kept_ = 0;
  double cut_ = std::numeric_limits<double>::infinity();
  int64_t slice_count_ = 0;
  int64_t wait_count_ = 0;
  double bin_cycles_ = 1;
  std::map<Profile::Lane, Track> tracks_;
  std::vector<Profile::Wait> waits_;
  std::vector<Profile::Touch> touches_;
};

}  // namespace tw::model
