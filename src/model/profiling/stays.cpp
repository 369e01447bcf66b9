// A value goes by its bytes, since a view of a tile may have another name than the tile. A read
// prolongs the values that it meets. A write starts a new one, unless it only goes on with one of
// its own name: in place, or by another statement before anything has read that.

#include "model/profiling/stays.h"

#include <set>

#include "model/checks/range_map.h"

namespace tw::model {
namespace {

using Touch = Profile::Touch;

class Stays {
 public:
  /// The touches of one slice.
  void add(std::span<const Touch> touches) {
    ++slice_;
    for (const Touch& touch : touches) {
      if (!touch.writes) read(touch);
    }
    for (const Touch& touch : touches) {
      if (touch.writes) write(touch);
    }
  }

  std::vector<Profile::Stay> take() && { return std::move(stays_); }

 private:
  RangeMap<size_t>& owners(const Touch& touch) { return owners_[{touch.owner, touch.space}]; }

  void read(const Touch& touch) {
    bool has_met_any = false;
    owners(touch).for_each(touch.bytes, [&](Range /*bytes*/, size_t stay) {
      has_met_any = true;
      stays_[stay].end = std::max(stays_[stay].end, touch.end);
      last_read_[stay] = slice_;
      if (from_neighbours_.erase(stay) > 0) stays_[stay].name = touch.name;
    });
    // Nothing has written it.
    if (!has_met_any) last_read_[start(touch)] = slice_;
  }

  void write(const Touch& touch) {
    std::optional<size_t> continued;
    owners(touch).for_each(touch.bytes, [&](Range /*bytes*/, size_t stay) {
      const bool is_repeated =
          stays_[stay].statement == touch.statement && stays_[stay].bytes == touch.bytes;
      const bool is_open = last_read_[stay] == slice_ || (last_read_[stay] == 0 && !is_repeated);
      if (is_open && stays_[stay].name == touch.name) continued = stay;
    });
    if (!continued) {
      start(touch);
      return;
    }
    Profile::Stay& stay = stays_[*continued];
    stay.bytes = stay.bytes.covering(touch.bytes);
    stay.end = std::max(stay.end, touch.end);
    last_read_[*continued] = 0;
    owners(touch).assign(touch.bytes, *continued);
  }

  size_t start(const Touch& touch) {
    owners(touch).assign(touch.bytes, stays_.size());
    if (touch.owner != touch.lane.core) from_neighbours_.insert(stays_.size());
    stays_.push_back({touch.owner, touch.space, touch.name, touch.statement, touch.bytes,
                      touch.start, touch.end});
    last_read_.push_back(0);
    return stays_.size() - 1;
  }

  std::vector<Profile::Stay> stays_;
  /// For each stay, the slice that read it since its last write. They count from 1.
  std::vector<size_t> last_read_;
  /// Those that another core has written, which take the name of their first reader's tile.
  std::set<size_t> from_neighbours_;
  size_t slice_ = 0;
  std::map<std::pair<int16_t, Space>, RangeMap<size_t>> owners_;
};

}  // namespace

std::vector<Profile::Stay> stays_of(std::span<const Touch> touches) {
  Stays stays;
  while (!touches.empty()) {
    const auto next = std::ranges::find_if(touches, [&](const Touch& touch) {
      return touch.start != touches[0].start || touch.lane != touches[0].lane;
    });
    stays.add({touches.begin(), next});
    touches = {next, touches.end()};
  }
  return std::move(stays).take();
}

}  // namespace tw::model
