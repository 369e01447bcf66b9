// Profiles of kernels so small that each time is worked out by hand. On the 910B1, issue takes 2
// cycles, a flag 1, a signal 400 and a further block 925.

#include <malloc.h>

#include <random>

#include "model/profiling/profiler.h"
#include "model/rig.h"
#include "support/text.h"

namespace tw::model {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Texts = std::vector<std::string>;

/// Reads 32 bytes and writes 32, at the cost that it is given.
void work(const Kernel& k, int line, Pipe pipe, Cost cost, Address to, Address from) {
  k.issue(line, pipe,
          RowReduce{.to = {to, 4, 4}, .from = {from, 4, 4}, .rows = 8, .lanes = 1, .cost = cost});
}

/// On bytes that no other line touches.
void work(const Kernel& k, int line, Pipe pipe, Cost cost, int64_t copy = 0) {
  const int64_t start = (line * 2048) + (copy * 32);
  work(k, line, pipe, cost, ub(start + 32), ub(0));
}

class Profiled {
 public:
  template <class Body>
  Profiled(Rig& rig, Body body, const ProfileOptions& how = {}) : result(rig.run(body)) {
    const Options first = rig.launch.options;
    const auto replay = [&](const Options& options) {
      rig.launch.options = options;
      return rig.run(body);
    };
    profile = profile_of(result, first, replay, how).value();
    rig.launch.options = first;
  }

  unsigned line(Profile::StatementIndex index) const {
    return profile.statements[index].location.line;
  }

  const Profile::Statement& at(unsigned line) const {
    const auto line_of = [](const Profile::Statement& each) { return each.location.line; };
    return profile.statements.at(std::ranges::find(profile.statements, line, line_of) -
                                 profile.statements.begin());
  }

  /// "0 V 5: 103-153" is line 5 on V of core 0.
  template <class Event>
  std::string text(Profile::Lane lane, const Event& event) const {
    return cat(lane.core, " ", to_string(lane.pipe).substr(5), " ", line(event.statement), ": ",
               event.start, "-", event.end);
  }

  Texts slices() const {
    Texts texts;
    for (const Profile::Track& track : profile.tracks) {
      for (const Profile::Slice& slice : track.slices) texts.push_back(text(track.lane, slice));
    }
    return texts;
  }

  Texts waits() const {
    Texts texts;
    for (const Profile::Wait& wait : profile.waits) {
      texts.push_back(cat(text(wait.lane, wait), " from ", wait.from.core, " ",
                          to_string(wait.from.pipe).substr(5), " ", line(wait.from_statement),
                          " at ", wait.sent_at));
    }
    return texts;
  }

  Texts path() const {
    constexpr std::string_view kinds[] = {"work ", "issue ", "sync "};
    Texts texts;
    for (const Profile::Stretch& each : profile.critical_path) {
      texts.push_back(cat(kinds[static_cast<int>(each.kind)], text(each.lane, each)));
    }
    return texts;
  }

  Texts marks(size_t finding) const {
    Texts texts;
    for (const Profile::Mark& mark : profile.marks.at(finding)) {
      std::string& made = texts.emplace_back(text(mark.lane, mark));
      if (mark.bytes.size() == 0) continue;
      made += cat(mark.writes ? " writes " : " reads ", profile.names[mark.name], " ",
                  mark.bytes.begin, "-", mark.bytes.end, " of ", to_string(mark.space));
    }
    return texts;
  }

  /// "3 4 saves 10".
  Texts spare() const {
    Texts texts;
    for (const auto& [statements, saved] : profile.spare_sync) {
      std::string& made = texts.emplace_back();
      for (const auto index : statements) made += cat(line(index), " ");
      made += cat("saves ", std::llround(saved));
    }
    return texts;
  }

