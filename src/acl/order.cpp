#include "acl/order.h"

#include <cstring>
#include <utility>

#include "support/text.h"

namespace tw::acl {
namespace {

using model::Use;

constexpr std::array uses{Use::Read, Use::Write, Use::Atomic};

model::Range range_of(std::span<const std::byte> bytes) {
  const auto begin = reinterpret_cast<intptr_t>(bytes.data());
  return {begin, begin + std::ssize(bytes)};
}

int64_t tasks_over(const Progress& progress, int stream) {
  const auto found = progress.find(stream);
  return found == progress.end() ? 0 : found->second;
}

size_t digest_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

void Order::join(Progress& progress, const Progress& other) {
  for (const auto& [stream, tasks] : other) progress[stream] = std::max(progress[stream], tasks);
}

Task Order::queue(int stream, Progress& progress, std::string name) const {
  join(progress, known_);
  Task task{stream, progress[stream] + 1, std::move(name), progress};
  progress[stream] = task.number;
  return task;
}

void Order::learn(const Progress& progress) {
  join(known_, progress);
  std::erase_if(trails_, [&](const auto& each) {
    return each.second.latest.task <= tasks_over(known_, each.first);
  });
  settle(
      [&](const Loan& loan) { return loan.task.number <= tasks_over(known_, loan.task.stream); });
}

void Order::touch(const Task& task, const Bytes& bytes, Use use) {
  const model::Range range = range_of(bytes.span);
  settle([&](const Loan& loan) {
    return range_of(loan.span).overlaps(range) && (use != Use::Read || !loan.delivery.empty());
  });
  for (const auto& [stream, trail] : trails_) {
    if (stream == task.stream) continue;
    for (const Use earlier : uses) {
      if (earlier == use && use != Use::Write) continue;
      trail.marks[static_cast<size_t>(earlier)].for_each(range, [&](auto, const Mark& mark) {
        if (mark.task <= tasks_over(task.known, stream)) return;
        report_once(cat(task.name, " may touch ", bytes.allocation, " before ", *mark.name,
                        " on stream ", stream, " has ", earlier == Use::Read ? "read" : "written",
                        " it\nfix: ",
                        task.stream == 0 ? "call aclrtSynchronizeStream first"
                                         : "record an event on that stream, and wait for it"));
      });
    }
  }
  if (task.stream == 0) return;
  Trail& trail = trails_[task.stream];
  if (trail.latest.task != task.number) {
    trail.latest = {task.number, std::make_shared<std::string>(task.name)};
  }
  trail.marks[static_cast<size_t>(use)].assign(range, trail.latest);
}

void Order::release(const Task& task, const Bytes& bytes) {
  touch(task, bytes, Use::Write);
  for (auto& [stream, trail] : trails_) {
    for (model::RangeMap<Mark>& marks : trail.marks) marks.erase(range_of(bytes.span));
  }
}

void Order::deliver_later(const Task& task, const Bytes& to, const std::byte* from) {
  loans_.push_back({task, to.span, std::string(to.allocation), {from, from + to.span.size()}});
}

void Order::expect_unchanged(const Task& task, const Bytes& from) {
  loans_.push_back({task, from.span, std::string(from.allocation), {}, digest_of(from.span)});
}

/// Loans that share bytes are all for reading, so their order does not matter.
void Order::settle(const std::function<bool(const Loan&)>& is_due) {
  std::erase_if(loans_, [&](const Loan& loan) {
    if (!is_due(loan)) return false;
    if (!loan.delivery.empty()) {
      std::memcpy(loan.span.data(), loan.delivery.data(), loan.span.size());
    } else if (digest_of(loan.span) != loan.digest) {
      report_once(cat("the host has changed ", loan.allocation, " while ", loan.task.name,
                      " on stream ", loan.task.stream,
                      " may be reading it\nfix: call aclrtSynchronizeStream first"));
    }
    return true;
  });
}

void Order::report_once(const std::string& message) {
  if (std::exchange(last_report_, message) != message) report_(cat("error: race: ", message, "\n"));
}

}  // namespace tw::acl
