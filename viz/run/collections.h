// Turning the runtime's events into recorded collections. This runs inside the program's process.
//
// A collection may have a million roots, so only the first few frames, roots and objects are kept.
// An object is kept only if a root or a field that is kept led to it. That way every copy in the
// picture has its reason in the picture too.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/source_terms.h"
#include "runtime/events.h"
#include "viz/run/recording.h"

namespace rootwalk::viz {

// Numbers the *sites*, or points in the code, that a recording mentions, and describes each once.
// The names of roots are the log's own.
class SiteRecorder {
 public:
  explicit SiteRecorder(const Compilation& compilation) : compilation_(compilation) {}

  // There are none until the program is loaded.
  void use(const pipeline::SourceTerms& terms) { terms_ = &terms; }
  const pipeline::SourceTerms& terms() const { return *terms_; }

  std::uint32_t number_of(const runtime::CodePoint& point);
  // One of the two words of a root of that call, or of a global.
  RootWord word_of(const runtime::Root& root, const runtime::CodePoint& call, bool is_base);

  // Those that have been numbered since the last call, in order.
  std::vector<Site> take_new_sites();

 private:
  // A call returns to the very address at which the next instruction may fault, so a site is an
  // address and whether it is a return address.
  using Key = std::pair<Address, bool>;

  Site describe(const runtime::CodePoint& point);

  const Compilation& compilation_;
  const pipeline::SourceTerms* terms_ = nullptr;
  std::map<Key, std::uint32_t> numbers_;
  std::vector<Site> sites_;
  std::size_t taken_ = 0;
  std::map<ir::FunctionId, ShownFunction> shown_functions_;
};

// Raw data has no type. A small number is most likely an integer, and a large one an address.
std::string word_text(std::uint64_t word);

class CollectionRecorder {
 public:
  explicit CollectionRecorder(SiteRecorder& sites) : sites_(sites) {}

  void take(const runtime::Allocated& event);
  void take(const runtime::CollectionBegan& event);
  void take(const runtime::FrameVisited& event);
  void take(const runtime::RootRead& event);
  void take(const runtime::ObjectCopied& event);
  void take(const runtime::RootRewritten& event);
  void take(const runtime::FieldScanned& event);
  void take(const runtime::CollectionEnded& event);

  // Completes the picture of a collection that has ended, or that the runtime has stopped.
  void finish();
  const Collection& collection() const { return collection_; }  // The latest.

  std::vector<Leftover> leftovers_of(const runtime::StaleUse& use) const;

 private:
  using StepKind = CollectionStep::Kind;

  // A leftover, and the word to read again when the collection has ended.
  struct Sighting {
    Leftover leftover;
    const Address* word = nullptr;
    Address function = 0;
    std::uint64_t collection = 0;
    Address begin = 0;  // Of the object that it points into.
    Address end = 0;
  };

  Target target_of(Address pointer) const;
  RecordedObject describe(const runtime::Object& object, Address address) const;
  void add_step(StepKind kind, std::size_t owner, std::size_t part = 0);
  void add_frame(std::uint32_t site);
  void add_copy(RecordedObject object);
  void add_moved_address(const RootWord& base);
  void look_for_old_addresses(const runtime::FrameVisited& frame);

  SiteRecorder& sites_;
  Collection collection_;
  runtime::Space from_;
  runtime::ValueFormat values_;
  std::string (*describe_inert_)(runtime::Address word) = nullptr;

  // An object keeps the number of its allocation, its *serial*, however often it moves.
  std::uint64_t allocations_ = 0;
  std::vector<Target> objects_;  // In address order.
  std::vector<Target> copies_;
  std::vector<RecordedObject> newest_;     // Of the old space: where to look for garbage.
  std::optional<RecordedObject> pending_;  // Just copied, for a field that is yet to be told.

  runtime::CodePoint call_;   // Of the frame being visited.
  bool is_in_frame_ = false;  // It is the last one that was added.
  bool is_in_globals_ = false;
  std::size_t rewritten_ = 0;         // Of that frame's roots.
  std::size_t unfinished_roots_ = 0;  // Read and not yet rewritten, whether kept or not.

  std::optional<Sighting> callee_;  // Only its frame is filled in.
  std::vector<Sighting> sightings_;
  std::deque<Sighting> leftovers_;  // Of all collections, as far back as there is room.
};

}  // namespace rootwalk::viz
