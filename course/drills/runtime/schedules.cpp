// The drill of `stopping_protocol`: it tries every way in which a few threads can take turns.
//
// Real threads would meet a race only by luck. But all that matters about these is the flag, the
// lock, and each one's mark and place in its script (scripts.h). That *state* has only some
// thousands of values. So the drill visits them all, breadth first, and the first bad one that it
// meets comes with a shortest schedule that leads to it.
//
// A thread *may* ask for a collection, call foreign code, or come back from it. All else it *must*
// do sooner or later. The threads are stuck if what they must do can't bring every call to an end.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "course/drills/chart.h"
#include "course/drills/runtime/drills.h"
#include "course/drills/runtime/scripts.h"
#include "ir/diagnostic.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace schedules {
namespace {

using viz::Look;

// ---- States and moves ----

constexpr std::uint8_t most_threads = 4;
constexpr std::uint8_t nobody = most_threads;

enum class Place : std::uint8_t { Compiled, Foreign, Queued, Routine, Collecting };

struct State {
  std::array<Scripts::PointId, most_threads> points{};  // 0 outside a routine.
  std::array<Place, most_threads> places{};
  std::array<bool, most_threads> is_marked_stopped{};
  bool is_flag_raised = false;
  std::uint8_t lock_holder = nobody;
  std::uint16_t collections_left = 0;

  std::string bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
};
static_assert(std::has_unique_object_representations_v<State>);

enum class Deed : std::uint8_t {
  Ask,
  CallForeign,
  ComeBack,
  Poll,
  BecomeAsker,
  EndCollection,
  Act
};

constexpr bool is_optional(Deed deed) {
  return deed == Deed::Ask || deed == Deed::CallForeign || deed == Deed::ComeBack;
}

struct Move {
  std::uint8_t thread = 0;
  Deed deed = Deed::Act;
};

struct Scene {
  std::uint8_t threads = 0;
  std::uint16_t collections = 0;
  bool has_foreign_calls = true;
};

class Explorer {
 public:
  Explorer(const Drilling& drilling, Scene scene)
      : drilling_(drilling),
        scene_(scene),
        scripts_(drilling.yours.stopping_protocol(), scene.threads) {}

  void explore() {
    drilling_.show({activity()});
    find_or_add({{.collections_left = scene_.collections}});
    for (std::size_t from = 0; from < nodes_.size(); ++from) {
      for (const Move move : moves_in(nodes_[from].state)) {
        Node next{nodes_[from].state, from, move};
        if (const std::string fault = make(move, next.state); !fault.empty()) {
          std::vector<Node> schedule = schedule_to(from);
          schedule.push_back(next);
          fail(schedule, fault);
        }
        const std::size_t to = find_or_add(next);
        if (!is_optional(move.deed)) duties_.push_back({from, to, move});
      }
    }
    look_for_stuck_threads();
  }

 private:
  struct Node {
    State state;
    std::size_t parent = 0;
    Move move;  // That led here from the parent.
  };

  struct Duty {  // A move that is not optional.
    std::size_t from = 0;
    std::size_t to = 0;
    Move move;
  };

  std::size_t find_or_add(const Node& node) {
    const auto [entry, is_new] = numbers_.try_emplace(node.state.bytes(), nodes_.size());
    if (is_new) nodes_.push_back(node);
    return entry->second;
  }

  const Action& next_action(const State& state, std::size_t thread) const {
    return scripts_[state.points[thread]].actions.back();
  }

  bool is_blocked(const State& state, std::size_t thread) const {
    const auto [kind, other] = next_action(state, thread);
    if (kind == Action::Kind::Lock) return state.lock_holder != nobody;
    return kind == Action::Kind::Wait && other < scene_.threads && !state.is_marked_stopped[other];
  }

