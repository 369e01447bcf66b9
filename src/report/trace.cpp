// A run's timeline in Chrome's JSON format. It holds nothing of the host's time.

#include <cmath>
#include <unordered_map>
#include <utility>

#include "report/json.h"
#include "report/names.h"
#include "support/text.h"

namespace tw::report {
namespace {

constexpr int trace_version = 1;

/// Writes one event a line. There may be half a million, so it builds no tree of them.
class TraceWriter {
 public:
  explicit TraceWriter(const Run& run) : run_(run) {}

  std::string write() && {
    const model::Trace& trace = run_.result.timing.trace;
    int named_core = -1;
    for (const model::Track& track : trace.tracks) {
      // Perfetto keeps process 0 for the kernel of the operating system, and thread ids are global.
      const int process = track.core + 1;
      const int thread = (process * model::pipe_count) + static_cast<int>(track.pipe);
      const std::string ids = cat(R"("pid":)", process, R"(,"tid":)", thread);
      if (std::exchange(named_core, track.core) != track.core) {
        add_metadata(ids, "process_name", {{"name", core_name(trace.topology, track.core)}});
        add_metadata(ids, "process_sort_index", {{"sort_index", process}});
      }
      add_metadata(ids, "thread_name", {{"name", name_of(track.pipe)}});
      for (const model::Slice& slice : track.slices) add_slice(ids, slice);
    }
    if (trace.cut_at) {
      add(dump({{"ph", "i"},
                {"s", "g"},
                {"name", "the trace is cut here"},
                {"ts", microseconds(*trace.cut_at)}}));
    }
    const Json about = {{"version", trace_version}, {"kernel", run_.kernel},
                        {"chip", run_.chip.name},   {"clock_mhz", run_.chip.clock_mhz},
                        {"estimate", true},         {"cut", trace.cut_at.has_value()}};
    return R"({"displayTimeUnit":"ns","otherData":)" + dump(about) + R"(,"traceEvents":[)" +
           events_ + "\n]}\n";
  }

 private:
  /// In whole nanoseconds, which is all that Perfetto keeps.
  double microseconds(double cycles) const {
    return std::round(cycles * 1000 / run_.chip.clock_mhz) / 1000;
  }

  void add(const std::string& event) { events_.append(events_.empty() ? "\n" : ",\n") += event; }

  void add_metadata(const std::string& ids, std::string_view name, const Json& arguments) {
    add(cat(R"({"ph":"M",)", ids, R"(,"name":")", name, R"(","args":)", dump(arguments), "}"));
  }

  void add_slice(const std::string& ids, const model::Slice& slice) {
    const double start = microseconds(slice.start);
    const double end = microseconds(slice.end);
    double duration = std::round((end - start) * 1000) / 1000;
    // A reader that adds the two must not find the slice reaching into the next.
    if (start + duration > end) duration -= 1e-6;
    add(R"({"ph":"X",)" + ids + R"(,"ts":)" + dump(start) + R"(,"dur":)" + dump(duration) + "," +
        site_fields(slice.site));
  }

  /// The end of an event, from its name on.
  const std::string& site_fields(const model::Site* site) {
    std::string& fields = sites_[site];
    if (fields.empty()) {
      const Json json = {{"name", site->name},
                         {"args", {{"file", site->location.file}, {"line", site->location.line}}}};
      fields = dump(json).substr(1);
    }
    return fields;
  }

  const Run& run_;
  std::string events_;
  std::unordered_map<const model::Site*, std::string> sites_;
};

}  // namespace

std::string trace_text(const Run& run) { return TraceWriter(run).write(); }

}  // namespace tw::report