  Result result;
  Profile profile;
};

TEST(Profile, FollowsAFlagFromItsSetToItsWait) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    work(k, 2, Pipe::Mte2, {100}, ub(64), ub(0));
    k.set(3, Pipe::Mte2, Pipe::V);
    k.wait(4, Pipe::Mte2, Pipe::V);
    work(k, 5, Pipe::V, {50}, ub(128), ub(64));
    work(k, 6, Pipe::Mte3, {20});
  });
  EXPECT_THAT(run.slices(), ElementsAre("0 V 5: 103-153", "0 MTE2 2: 2-102", "0 MTE3 6: 10-30"));
  EXPECT_THAT(run.waits(), ElementsAre("0 V 4: 6-103 from 0 MTE2 3 at 102"));
  EXPECT_THAT(run.path(), ElementsAre("issue 0 S 2: 0-2", "work 0 MTE2 2: 2-102",
                                      "sync 0 V 4: 102-103", "work 0 V 5: 103-153"));
  EXPECT_EQ(run.profile.cycles, 153);
  EXPECT_EQ(run.at(2).busy_cycles, 100);
  EXPECT_EQ(run.at(2).critical_cycles, 102);
  EXPECT_EQ(run.at(4).stall_cycles, 97);
  // Had it not waited, V would have been done before MTE2.
  EXPECT_EQ(run.at(4).wait_cost, 153 - 102);
  EXPECT_EQ(run.at(6).critical_cycles, 0);
  EXPECT_FALSE(run.profile.cut_at);
}

TEST(Profile, AStallOffTheCriticalPathCostsNothing) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    work(k, 2, Pipe::Mte3, {500});
    work(k, 3, Pipe::Mte2, {100});
    k.set(4, Pipe::Mte2, Pipe::V);
    k.wait(5, Pipe::Mte2, Pipe::V);
    // This one is served long before MTE3 is done.
    k.set(6, Pipe::Mte2, Pipe::Mte3);
    k.wait(7, Pipe::Mte2, Pipe::Mte3);
  });
  EXPECT_THAT(run.waits(), ElementsAre("0 V 5: 8-105 from 0 MTE2 4 at 104",
                                       "0 MTE3 7: 502-502 from 0 MTE2 6 at 104"));
  EXPECT_EQ(run.at(5).stall_cycles, 97);
  EXPECT_EQ(run.at(5).wait_cost, 0);
}

TEST(Profile, ABarrierWaitsForTheTailOfTheWorkBeforeIt) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    work(k, 2, Pipe::V, {.busy = 10, .tail = 30});
    k.barrier(3, Pipe::V);
    work(k, 4, Pipe::V, {.busy = 10, .head = 5});
    k.barrier(5);
  });
  EXPECT_THAT(run.slices(), ElementsAre("0 V 2: 2-42", "0 V 4: 42-57"));
  EXPECT_THAT(run.waits(),
              ElementsAre("0 S 5: 6-57 from 0 V 4 at 57", "0 V 3: 12-42 from 0 V 2 at 42"));
  EXPECT_THAT(run.path(), ElementsAre("issue 0 S 2: 0-2", "work 0 V 2: 2-42", "work 0 V 4: 42-57",
                                      "issue 0 S 5: 57-59"));
  EXPECT_EQ(run.at(3).wait_cost, 30);
  EXPECT_EQ(run.at(5).stall_cycles, 51);
  EXPECT_EQ(run.at(5).wait_cost, 2);
}

TEST(Profile, TheCriticalPathCrossesCoresWithTheLastSignal) {
  Rig rig;
  rig.launch.blocks = 2;
  const Profiled run(rig, [](const Kernel& k) {
    if (k.core.block() == 1) work(k, 2, Pipe::V, {300});
    k.signal(3, Pipe::V, SignalScope::AllOfKind);
    k.await(4, SignalScope::AllOfKind);
    if (k.core.block() == 0) work(k, 5, Pipe::V, {10});
  });
  EXPECT_THAT(run.waits(),
              ElementsAre("0 S 4: 4-702 from 1 V 3 at 302", "1 S 4: 6-702 from 1 V 3 at 302"));
  EXPECT_THAT(run.path(),
              ElementsAre("issue 1 S 2: 0-2", "work 1 V 2: 2-302", "sync 0 S 4: 302-702",
                          "issue 0 S 5: 702-704", "work 0 V 5: 704-714"));
}