  std::vector<Move> moves_in(const State& state) const {
    std::vector<Move> moves;
    for (std::uint8_t thread = 0; thread < scene_.threads; ++thread) {
      const auto offer = [&](Deed deed, bool is_possible = true) {
        if (is_possible) moves.push_back({thread, deed});
      };
      switch (state.places[thread]) {
        case Place::Compiled:
          offer(Deed::Ask, state.collections_left > 0);
          offer(Deed::Poll, state.is_flag_raised);
          offer(Deed::CallForeign, scene_.has_foreign_calls);
          break;
        case Place::Foreign: offer(Deed::ComeBack); break;
        case Place::Queued: offer(Deed::BecomeAsker, state.lock_holder == nobody); break;
        case Place::Routine: offer(Deed::Act, !is_blocked(state, thread)); break;
        case Place::Collecting: offer(Deed::EndCollection); break;
      }
    }
    return moves;
  }

  // These three change the state. They return the rule that is broken, or "".

  std::string make(Move move, State& state) {
    const std::uint8_t thread = move.thread;
    const auto enter = [&](Routine routine) {
      state.places[thread] = Place::Routine;
      state.points[thread] = scripts_.start(routine, thread);
    };
    switch (move.deed) {
      case Deed::Ask:
        --state.collections_left;
        state.is_marked_stopped[thread] = true;
        state.places[thread] = Place::Queued;
        return {};
      case Deed::BecomeAsker:
        state.lock_holder = thread;
        state.is_marked_stopped[thread] = false;
        enter(Routine::StopOthers);
        break;
      case Deed::CallForeign: enter(Routine::StepOut); break;
      case Deed::ComeBack: enter(Routine::StepIn); break;
      case Deed::Poll: enter(Routine::AnswerPoll); break;
      case Deed::EndCollection: enter(Routine::ResumeOthers); break;
      case Deed::Act:
        if (std::string fault = act(thread, state); !fault.empty()) return fault;
        break;
    }
    // Returning changes nothing that the others can see, so it needs no move of its own.
    const bool returns = next_action(state, thread).kind == Action::Kind::Return;
    return returns ? leave_routine(thread, state) : "";
  }

  std::string act(std::uint8_t thread, State& state) {
    const Scripts::Point& point = scripts_[state.points[thread]];
    if (point.actions.size() > Scripts::most_actions) {
      return fmt::format("your {} goes round and round; wait by lock() or wait_until_stopped()",
                         name_of(point.routine));
    }
    const auto [kind, other] = point.actions.back();
    switch (kind) {
      case Action::Kind::MarkStopped: state.is_marked_stopped[thread] = true; break;
      case Action::Kind::MarkRunning: state.is_marked_stopped[thread] = false; break;
      case Action::Kind::RaiseFlag: state.is_flag_raised = true; break;
      case Action::Kind::LowerFlag: state.is_flag_raised = false; break;
      case Action::Kind::Lock: state.lock_holder = thread; break;
      case Action::Kind::Unlock:
        if (state.lock_holder != thread) {
          return fmt::format("thread {} unlocks, but does not have the lock", thread);
        }
        state.lock_holder = nobody;
        break;
      case Action::Kind::Wait:
        if (other >= scene_.threads) return fmt::format("there is no thread {}", other);
        break;
      case Action::Kind::ReadFlag:
      case Action::Kind::Return: break;
    }
    state.points[thread] = scripts_.after(state.points[thread], state.is_flag_raised);
    return {};
  }

  std::string leave_routine(std::uint8_t thread, State& state) const {
    const Routine routine = scripts_[std::exchange(state.points[thread], 0)].routine;
    state.places[thread] = routine == Routine::StopOthers ? Place::Collecting
                           : routine == Routine::StepOut  ? Place::Foreign
                                                          : Place::Compiled;
    if (routine == Routine::ResumeOthers) {
      state.lock_holder = nobody;
      if (state.is_flag_raised) return "your resume_others returns with the flag still raised";
    } else if (routine != Routine::StopOthers && state.lock_holder == thread) {
      return fmt::format("your {} returns with the lock", name_of(routine));
    }
    const auto first_in = [&](Place place) {
      return std::ranges::find(state.places, place) - state.places.begin();
    };
    const auto collector = first_in(Place::Collecting);
    const auto runner = first_in(Place::Compiled);
    if (collector >= scene_.threads || runner >= scene_.threads) return {};
    return fmt::format("thread {} is in compiled code while thread {} moves its objects", runner,
                       collector);
  }

