// A learner's protocol as *scripts*: trees of actions, which a scheduler can take one at a time.
//
// No thread is needed for that. What a function does next depends only on what it has seen of the
// flag so far. So to find out, we run it from its start, give it those same answers, and cut it
// short at its next question. Our `step_in` comes out as:
//
//     mark_running -> is_flag_raised -- no --> return
//                                    '- yes -> mark_stopped -> lock -> ...
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "runtime/steps/stop_thread.h"

namespace rootwalk::course::schedules {

enum class Routine : std::uint8_t { AnswerPoll, StepOut, StepIn, StopOthers, ResumeOthers };

const char* name_of(Routine routine);

struct Action {
  enum class Kind : std::uint8_t {
    MarkStopped,
    MarkRunning,
    ReadFlag,
    Lock,
    Unlock,
    RaiseFlag,
    LowerFlag,
    Wait,
    Return,
  };
  Kind kind = Kind::Return;
  std::size_t thread = 0;  // That a Wait is for.

  bool operator==(const Action&) const = default;
};

std::string in_words(const Action& action);  // As the call is written: "wait_until_stopped(1)".

class Scripts {
 public:
  using PointId = std::uint32_t;

  // A place in one thread's call of one function.
  struct Point {
    Routine routine = Routine::AnswerPoll;
    std::size_t thread = 0;
    std::vector<bool> answers;    // That `is_flag_raised` has given.
    std::vector<Action> actions;  // Those so far, and then the next.
  };

  // A call that takes more actions than this is taken to be going round a loop.
  static constexpr std::size_t most_actions = 48;

  Scripts(const steps::Protocol& protocol, std::size_t thread_count);

  const Point& operator[](PointId id) const { return points_[id]; }
  PointId start(Routine routine, std::size_t thread);
  PointId after(PointId id, bool is_flag_raised);

 private:
  PointId add(Point point);

  steps::Protocol protocol_;
  std::size_t thread_count_;
  std::vector<Point> points_;
  std::map<std::pair<Routine, std::size_t>, PointId> starts_;
  std::vector<std::array<PointId, 2>> successors_;  // By the answer; 0 if not yet known.
};

}  // namespace rootwalk::course::schedules