TEST(Profile, TheCriticalPathGoesThroughAFullQueue) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    k.loop(40, [&](int64_t i) { work(k, 2, Pipe::V, {100}, i); });
    work(k, 3, Pipe::Mte2, {5000});
  });
  // The 40th finds room in a queue of 32 when the 8th starts.
  EXPECT_THAT(run.path(),
              ElementsAre("issue 0 S 2: 0-2", "work 0 V 2: 2-702", "issue 0 S 2: 702-704",
                          "issue 0 S 3: 704-706", "work 0 MTE2 3: 706-5706"));
  EXPECT_EQ(run.at(2).count, 40);
}

TEST(Profile, AFurtherBlockIsChargedToTheKernelsHead) {
  Rig rig;
  rig.launch.blocks = 49;
  const Profiled run(rig, [](const Kernel& k) { work(k, 2, Pipe::V, {100}); });
  EXPECT_THAT(run.path(),
              ElementsAre("issue 0 S 2: 0-2", "work 0 V 2: 2-102", "issue 0 S 1: 102-1027",
                          "issue 0 S 2: 1027-1029", "work 0 V 2: 1029-1129"));
  EXPECT_EQ(run.at(2).busy_cycles, 4900);
}

/// Any mixture of work, flags and barriers, the same on each core but for the costs.
void random_program(const Kernel& k, unsigned seed) {
  std::mt19937 shape(seed);
  std::mt19937 costs(seed + k.core.block());
  constexpr Pipe pipes[] = {Pipe::V, Pipe::Mte2, Pipe::Mte3, Pipe::S};
  for (int line = 2; line < 80; ++line) {
    const Pipe pipe = pipes[shape() % 4];
    const Pipe other = pipes[shape() % 4];
    const auto choice = shape() % 16;
    const auto cost = [&] { return static_cast<double>(costs() % 40); };
    if (choice < 9) {
      const int64_t count = choice == 0 ? 40 : 1;
      k.loop(count, [&](int64_t i) { work(k, line, pipe, {1 + cost(), cost(), cost()}, i); });
    } else if (choice < 13 && pipe != other) {
      k.order(line, pipe, other);
    } else if (choice < 15) {
      k.barrier(line, choice == 14 ? Pipe::All : pipe);
    } else {
      k.signal(line, pipe, SignalScope::AllOfKind);
      k.await(line, SignalScope::AllOfKind);
    }
  }
}

TEST(Profile, EachStretchOfTheCriticalPathIsSomethingThatHappened) {
  using enum Profile::Stretch::Kind;
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Rig rig;
    rig.launch.blocks = 3;
    const Profiled run(rig, [&](const Kernel& k) { random_program(k, seed); },
                       {.search_budget = 0});
    const Profile& profile = run.profile;
    double now = 0;
    for (const Profile::Stretch& each : profile.critical_path) {
      ASSERT_EQ(each.start, std::exchange(now, each.end));
      const double length = each.end - each.start;
      if (each.kind == Sync) ASSERT_THAT(length, testing::AnyOf(1, 400));
      if (each.kind == Issue) {
        ASSERT_EQ(std::fmod(length, 2), 0);
        ASSERT_LE(length, 2 * profile.statements[each.statement].count / 3);
      }
      if (each.kind != Work) continue;
      // Its head may overlap the slice before its own.
      const auto& track = *std::ranges::find(profile.tracks, each.lane, &Profile::Track::lane);
      ASSERT_TRUE(std::ranges::any_of(track.slices, [&](const Profile::Slice& slice) {
        return slice.statement == each.statement && each.end <= slice.end;
      }));
      ASSERT_LE(length, 120 * profile.statements[each.statement].count / 3);
    }
    EXPECT_EQ(now + run.result.timing.launch_cycles, run.result.timing.cycles);
  }
}