  // ---- Threads that are stuck ----

  bool is_at_rest(const State& state) const {
    return std::ranges::all_of(state.places, [](Place place) {
      return place == Place::Compiled || place == Place::Foreign;
    });
  }

  void look_for_stuck_threads() {
    std::vector<std::vector<std::size_t>> sources(nodes_.size());
    std::vector<const Duty*> first_duty(nodes_.size());
    for (const Duty& duty : duties_) {
      sources[duty.to].push_back(duty.from);
      if (!first_duty[duty.from]) first_duty[duty.from] = &duty;
    }

    std::vector<bool> can_rest(nodes_.size());
    std::vector<std::size_t> queue;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      can_rest[node] = is_at_rest(nodes_[node].state);
      if (can_rest[node]) queue.push_back(node);
      if (can_rest[node] || first_duty[node]) continue;
      fail(schedule_to(node), "deadlock: " + describe_waits(nodes_[node].state));
    }
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const std::size_t source : sources[queue[next]]) {
        if (!can_rest[source]) queue.push_back(source);
        can_rest[source] = true;
      }
    }

    // From such a state every duty leads to another like it. Follow them until one comes again.
    std::size_t node = std::find(can_rest.begin(), can_rest.end(), false) - can_rest.begin();
    if (node == nodes_.size()) return;
    std::vector<Node> schedule = schedule_to(node);
    for (std::vector<bool> is_seen(nodes_.size()); !is_seen[node];) {
      is_seen[node] = true;
      const Duty& duty = *first_duty[node];
      node = duty.to;
      schedule.push_back({nodes_[node].state, duty.from, duty.move});
    }
    fail(schedule, "this goes on for ever: " + describe_waits(nodes_[node].state));
  }

  std::string describe_waits(const State& state) const {
    std::vector<std::string> waits;
    for (std::size_t thread = 0; thread < scene_.threads; ++thread) {
      const Place place = state.places[thread];
      if (place != Place::Queued && (place != Place::Routine || !is_blocked(state, thread)))
        continue;
      if (place == Place::Queued || next_action(state, thread).kind == Action::Kind::Lock) {
        waits.push_back(fmt::format("thread {} waits for the lock, which thread {} has", thread,
                                    state.lock_holder));
        continue;
      }
      const std::size_t other = next_action(state, thread).thread;
      waits.push_back(
          fmt::format("thread {} waits for thread {}, which is {}marked as running", thread, other,
                      state.places[other] == Place::Foreign ? "in foreign code and " : ""));
    }
    return joined(waits, "; ");
  }

  // ---- The verdict ----

  std::string activity() const {
    return fmt::format("trying every schedule of {} threads and {}", scene_.threads,
                       counted(scene_.collections, "collection"));
  }

  // It starts with the first state, which no move led to.
  std::vector<Node> schedule_to(std::size_t node) const {
    std::vector<Node> schedule{nodes_[node]};
    while (node != 0) schedule.push_back(nodes_[node = nodes_[node].parent]);
    std::ranges::reverse(schedule);
    return schedule;
  }

  std::string describe(const State& before, const Node& after) const;
  std::string draw(const std::vector<Node>& schedule) const;

  [[noreturn]] void fail(const std::vector<Node>& schedule, const std::string& fault) const {
    std::string listing;
    std::string last_line;
    for (std::size_t i = 1; i < schedule.size(); ++i) {
      const std::string line = fmt::format("thread {}: {}\n", schedule[i].move.thread,
                                           describe(schedule[i - 1].state, schedule[i]));
      if (line != last_line) listing += last_line = line;
    }
    drilling_.show({activity(), listing, draw(schedule)});
    throw Error(fault);
  }

  const Drilling& drilling_;
  Scene scene_;
  Scripts scripts_;
  std::vector<Node> nodes_;  // In the order of their distance from the first.
  std::unordered_map<std::string, std::size_t> numbers_;
  std::vector<Duty> duties_;
};

