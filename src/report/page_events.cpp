#include "report/page_events.h"

#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace tw::report {
namespace {

using model::Profile;

/// Rows of whole numbers, each kept once.
template <size_t Columns>
class Table {
 public:
  explicit Table(const std::array<std::string_view, Columns>& columns) : columns_(columns) {}

  template <class... Cells>
    requires(sizeof...(Cells) == Columns)
  int64_t index_of(Cells... cells) {
    const Row row = {static_cast<int64_t>(cells)...};
    const auto [entry, is_new] = indices_.try_emplace(row, std::ssize(indices_));
    if (is_new) cells_.insert(cells_.end(), row.begin(), row.end());
    return entry->second;
  }

  Json json() const { return {{"columns", columns_}, {"cells", cells_}}; }

 private:
  using Row = std::array<int64_t, Columns>;

  std::array<std::string_view, Columns> columns_;
  std::map<Row, int64_t> indices_;
  std::vector<int64_t> cells_;
};

struct EventList {
  std::vector<int64_t> numbers;
  int64_t last_start = 0;

  void add(int64_t what, double start, double end) {
    const int64_t first = std::llround(start);
    const int64_t step = first - std::exchange(last_start, first);
    numbers.insert(numbers.end(), {what, step, std::llround(end) - first});
  }
};

struct TrackWaits {
  EventList stalls;
  /// For each stall, how long before its end the flag or the signal was sent.
  std::vector<int64_t> leads;
};

/// Each bin is its busy share in percent, and then its statement.
std::vector<int64_t> bin_numbers(const Profile::Track& track) {
  std::vector<int64_t> numbers;
  for (const Profile::Bin& bin : track.bins) {
    // Rounded up, so that rare work still shows.
    const auto percent = static_cast<int64_t>(std::ceil(100 * bin.busy));
    numbers.insert(numbers.end(), {percent, percent > 0 ? bin.statement : 0});
  }
  return numbers;
}

void add_tracks(const Profile& profile, Json& events) {
  Table<5> kinds({"kind", "statement", "fromCore", "fromPipe", "fromStatement"});
  std::map<Profile::Lane, TrackWaits> waits;
  for (const Profile::Wait& wait : profile.waits) {
    TrackWaits& track = waits[wait.lane];
    track.stalls.add(kinds.index_of(wait.kind, wait.statement, wait.from.core, wait.from.pipe,
                                    wait.from_statement),
                     wait.start, wait.end);
    track.leads.push_back(std::llround(wait.end) - std::llround(wait.sent_at));
  }
  events["waitKinds"] = kinds.json();
  events["tracks"] = array_of(profile.tracks, [&](const Profile::Track& track) -> Json {
    EventList slices;
    for (const Profile::Slice& slice : track.slices) {
      slices.add(slice.statement, slice.start, slice.end);
    }
    return {{"core", track.lane.core},
            {"pipe", track.lane.pipe},
            {"busy", std::llround(track.busy_cycles)},
            {"slices", slices.numbers},
            {"waits", waits[track.lane].stalls.numbers},
            {"leads", waits[track.lane].leads},
            {"bins", bin_numbers(track)}};
  });
}

void add_critical_path(const Profile& profile, Json& events) {
  Table<2> lanes({"core", "pipe"});
  EventList path;
  for (const Profile::Stretch& stretch : profile.critical_path) {
    path.add(lanes.index_of(stretch.lane.core, stretch.lane.pipe), stretch.start, stretch.end);
  }
  events["pathLanes"] = lanes.json();
  events["path"] = path.numbers;
}

void add_buffers(const Profile& profile, Json& events) {
  struct Buffer {
    EventList stays;
    EventList touches;
  };
  std::map<std::pair<int, model::Space>, Buffer> buffers;
  Table<4> tiles({"name", "statement", "begin", "end"});
  for (const Profile::Stay& stay : profile.stays) {
    buffers[{stay.core, stay.space}].stays.add(
        tiles.index_of(stay.name, stay.statement, stay.bytes.begin, stay.bytes.end), stay.start,
        stay.end);
  }
  Table<6> accesses({"name", "statement", "begin", "end", "pipe", "writes"});
  for (const Profile::Touch& touch : profile.touches) {
    buffers[{touch.owner, touch.space}].touches.add(
        accesses.index_of(touch.name, touch.statement, touch.bytes.begin, touch.bytes.end,
                          touch.lane.pipe, touch.writes),
        touch.start, touch.end);
  }
  events["tiles"] = tiles.json();
  events["accesses"] = accesses.json();
  events["buffers"] = array_of(buffers, [](const auto& entry) -> Json {
    const auto& [place, buffer] = entry;
    return {{"core", place.first},
            {"space", place.second},
            {"stays", buffer.stays.numbers},
            {"touches", buffer.touches.numbers}};
  });
}

}  // namespace

Json events_json(const Profile& profile) {
  Json events = Json::object();
  add_tracks(profile, events);
  add_critical_path(profile, events);
  add_buffers(profile, events);
  return events;
}

}  // namespace tw::report