/// Each trip takes 100 + 1 + 50 + 1 cycles.
void ping_pong(const Kernel& k, int64_t trips) {
  k.loop(trips, [&](int64_t i) {
    work(k, 2, Pipe::Mte2, {100}, ub(64), ub(0));
    k.set(3, Pipe::Mte2, Pipe::V);
    k.wait(4, Pipe::Mte2, Pipe::V);
    work(k, 5, Pipe::V, {50}, ub(128), ub(64));
    k.set(6, Pipe::V, Pipe::Mte2);
    k.wait(7, Pipe::V, Pipe::Mte2);
  });
}

TEST(Profile, TotalsAreExactWhenEventsAreCut) {
  Rig rig;
  rig.launch.blocks = 2;
  const Profiled run(rig, [](const Kernel& k) { ping_pong(k, 3000); }, {.max_events = 80});
  const Profile& profile = run.profile;
  EXPECT_EQ(profile.cycles, 2 + (152 * 3000));
  EXPECT_EQ(profile.slice_count, 2 * 2 * 3000);
  EXPECT_EQ(profile.wait_count, 2 * 2 * 3000);
  EXPECT_EQ(run.at(2).busy_cycles, 2 * 100 * 3000);
  EXPECT_EQ(run.at(2).critical_cycles, 2 + (100 * 3000));
  EXPECT_EQ(run.at(4).critical_cycles, 3000);
  EXPECT_EQ(run.at(5).critical_cycles, 50 * 3000);
  EXPECT_EQ(run.at(7).stall_cycles, 2 * 52 * 3000);
  // The last wait holds nothing up.
  EXPECT_EQ(run.at(7).wait_cost, (52 * 2999) + 1);

  // Four events in a trip on each core make ten trips. V starts to wait before the eleventh load.
  EXPECT_EQ(profile.cut_at, 1 + (152 * 10));
  EXPECT_EQ(run.slices().size() + run.waits().size(), 80);
  EXPECT_EQ(profile.critical_path.back().end, profile.cut_at);
  for (const Profile::Track& track : profile.tracks) {
    double busy = 0;
    for (const Profile::Bin& bin : track.bins) busy += bin.busy * profile.bin_cycles;
    EXPECT_NEAR(busy, (track.lane.pipe == Pipe::V ? 50 : 100) * 3000, 1);
    EXPECT_LE(track.bins.size(), 1024);
  }
}

TEST(Profile, MemoryDoesNotGrowWithTheRun) {
  std::vector<size_t> in_use;
  Rig rig;
  const auto body = [&](const Kernel& k) {
    in_use.clear();
    for (int half = 0; half < 2; ++half) {
      ping_pong(k, 15'000);
      const auto heap = mallinfo2();
      in_use.push_back(heap.uordblks + heap.hblkhd);
    }
  };
  const Profiled run(rig, body, {.max_events = 1000, .search_budget = 0});
  // To keep one number for each instruction would take 720,000 bytes.
  EXPECT_LT(in_use[1], in_use[0] + 300'000);
}

TEST(Profile, AValueStaysFromItsWriteToItsLastRead) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    work(k, 2, Pipe::V, {10}, ub(64, "a"), ub(0, "in"));
    work(k, 3, Pipe::V, {10}, ub(64, "a"), ub(64, "a"));
    work(k, 4, Pipe::V, {10}, ub(128, "b"), ub(64, "a view"));
    work(k, 5, Pipe::V, {10}, ub(64, "a"), ub(128, "b"));
    work(k, 6, Pipe::V, {10}, ub(64, "c"), ub(64, "a"));
  });
  Texts stays;
  for (const Profile::Stay& stay : run.profile.stays) {
    stays.push_back(cat(run.profile.names[stay.name], " at ", stay.bytes.begin, "-", stay.bytes.end,
                        ": ", stay.start, "-", stay.end));
  }
  EXPECT_THAT(stays, ElementsAre("in at 0-32: 2-12", "a at 64-96: 2-32", "b at 128-160: 22-42",
                                 "a at 64-96: 32-52", "c at 64-96: 42-52"));
  EXPECT_EQ(run.profile.touches.size(), 10);
}