std::string Explorer::describe(const State& before, const Node& after) const {
  const std::size_t thread = after.move.thread;
  std::string text;
  switch (after.move.deed) {
    case Deed::Ask: return "wants to collect, and queues for the lock";
    case Deed::BecomeAsker: text = "gets the lock, and calls stop_others"; break;
    case Deed::CallForeign: text = "calls step_out"; break;
    case Deed::ComeBack: text = "comes back, and calls step_in"; break;
    case Deed::Poll: text = "polls, and calls answer_poll"; break;
    case Deed::EndCollection: text = "has collected, and calls resume_others"; break;
    case Deed::Act:
      text = "  " + in_words(next_action(before, thread));
      if (next_action(before, thread).kind == Action::Kind::ReadFlag) {
        text += before.is_flag_raised ? " is true" : " is false";
      }
      break;
  }
  switch (after.state.places[thread]) {
    case Place::Compiled: return text + "; returns to compiled code";
    case Place::Foreign: return text + "; enters foreign code";
    case Place::Collecting: return text + "; starts to collect";
    case Place::Queued:
    case Place::Routine: break;
  }
  return text;
}

std::pair<Look, const char*> key_of(Place place) {
  switch (place) {
    case Place::Compiled: return {Look::Base, "compiled code"};
    case Place::Foreign: return {Look::Muted, "foreign code"};
    case Place::Collecting: return {Look::Derived, "collecting"};
    case Place::Queued:
    case Place::Routine: break;
  }
  return {Look::Plain, "the handshake"};
}

std::string Explorer::draw(const std::vector<Node>& schedule) const {
  std::string cells;
  for (std::size_t thread = 0; thread < scene_.threads; ++thread) {
    cells += table_cell(fmt::format("thread {}", thread), Look::Heading) +
             table_cell("mark", Look::Heading);
  }
  std::string rows =
      table_row(cells + table_cell("flag", Look::Heading) + table_cell("lock", Look::Heading));
  for (std::size_t i = 0; i < schedule.size(); ++i) {
    const State& state = schedule[i].state;
    cells.clear();
    for (std::size_t thread = 0; thread < scene_.threads; ++thread) {
      const bool moves = i > 0 && schedule[i].move.thread == thread;
      cells += table_cell(moves ? describe(schedule[i - 1].state, schedule[i]) : "",
                          key_of(state.places[thread]).first);
      cells += state.is_marked_stopped[thread] ? table_cell("stopped", Look::Safepoint)
                                               : table_cell("running");
    }
    cells += table_cell(state.is_flag_raised ? "raised" : "");
    const bool is_locked = state.lock_holder != nobody;
    cells += table_cell(is_locked ? fmt::format("thread {}", state.lock_holder) : "");
    rows += table_row(cells);
  }
  cells.clear();
  for (const Place place : {Place::Compiled, Place::Foreign, Place::Routine, Place::Collecting}) {
    cells += table_cell(key_of(place).second, key_of(place).first);
  }
  return table_picture("The schedule. Time runs down, and each row shows the state after its move",
                       table_node("key", table_row(cells)) + table_node("schedule", rows));
}

}  // namespace
}  // namespace schedules

// There is nothing random about this drill, so it has no use for the seed.
void drill_stopping(const Drilling& drilling) {
  constexpr schedules::Scene scenes[] = {
      {2, 1}, {2, 3}, {3, 2}, {4, 1, /*has_foreign_calls=*/false}};
  for (const schedules::Scene scene : scenes) schedules::Explorer(drilling, scene).explore();
}

}  // namespace rootwalk::course
