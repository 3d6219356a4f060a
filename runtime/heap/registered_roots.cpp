// rw_add_root: words outside the heap that the program says hold references.
#include "runtime/heap/heap.h"

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/handlers.h"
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
  std::vector<Address> list;
  std::vector<LoneRoot> found;
  std::unordered_map<Address, Entry> entries;  // By slot.
  std::uint64_t unloads = 0;                   // As of the last look at the files.

  void remove(Address slot) {
    const auto entry = entries.find(slot);
    if (entry == entries.end()) return;
    const std::size_t place = entry->second.place;
    list[place] = list.back();
    entries[list[place]].place = place;
    list.pop_back();
    entries.erase(entry);
  }
};

// The registered roots, less those that were in a library which has since been unloaded.
GlobalRoots& current_roots() {
  GlobalRoots& roots = the<GlobalRoots>();
  const std::uint64_t unloads = refresh_modules();
  if (std::exchange(roots.unloads, unloads) == unloads) return roots;
  for (std::size_t i = roots.list.size(); i-- > 0;) {
    const Address slot = roots.list[i];
    const std::string& file = roots.entries[slot].file;
    if (!file.empty() && file != library_at(slot)) roots.remove(slot);
  }
  return roots;
}

}  // namespace

// The slots are looked up anew, since a simulated program may have freed the memory of one.
std::span<const LoneRoot> registered_roots() {
  GlobalRoots& roots = current_roots();
  roots.found.clear();
  for (const Address slot : roots.list) roots.found.push_back({word_at(slot)});
  return roots.found;
}

void add_root(Address slot) {
  const Exclusive exclusive;
  if (slot == 0 || is_within(heap.space, slot) || is_within(heap.old, slot)) {
    stop(StopStatus::Misuse, "rw_add_root needs the address of a word outside the heap");
  }
  GlobalRoots& roots = current_roots();
  if (roots.entries.contains(slot)) return;
  roots.entries[slot] = {roots.list.size(), library_at(slot)};
  roots.list.push_back(slot);
}

void remove_root(Address slot) {
  const Exclusive exclusive;
  current_roots().remove(slot);
}

extern "C" [[gnu::visibility("default")]] void rw_add_root(void* slot) {
  add_root(reinterpret_cast<Address>(slot));
}

extern "C" [[gnu::visibility("default")]] void rw_remove_root(void* slot) {
  remove_root(reinterpret_cast<Address>(slot));
}

}  // namespace rootwalk::runtime