TEST(Marks, BothSidesOfARaceArePlacedEvenPastTheCut) {
  Rig rig;
  const auto body = [](const Kernel& k) {
    ping_pong(k, 100);
    k.barrier(8);
    work(k, 9, Pipe::Mte2, {100}, ub(512, "x"), ub(0));
    work(k, 10, Pipe::V, {30}, ub(1024), ub(512, "y"));
  };
  const Profiled run(rig, body, {.max_events = 10});
  ASSERT_THAT(run.result, finds("race 10 9"));
  EXPECT_THAT(run.marks(0), ElementsAre("0 V 10: 15208-15238 reads y 512-544 of UB",
                                        "0 MTE2 9: 15206-15306 writes x 512-544 of UB"));
  EXPECT_EQ(run.profile.tried_sync, 0);
}

TEST(Marks, ARaceBetweenCoresNamesTheTripOnEach) {
  Rig rig;
  rig.launch.blocks = 2;
  rig.tensor(1024);
  const Profiled run(rig, [](const Kernel& k) {
    // Block 1 starts where block 0 has its last store.
    k.loop(4, [&](int64_t i) {
      k.load(2, ub(64 * i), gm(0, 2048), 64);
      k.order(3, Pipe::Mte2, Pipe::Mte3);
      k.store(4, gm(0, 64 * (i + (3 * k.core.block()))), ub(64 * i), 64);
      k.barrier(5);
    });
  });
  ASSERT_THAT(run.result, finds("race 4 4"));
  const auto store = [&](int16_t core, size_t trip) {
    const Profile::Lane lane{core, Pipe::Mte3};
    const auto& track = *std::ranges::find(run.profile.tracks, lane, &Profile::Track::lane);
    return run.text(lane, track.slices.at(trip)) + " writes %0 192-256 of global memory";
  };
  EXPECT_THAT(run.marks(0), UnorderedElementsAre(store(0, 3), store(1, 0)));
}

TEST(Marks, ADeadlockIsWhereItsPipesStand) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    work(k, 2, Pipe::V, {100});
    k.wait(3, Pipe::Mte3, Pipe::V);
    k.set(4, Pipe::V, Pipe::Mte2);
    k.wait(5, Pipe::V, Pipe::Mte2);
  });
  ASSERT_THAT(run.result, finds("deadlock 3 5"));
  EXPECT_THAT(run.marks(0), ElementsAre("0 V 3: 102-102", "0 MTE2 5: 8-8"));
  EXPECT_THAT(run.slices(), ElementsAre("0 V 2: 2-102"));
}

TEST(Marks, AFaultWithNoSliceIsAMoment) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    work(k, 2, Pipe::V, {100});
    work(k, 3, Pipe::V, {100}, ub(196'608, "far"), ub(0));
    work(k, 4, Pipe::V, {100});
    k.barrier(5);
    k.core.fail(Kind::Trap, k.sites.at(6, "trap"), {"it traps"});
  });
  ASSERT_THAT(run.result, finds("out-of-bounds 3", "trap 6"));
  EXPECT_THAT(run.marks(0), ElementsAre("0 V 3: 102-102 writes far 196608-196640 of UB"));
  EXPECT_THAT(run.marks(1), ElementsAre("0 S 6: 204-204"));
}

