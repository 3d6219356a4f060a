#include "runtime/report/history.h"

#include <algorithm>
#include <deque>
#include <map>

#include "runtime/process.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t remembered_under_stress = 1 << 20;
constexpr std::size_t remembered_otherwise = 2;  // After that the addresses are in use again.

// Many collections find the same calls, and share one list of them.
using UseCounts = std::map<Calls, std::size_t>;

struct Entry {
  std::uint64_t number = 0;
  Address begin = 0;
  Address end = 0;
  UseCounts::iterator calls;
};

struct History {
  std::deque<Entry> entries;  // Newest first.
  UseCounts call_lists;
  Calls without_record;
  Address forgotten_begin = UINTPTR_MAX;  // Under stress, the spaces whose entries were dropped.
  Address forgotten_end = 0;

  void forget_oldest() {
    const Entry& oldest = entries.back();
    if (options().stress) {
      forgotten_begin = std::min(forgotten_begin, oldest.begin);
      forgotten_end = std::max(forgotten_end, oldest.end);
    }
    if (--oldest.calls->second == 0) call_lists.erase(oldest.calls);
    entries.pop_back();
  }

  void note_missing_records(const Calls& calls) {
    for (const CodePoint* call : calls) {
      if (!call->record && std::ranges::count(without_record, call) == 0) {
        without_record.push_back(call);
      }
    }
  }
};

std::vector<CodePoint> points_of(const Calls& calls) {
  std::vector<CodePoint> points;
  points.reserve(calls.size());
  for (const CodePoint* call : calls) points.push_back(*call);
  return points;
}

}  // namespace

void remember_collection(std::uint64_t number, const Space& emptied, const Calls& calls) {
  History& history = the<History>();
  const auto [list, is_new] = history.call_lists.try_emplace(calls, 0);
  ++list->second;
  if (is_new) history.note_missing_records(calls);
  history.entries.push_front({number, emptied.begin, emptied.end, list});
  const std::size_t most = options().stress ? remembered_under_stress : remembered_otherwise;
  if (history.entries.size() > most) history.forget_oldest();
}

std::optional<PastCollection> collection_that_emptied(Address address) {
  const History& history = the<History>();
  for (const Entry& entry : history.entries) {
    if (address >= entry.begin && address <= entry.end) {
      return PastCollection{entry.number, entry.begin, entry.end, points_of(entry.calls->first)};
    }
  }
  if (address >= history.forgotten_begin && address <= history.forgotten_end) {
    return PastCollection{0, history.forgotten_begin, history.forgotten_end};
  }
  return std::nullopt;
}

std::vector<CodePoint> calls_without_record() { return points_of(the<History>().without_record); }

}  // namespace rootwalk::runtime
