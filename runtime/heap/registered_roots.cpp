// rw_add_root: words outside the heap that the program says hold references.
#include "runtime/heap/heap.h"

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk.h"

namespace rootwalk::runtime {
namespace {

[[gnu::used]] constexpr auto link_the_start = &start_runtime;  // See process.h.

// A function that registers its global may be called any number of times.
struct GlobalRoots {
  struct Entry {
    std::size_t place = 0;  // In the list.
    std::string file;       // The loaded file that the slot lies in.
  };
  std::vector<LoneRoot> list;
  std::unordered_map<Address*, Entry> entries;  // By slot.
  std::uint64_t unloads = 0;                    // As of the last look at the files.

  void remove(Address* slot) {
    const auto found = entries.find(slot);
    if (found == entries.end()) return;
    const std::size_t place = found->second.place;
    list[place] = list.back();
    entries[list[place].slot].place = place;
    list.pop_back();
    entries.erase(found);
  }
};

// The registered roots, less those that were in a library which has since been unloaded.
GlobalRoots& current_roots() {
  GlobalRoots& roots = the<GlobalRoots>();
  const std::uint64_t unloads = refresh_modules();
  if (std::exchange(roots.unloads, unloads) == unloads) return roots;
  for (std::size_t i = roots.list.size(); i-- > 0;) {
    Address* const slot = roots.list[i].slot;
    const std::string& file = roots.entries[slot].file;
    if (!file.empty() && file != library_at(reinterpret_cast<Address>(slot))) roots.remove(slot);
  }
  return roots;
}

}  // namespace

std::span<const LoneRoot> registered_roots() { return current_roots().list; }

extern "C" [[gnu::visibility("default")]] void rw_add_root(void* slot) {
  const Exclusive exclusive;
  const auto address = reinterpret_cast<Address>(slot);
  if (!slot || is_within(heap.space, address) || is_within(heap.old, address)) {
    stop(StopStatus::Misuse, "rw_add_root needs the address of a word outside the heap");
  }
  GlobalRoots& roots = current_roots();
  if (roots.entries.contains(word_at(address))) return;
  roots.entries[word_at(address)] = {roots.list.size(), library_at(address)};
  roots.list.push_back({word_at(address)});
}

extern "C" [[gnu::visibility("default")]] void rw_remove_root(void* slot) {
  const Exclusive exclusive;
  current_roots().remove(static_cast<Address*>(slot));
}

}  // namespace rootwalk::runtime