TEST(Marks, AFaultOfAFlagIsAtItsSetAndItsWait) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    k.set(2, Pipe::V, Pipe::Mte2);
    k.wait(3, Pipe::V, Pipe::Mte2);
    k.set(4, Pipe::V, Pipe::Mte2);
    k.wait(5, Pipe::V, Pipe::Mte2);
    k.set(6, Pipe::V, Pipe::S);
    k.set(7, Pipe::V, Pipe::S);
    k.wait(8, Pipe::V, Pipe::S);
    k.wait(9, Pipe::V, Pipe::S);
  });
  ASSERT_THAT(run.result, finds("flag 4 3", "flag 7 6"));
  EXPECT_THAT(run.marks(0), ElementsAre("0 V 4: 6-6", "0 MTE2 3: 4-4"));
  EXPECT_THAT(run.marks(1), ElementsAre("0 V 7: 12-12", "0 V 6: 10-10"));
}

/// A load, a computation and a store, with more sync than they need. Leaves out the given lines.
void oversynced(const Kernel& k, const std::vector<unsigned>& without) {
  const auto has = [&](int line) { return std::ranges::count(without, line) == 0; };
  work(k, 2, Pipe::Mte2, {100}, ub(64), ub(0));
  if (has(3)) k.set(3, Pipe::Mte2, Pipe::V);
  if (has(4)) k.wait(4, Pipe::Mte2, Pipe::V);
  work(k, 5, Pipe::V, {50}, ub(128), ub(64));
  // Either of these two orders the store.
  if (has(6)) k.set(6, Pipe::V, Pipe::Mte3);
  if (has(7)) k.wait(7, Pipe::V, Pipe::Mte3);
  if (has(8)) k.barrier(8);
  work(k, 9, Pipe::Mte3, {200}, ub(192), ub(128));
  if (has(10)) k.set(10, Pipe::Mte3, Pipe::Mte2);
  if (has(11)) k.wait(11, Pipe::Mte3, Pipe::Mte2);
  work(k, 12, Pipe::Mte2, {300});
}

TEST(SpareSync, IsExactlyWhatCanBeRemovedAlone) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) { oversynced(k, {}); });
  // The store starts at 158, and the last load at 359. It could start when it is issued, at 160.
  EXPECT_THAT(run.spare(), ElementsAre("10 11 saves 199", "8 saves 4", "6 7 saves 1"));
  EXPECT_EQ(run.profile.tried_sync, 4);

  const auto without = [&](const std::vector<unsigned>& lines) {
    return rig.run([&](const Kernel& k) { oversynced(k, lines); });
  };
  for (const auto& [statements, saved] : run.profile.spare_sync) {
    std::vector<unsigned> lines;
    lines.reserve(statements.size());
    for (const auto index : statements) lines.push_back(run.line(index));
    const Result lighter = without(lines);
    EXPECT_THAT(lighter, finds());
    EXPECT_EQ(lighter.timing.cycles, run.result.timing.cycles - saved);
  }
  EXPECT_THAT(without({3, 4}), finds("race 5 2"));
  EXPECT_THAT(without({6, 7, 8}), finds("race 9 5"));
}

TEST(SpareSync, IsNotWhatOnlyTheLastTripOrAnotherFlagNeeds) {
  Rig rig;
  const Profiled run(rig, [](const Kernel& k) {
    k.loop(2000, [&](int64_t i) {
      work(k, 2, Pipe::Mte2, {100}, ub(64), ub(0));
      k.set(3, Pipe::Mte2, Pipe::V);
      k.wait(4, Pipe::Mte2, Pipe::V);
      work(k, 5, Pipe::V, {50}, ub(128), ub(i == 1999 ? 64 : 0));
      k.set(6, Pipe::V, Pipe::Mte2);
      k.wait(7, Pipe::V, Pipe::Mte2);
    });
  });
  EXPECT_THAT(run.result, finds());
  EXPECT_EQ(run.profile.tried_sync, 2);
  EXPECT_THAT(run.spare(), IsEmpty());
}

