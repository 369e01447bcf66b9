// Finds the synchronisations that a host program lacks.
//
// Work is done at the call that queues it, so a program gets the values that it meant. Vector
// clocks say which tasks are certain to be over on the chip too, and a task that shares bytes with
// any other is a race. All the host's threads count as one, which can only hide a race.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <span>

#include "model/checks/race.h"
#include "model/checks/range_map.h"

namespace tw::acl {

/// For each stream, by its number, how many of its tasks are known to be over.
using Progress = std::map<int, int64_t>;

struct Task {
  /// 0 for a call that the host makes at once.
  int stream = 0;
  /// In its stream, from 1.
  int64_t number = 0;
  /// "aclrtMemcpy", "the kernel add".
  std::string name;
  /// When it starts.
  Progress known;
};

/// Bytes of one allocation.
struct Bytes {
  std::span<std::byte> span;
  std::string_view allocation;
};

class Order {
 public:
  explicit Order(std::function<void(const std::string&)> report) : report_(std::move(report)) {}

  Task at_once(std::string name) const { return {0, 0, std::move(name), known_}; }
  /// `progress` is what the stream's next task waits for, and takes this one in.
  Task queue(int stream, Progress& progress, std::string name) const;
  /// The host has waited for all this.
  void learn(const Progress& progress);

  /// Checks an access, and remembers it if the task is queued. Comes before the access itself.
  void touch(const Task& task, const Bytes& bytes, model::Use use);
  /// Checks it as a write, and forgets the bytes.
  void release(const Task& task, const Bytes& bytes);

  // The host's own loads and stores cannot be seen. So what a queued copy brings to its memory
  // arrives only once it has waited, and what a queued copy takes must be unchanged by then.
  void deliver_later(const Task& task, const Bytes& to, const std::byte* from);
  void expect_unchanged(const Task& task, const Bytes& from);

  /// Takes in another's.
  static void join(Progress& progress, const Progress& other);

 private:
  struct Mark {
    int64_t task;
    std::shared_ptr<const std::string> name;
  };

  /// The last task of one stream to touch each byte, for each `Use`.
  struct Trail {
    std::array<model::RangeMap<Mark>, 3> marks;
    Mark latest{};
  };

  /// Host memory that a queued copy uses.
  struct Loan {
    Task task;
    std::span<std::byte> span;
    std::string allocation;
    /// Empty if the copy reads it.
    std::vector<std::byte> delivery;
    size_t digest = 0;
  };

  void settle(const std::function<bool(const Loan&)>& is_due);
  void report_once(const std::string& message);

  std::function<void(const std::string&)> report_;
  Progress known_;
  std::map<int, Trail> trails_;
  std::deque<Loan> loans_;
  std::string last_report_;
};

}  // namespace tw::acl
