// Puts the faults of flags and signals into words: set twice, left set, and never set.

#include "model/machine/pipes.h"
#include "support/text.h"

namespace tw::model {
namespace {

using Kind = Finding::Kind;
using enum Step::Kind;

constexpr auto match_signals = chip::Fix::Kind::MatchSignals;

struct FlagName {
  Pipe from;
  Pipe to;
  int id;

  explicit FlagName(int index)
      : from(static_cast<Pipe>(index / chip::flags_per_pair / pipe_count)),
        to(static_cast<Pipe>(index / chip::flags_per_pair % pipe_count)),
        id(index % chip::flags_per_pair) {}

  std::string text() const {
    return cat("flag (", to_string(from), ", ", to_string(to), ", EVENT_ID", id, ")");
  }
};

}  // namespace

std::string counter_text(int counter) {
  if (counter >= counter_count) return "another core";
  return counter < one_to_one_counters ? cat("cross-core flag ", counter)
                                       : cat("intra-block flag ", counter - one_to_one_counters);
}

void Pipes::report_double_set(const Command& command, Flag& flag) {
  const Actor& actor = command.actor;
  // After one set too many, every later set of that flag would look like another.
  if (flag.culprit == nullptr) flag.culprit = actor.site;
  if (flag.culprit != actor.site || !context_.options().checks) return;

  const FlagName name(flag_index(command));
  const bool is_up = flag.rises > 0;
  FindingLog::Entry* entry = context_.report({Kind::Flag, actor.site}, actor, [&] {
    if (is_up) {
      return Complaint{cat(name.text(), " is set twice with no wait between"),
                       "remove one of the two sets, or wait for the first before the second"};
    }
    return Complaint{cat(name.text(), " may be set twice before its wait, as nothing keeps ",
                         to_string(name.from), " from running ahead of ", to_string(name.to)),
                     chip::Fix::separate_flags(name.from, name.to,
                                               line_text(*flag.last_wait.site, *actor.site))};
  });
  if (entry == nullptr) return;
  Actor other = is_up ? flag.oldest.setter : flag.last_wait;
  if (!is_up) other.pipe = wait_lane(other.pipe);
  entry->add_note(other, cat(is_up ? "it is first set here" : "this wait may not have run yet",
                             ", in ", when_text(context_.topology, other)));
}

void Pipes::report_overtaking(const Command& signal, const Actor& earlier) {
  if (!context_.options().checks) return;
  const Actor& actor = signal.actor;
  FindingLog::Entry* entry =
      context_.report({Kind::Flag, actor.site, earlier.site, /*is_warning=*/true}, actor, [&] {
        return Complaint{cat("this signal from ", to_string(actor.pipe), " may overtake one from ",
                             to_string(earlier.pipe), " with the same id, and end the wrong wait"),
                         "give each pipe an id of its own"};
      });
  if (entry != nullptr) entry->add_note(earlier, "that is sent here");
}

void Pipes::report_left_set(int index, const Flag& flag) {
  if (!context_.options().checks) return;
  const Actor& setter = flag.oldest.setter;
  context_.report({Kind::Flag, setter.site}, setter, [&] {
    return Complaint{cat(FlagName(index).text(), " is still set when the kernel ends, which can ",
                         "break the next kernel; it was set here"),
                     "wait for it before the end, or remove this set"};
  });
}

void Pipes::report_overflow(int index, const Tidings& tidings) {
  Counter& counter = counters_[index];
  counter.has_overflowed = true;
  Complaint complaint{
      cat(counter_text(index), " of ", core_text(context_.topology, context_.index, context_.block),
          " may be signalled more than ", chip::max_pending_signals,
          " times before a wait, which overflows its counter"),
      {match_signals,
       "have the sender wait for a signal back, so that it cannot run so far ahead"}};
  if (counter.unread.size() > max_held_signals) {
    context_.report_fatal(Kind::Flag, tidings.sender, complaint);
  } else if (context_.options().checks) {
    context_.report({Kind::Flag, tidings.sender.site}, tidings.sender, [&] { return complaint; });
  }
}

void Pipes::report_unread_signals() {
  for (const auto& [index, counter] : counters_) {
    if (counter.unread.empty() || counter.has_overflowed || index >= counter_count) continue;
    const Actor& sender = counter.unread.front().sender;
    context_.report({Kind::Flag, sender.site}, sender, [&] {
      return Complaint{cat(counter_text(index), " of ",
                           core_text(context_.topology, context_.index, context_.block),
                           " is still set when the kernel ends; it was signalled here"),
                       {match_signals, "give each signal one wait on every core that it reaches"}};
    });
  }
}

std::string Pipes::describe_wait(const Command& wait) const {
  const std::string_view pipe = to_string(wait.actor.pipe);
  if (wait.kind == Await) {
    return cat(pipe, " waits for ", counter_text(wait.id), ", whose signal never comes");
  }
  const FlagName name(flag_index(wait));
  const std::deque<Queued>& setters = queues_[static_cast<size_t>(name.from)];
  const auto set = std::ranges::find_if(setters, [&](const Queued& queued) {
    return queued.command.kind == SetFlag && flag_index(queued.command) == flag_index(wait);
  });
  const std::string text = cat(pipe, " waits for ", name.text());
  if (set != setters.end()) {
    return cat(text, ", whose set at ", line_text(*set->command.actor.site, *wait.actor.site),
               " is stuck behind a wait on ", to_string(name.from));
  }
  const bool is_at_end = stalled_at_->kind == EndBlock;
  return cat(text, ", which nothing sets", is_at_end ? "" : " in time");
}

void Pipes::report_deadlock() {
  // The wait that was issued first is the likeliest cause, and the others follow from it.
  std::vector<const Queued*> heads;
  for (const std::deque<Queued>& waiting : queues_) {
    if (!waiting.empty()) heads.push_back(&waiting.front());
  }
  std::ranges::sort(heads, {}, &Queued::serial);
  std::vector<const Command*> waits;
  waits.reserve(heads.size() + 1);
  for (const Queued* head : heads) waits.push_back(&head->command);
  if (stalled_at_->kind == WaitFlag || stalled_at_->kind == Await) waits.push_back(stalled_at_);

  const Command& first = *waits.front();
  const chip::Fix fix =
      first.kind == Await
          ? chip::Fix(match_signals,
                      "give each wait a signal from every core that takes part, on every path")
          : chip::Fix::match_flags();
  FindingLog::Entry& entry =
      context_.report_fatal(Kind::Deadlock, first.actor, {describe_wait(first), fix});
  for (const Command* wait : std::span(waits).subspan(1)) {
    entry.add_note(wait->actor,
                   cat(describe_wait(*wait), ", in ", when_text(context_.topology, wait->actor)));
  }
  if (stalled_at_->kind == Barrier || stalled_at_->kind == Work) {
    entry.finding.notes.push_back(
        {stalled_at_->actor.site->location,
         stalled_at_->kind == Barrier
             ? "nothing is issued after this barrier until every pipe is idle"
             : "nothing is issued after this, as its pipe's queue is full"});
  }
}

}  // namespace tw::model
