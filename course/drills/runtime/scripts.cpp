#include "course/drills/runtime/scripts.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/diagnostic.h"

namespace rootwalk::course::schedules {
namespace {

// Writes down what one call does.
class Recorder final : public steps::Thread, public steps::Asker {
 public:
  struct CutShort {};

  Recorder(const Scripts::Point& point, std::size_t thread_count)
      : point_(point), thread_count_(thread_count) {}

  std::vector<Action> actions;

  void mark_stopped() override { note({Action::Kind::MarkStopped}); }
  void mark_running() override { note({Action::Kind::MarkRunning}); }
  void lock() override { note({Action::Kind::Lock}); }
  void unlock() override { note({Action::Kind::Unlock}); }
  void raise_flag() override { note({Action::Kind::RaiseFlag}); }
  void lower_flag() override { note({Action::Kind::LowerFlag}); }
  void wait_until_stopped(std::size_t thread) override { note({Action::Kind::Wait, thread}); }
  std::size_t thread_count() const override { return thread_count_; }
  std::size_t own_number() const override { return point_.thread; }

  bool is_flag_raised() override {
    note({Action::Kind::ReadFlag});
    if (questions_ == point_.answers.size()) throw CutShort();
    return point_.answers[questions_++];
  }

 private:
  // A destructor may call `unlock`, and must not throw. So only an endless call is cut short here.
  void note(Action action) {
    actions.push_back(action);
    if (actions.size() == 4 * Scripts::most_actions) throw CutShort();
  }

  const Scripts::Point& point_;
  std::size_t thread_count_;
  std::size_t questions_ = 0;
};

void call(const steps::Protocol& protocol, Routine routine, Recorder& recorder) {
  const auto call_if_given = [&](auto function) {
    if (!function) throw Error(fmt::format("your Protocol has no {}", name_of(routine)));
    function(recorder);
  };
  switch (routine) {
    case Routine::AnswerPoll: return call_if_given(protocol.answer_poll);
    case Routine::StepOut: return call_if_given(protocol.step_out);
    case Routine::StepIn: return call_if_given(protocol.step_in);
    case Routine::StopOthers: return call_if_given(protocol.stop_others);
    case Routine::ResumeOthers: return call_if_given(protocol.resume_others);
  }
}

}  // namespace

const char* name_of(Routine routine) {
  switch (routine) {
    case Routine::AnswerPoll: return "answer_poll";
    case Routine::StepOut: return "step_out";
    case Routine::StepIn: return "step_in";
    case Routine::StopOthers: return "stop_others";
    case Routine::ResumeOthers: return "resume_others";
  }
  return "";
}

std::string in_words(const Action& action) {
  switch (action.kind) {
    case Action::Kind::MarkStopped: return "mark_stopped()";
    case Action::Kind::MarkRunning: return "mark_running()";
    case Action::Kind::ReadFlag: return "is_flag_raised()";
    case Action::Kind::Lock: return "lock()";
    case Action::Kind::Unlock: return "unlock()";
    case Action::Kind::RaiseFlag: return "raise_flag()";
    case Action::Kind::LowerFlag: return "lower_flag()";
    case Action::Kind::Wait: return fmt::format("wait_until_stopped({})", action.thread);
    case Action::Kind::Return: return "return";
  }
  return "";
}

Scripts::Scripts(const steps::Protocol& protocol, std::size_t thread_count)
    : protocol_(protocol), thread_count_(thread_count), points_(1), successors_(1) {}

Scripts::PointId Scripts::start(Routine routine, std::size_t thread) {
  PointId& known = starts_[{routine, thread}];
  if (known == 0) known = add({routine, thread});
  return known;
}

Scripts::PointId Scripts::after(PointId id, bool is_flag_raised) {
  const bool is_question = points_[id].actions.back().kind == Action::Kind::ReadFlag;
  const bool answer = is_question && is_flag_raised;
  if (successors_[id][answer] == 0) {
    Point next = points_[id];
    if (is_question) next.answers.push_back(answer);
    const PointId added = add(std::move(next));
    successors_[id][answer] = added;
  }
  return successors_[id][answer];
}

// Finds the action that follows those of the point.
Scripts::PointId Scripts::add(Point point) {
  Recorder recorder(point, thread_count_);
  try {
    call(protocol_, point.routine, recorder);
  } catch (const Recorder::CutShort&) {  // NOLINT(bugprone-empty-catch): we have what we need.
  }
  recorder.actions.push_back({Action::Kind::Return});
  if (recorder.actions.size() <= point.actions.size() ||
      !std::equal(point.actions.begin(), point.actions.end(), recorder.actions.begin())) {
    throw Error(
        fmt::format("your {} did two different things, though it saw the same both times; "
                    "it must keep nothing in static variables",
                    name_of(point.routine)));
  }
  point.actions.push_back(recorder.actions[point.actions.size()]);
  points_.push_back(std::move(point));
  successors_.emplace_back();
  return points_.size() - 1;
}

}  // namespace rootwalk::course::schedules