TEST(SpareSync, LeavesOutQueuesAndSaysWhatItHadNoTimeFor) {
  const auto body = [](const Kernel& k) {
    k.core.set_flag(k.sites.at(2, "EnQue"), Pipe::Mte2, Pipe::V, 0);
    k.wait(3, Pipe::Mte2, Pipe::V);
    k.barrier(4);
    k.barrier(5);
  };
  Rig rig;
  EXPECT_THAT(Profiled(rig, body).spare(), ElementsAre("4 saves 2", "5 saves 2"));
  const Profiled hurried(rig, body, {.search_budget = 1});
  EXPECT_EQ(hurried.profile.tried_sync, 1);
  EXPECT_EQ(hurried.profile.untried_sync, 1);
}

TEST(SpareSync, CopiesOfAStatementGoTogetherUnlessTheCompilerWroteThem) {
  const Site first{{"kernel.pto", 3}, "barrier"};
  const Site second{{"kernel.pto", 3}, "barrier"};
  const auto body = [&](const Kernel& k) {
    work(k, 2, Pipe::Mte2, {100}, ub(64), ub(0));
    k.core.barrier(first, Pipe::All);
    work(k, 4, Pipe::V, {100}, ub(128), ub(64));
    k.core.barrier(second, Pipe::All);
  };
  Rig rig;
  EXPECT_THAT(Profiled(rig, body).spare(), IsEmpty());
  EXPECT_THAT(Profiled(rig, body, {.sync_is_generated = true}).spare(), ElementsAre("3 saves 2"));
}

TEST(Profile, CountsArithmeticAndTransfers) {
  Rig rig;
  rig.launch.shape.kind = CoreKind::Cube;
  rig.launch.blocks = 2;
  const Profiled cube(rig, [](const Kernel& k) {
    k.issue(2, Pipe::M,
            Mmad{.c = {Space::L0C},
                 .c_pitch = 2048,
                 .a = {{Space::L0A}, 2048, 512},
                 .b = {{Space::L0B}, 2048, 512},
                 .m = 20,
                 .n = 48,
                 .k = 64});
  });
  EXPECT_THAT(cube.profile.arithmetic,
              ElementsAre(testing::FieldsAre(Pipe::M, ElementType::F16, 2 * 2 * 20 * 48 * 64,
                                             24 * 2 * 16 * 16 * 16)));

  rig.launch.shape.kind = CoreKind::Vector;
  rig.tensor(1024);
  const Profiled vector(rig, [](const Kernel& k) {
    const Strided tile{ub(0)};
    k.issue(2, Pipe::V, VectorOp{.to = tile, .sweep = Sweep::count(1000)});
    k.barrier(3);
    k.issue(4, Pipe::V,
            VectorOp{Function::Add, ElementType::F32, tile, tile, tile, Sweep::count(1000)});
    k.issue(5, Pipe::V,
            VectorOp{Function::Exp,
                     ElementType::F32,
                     {ub(8192)},
                     Strided{ub(8192)},
                     {},
                     Sweep::of_bits({0b1011, 0}, 5)});
    // Three rows of 32 bytes, each in a beat of its own.
    k.issue(6, Pipe::Mte2, Copy{ub(16384), gm(0), 3, 32, 32, 256});
  });
  EXPECT_THAT(vector.profile.arithmetic,
              ElementsAre(testing::FieldsAre(Pipe::V, ElementType::F32, 2 * (1000 + 15), 48 * 64)));
  ASSERT_THAT(vector.profile.transfers,
              ElementsAre(testing::FieldsAre(testing::_, Space::Global, Space::Ub, 2, 2 * 96, 2 * 3,
                                             2 * 3 * 128)));
  EXPECT_EQ(vector.line(vector.profile.transfers[0].statement), 6);
}

TEST(Profile, IsRefusedIfTheReplayTakesAnotherCourse) {
  Rig rig;
  double cycles = 100;
  const auto body = [&](const Kernel& k) { work(k, 2, Pipe::V, {cycles++}); };
  const Result result = rig.run(body);
  const auto replay = [&](const Options& options) {
    rig.launch.options = options;
    return rig.run(body);
  };
  EXPECT_FALSE(profile_of(result, {}, replay));
}

}  // namespace
}  // namespace tw::model
