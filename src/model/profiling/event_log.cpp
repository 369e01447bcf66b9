#include "model/profiling/event_log.h"

#include <cmath>

namespace tw::model {
namespace {

/// About one for each pixel of a timeline.
constexpr double max_bins = 1024;

}  // namespace

void EventLog::Bin::add(const Bin& other) {
  busy += other.busy;
  if (other.longest <= longest) return;
  longest = other.longest;
  statement = other.statement;
}

void EventLog::add(Profile::Lane lane, const Profile::Slice& slice,
                   std::span<const Profile::Touch> touches) {
  ++slice_count_;
  Track& track = tracks_[lane];
  track.busy_cycles += slice.end - slice.start;
  add_to_bins(track, slice);
  if (slice.start >= cut_) return;
  track.slices.push_back(slice);
  touches_.insert(touches_.end(), touches.begin(), touches.end());
  note_kept();
}

void EventLog::add(const Profile::Wait& wait) {
  ++wait_count_;
  tracks_.try_emplace(wait.lane);
  tracks_.try_emplace(wait.from);
  if (wait.start >= cut_) return;
  waits_.push_back(wait);
  note_kept();
}

void EventLog::add_to_bins(Track& track, const Profile::Slice& slice) {
  for (; slice.end > max_bins * bin_cycles_; bin_cycles_ *= 2) {
    for (auto& [lane, each] : tracks_) {
      std::vector<Bin> wider((each.bins.size() + 1) / 2);
      for (size_t i = 0; i < each.bins.size(); ++i) wider[i / 2].add(each.bins[i]);
      each.bins = std::move(wider);
    }
  }
  const auto end = static_cast<size_t>(std::ceil(slice.end / bin_cycles_));
  if (end > track.bins.size()) track.bins.resize(end);
  for (auto i = static_cast<size_t>(slice.start / bin_cycles_); i < end; ++i) {
    const double start = static_cast<double>(i) * bin_cycles_;
    const double piece = std::min(slice.end, start + bin_cycles_) - std::max(slice.start, start);
    track.bins[i].add({piece, piece, slice.statement});
  }
}

/// Events do not come in the order of time, so the cut is known only at the end. Until then it
/// moves down whenever there is a quarter too much.
void EventLog::note_kept() {
  if (++kept_ > max_events_ + (max_events_ / 4)) trim();
}

void EventLog::trim() {
  if (kept_ <= max_events_) return;
  std::vector<double> starts;
  starts.reserve(kept_);
  for (const Profile::Wait& wait : waits_) starts.push_back(wait.start);
  for (const auto& [lane, track] : tracks_) {
    for (const Profile::Slice& slice : track.slices) starts.push_back(slice.start);
  }
  const auto first_too_many = starts.begin() + static_cast<ptrdiff_t>(max_events_);
  std::ranges::nth_element(starts, first_too_many);
  cut_at(*first_too_many);
}

void EventLog::cut_at(double time) {
  cut_ = std::min(cut_, time);
  const auto is_late = [&](const auto& event) { return event.start >= cut_; };
  kept_ -= std::erase_if(waits_, is_late);
  for (auto& [lane, track] : tracks_) kept_ -= std::erase_if(track.slices, is_late);
  std::erase_if(touches_, is_late);
}

void EventLog::move_to(Profile& profile) && {
  trim();
  if (std::isfinite(cut_)) {
    profile.cut_at = cut_;
    profile.bin_cycles = bin_cycles_;
  }
  profile.slice_count = slice_count_;
  profile.wait_count = wait_count_;
  for (auto& [lane, track] : tracks_) {
    Profile::Track& made =
        profile.tracks.emplace_back(lane, track.busy_cycles, std::move(track.slices));
    if (!profile.cut_at) continue;
    for (const Bin& bin : track.bins) {
      made.bins.push_back({static_cast<float>(bin.busy / bin_cycles_), bin.statement});
    }
  }
  std::ranges::sort(waits_, {}, [](const Profile::Wait& wait) {
    return std::tie(wait.start, wait.lane, wait.end, wait.statement);
  });
  std::ranges::sort(touches_, {}, [](const Profile::Touch& touch) {
    return std::tie(touch.start, touch.lane, touch.writes, touch.owner, touch.space,
                    touch.bytes.begin, touch.name);
  });
  profile.waits = std::move(waits_);
  profile.touches = std::move(touches_);
}

}  // namespace tw::model
