#include "runtime/report/history.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/process.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t remembered_under_stress = 1 << 20;
constexpr std::size_t remembered_otherwise = 1 << 14;

// Many collections find the same calls, and share one list of them.
using UseCounts = std::map<Calls, std::size_t>;

struct Entry {
  std::uint64_t number = 0;
  Address begin = 0;
  Address end = 0;
  UseCounts::iterator calls;
};

struct Range {
  Address begin = UINTPTR_MAX;
  Address end = 0;

  void cover(const Entry& entry) {
    *this = {std::min(begin, entry.begin), std::max(end, entry.end)};
  }
  bool contains(Address address) const { return address >= begin && address <= end; }
};

struct History {
  std::deque<Entry> entries;  // Newest first.
  UseCounts call_lists;
  Range emptied;    // Around all the spaces so far.
  Range forgotten;  // Around those whose entries were dropped.
  std::uint64_t unloads = 0;

  void forget_oldest() {
    const Entry& oldest = entries.back();
    forgotten.cover(oldest);
    if (--oldest.calls->second == 0) call_lists.erase(oldest.calls);
    entries.pop_back();
  }

  void forget_calls_if_void() {
    const std::uint64_t now = refresh_modules();
    if (std::exchange(unloads, now) == now) return;
    call_lists = {{Calls{}, entries.size()}};
    for (Entry& entry : entries) entry.calls = call_lists.begin();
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
  history.forget_calls_if_void();
  const auto list = history.call_lists.try_emplace(calls, 0).first;
  ++list->second;
  history.entries.push_front({number, emptied.begin, emptied.end, list});
  history.emptied.cover(history.entries.front());
  const std::size_t most = options().stress ? remembered_under_stress : remembered_otherwise;
  if (history.entries.size() > most) history.forget_oldest();
}

std::optional<PastCollection> collection_that_emptied(Address address) {
  History& history = the<History>();
  if (!history.emptied.contains(address)) return std::nullopt;
  history.forget_calls_if_void();
  for (const Entry& entry : history.entries) {
    if (address >= entry.begin && address <= entry.end) {
      return PastCollection{entry.number, entry.begin, entry.end, points_of(entry.calls->first)};
    }
  }
  if (history.forgotten.contains(address)) {
    return PastCollection{0, history.forgotten.begin, history.forgotten.end};
  }
  return std::nullopt;
}

}  // namespace rootwalk::runtime
