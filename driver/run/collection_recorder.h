// Turns the events of each collection into a viz::Collection of a size that can be drawn.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "runtime/events.h"
#include "viz/run/recording.h"

namespace rootwalk::driver {

// Raw data has no type. A small number is most likely an integer, and a large one an address.
std::string word_text(std::uint64_t word);

class CollectionRecorder {
 public:
  void take(const runtime::Allocated& event);
  void take(const runtime::CollectionBegan& event);
  void take(const runtime::RootRead& event);
  void take(const runtime::ObjectCopied& event);
  void take(const runtime::RootRewritten& event);
  void take(const runtime::FieldScanned& event);
  void take(const runtime::CollectionEnded& event);

  // Counts a frame. If there is room for it too, the caller must go on to add it.
  bool admit_frame();
  void add_frame(std::uint32_t site);

  const viz::Collection& collection() const { return collection_; }  // The latest.

 private:
  using StepKind = viz::CollectionStep::Kind;

  using Serials = std::vector<std::pair<runtime::Address, std::uint64_t>>;  // In address order.

  // An object keeps the number of its allocation, its *serial*, however often it moves.
  std::uint64_t serial_of(runtime::Address object) const;
  void add_step(StepKind kind, std::size_t owner, std::size_t part = 0);

  viz::Collection collection_;
  std::uint64_t allocations_ = 0;
  Serials serials_;
  Serials serials_of_copies_;
  std::vector<viz::RecordedObject> newest_;  // Of the old space: where to look for garbage.
  bool is_in_frame_ = false;                 // The last frame added is the one being visited.
  bool is_in_globals_ = false;
  std::size_t rewritten_ = 0;  // Of that frame's roots.
};

}  // namespace rootwalk::driver
