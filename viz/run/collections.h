// Turning the runtime's events into recorded collections. This runs inside the program's process.
//
// A collection may have a million roots, so only the first few frames, roots and objects are kept.
// An object is kept only if a root or a field that is kept led to it. That way every copy in the
// picture has its reason in the picture too.
//
// It may also have a thousand threads. A few are kept, among them the one that asked and the one
// that was slowest to stop, each with fewer frames and roots than a lone stack gets.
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
#include "runtime/report/census.h"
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

  std::string name_of(const runtime::CodePoint& point) { return sites_[number_of(point)].name; }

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

  void take(const runtime::Allocated& event) { census_.take(event); }
  void take(const runtime::ThreadStarted& event) { starts_[event.thread] = event.function; }
  void take(const runtime::ThreadEnded& event) { starts_.erase(event.thread); }
  void take(const runtime::WorldStopped& event);
  void take(const runtime::CollectionBegan& event);
  void take(const runtime::ObjectPinned& event);
  void take(const runtime::StackVisited& event);
  void take(const runtime::FrameVisited& event);
  void take(const runtime::RootRead& event);
  void take(const runtime::ObjectCopied& event);
  void take(const runtime::RootRewritten& event);
  void take(const runtime::FieldScanned& event);
  void take(const runtime::CollectionEnded& event);

  // Completes the picture of a collection that has ended, or that the runtime has stopped.
  void finish();
  const Collection& collection() const { return collection_; }  // The latest.

  const runtime::Census& census() const { return census_; }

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
    bool has_other_stacks = false;
  };

  // A root that is kept, and has been read but not yet rewritten.
  struct Waiting {
    std::uint64_t turn = 0;  // Among all the roots, kept or not.
    std::size_t frame = 0;
    std::size_t root = 0;
  };

  bool has_one_stack() const { return collection_.stacks.front().title.empty(); }

  Target target_of(Address pointer) const;
  RecordedObject describe(const runtime::Object& object, Address address) const;
  void add_step(StepKind kind, std::size_t owner, std::size_t part = 0);
  std::size_t add_frame(RecordedFrame frame);
  std::size_t frame_for(const runtime::Root& root);
  void add_old_object(Address address);
  void add_copy(RecordedObject object);
  void add_moved_address(const RootWord& base);
  void look_for_old_addresses(const runtime::FrameVisited& frame);

  SiteRecorder& sites_;
  Collection collection_;
  runtime::CollectionBegan began_;
  runtime::Census census_;

  std::map<runtime::ThreadNumber, runtime::CodePoint> starts_;
  std::vector<RecordedThread> threads_;  // Those kept of the latest handshake.
  std::size_t thread_count_ = 0;         // 0 once a collection has taken them.

  std::vector<RecordedObject> newest_;     // Of the condemned: where to look for garbage.
  std::optional<RecordedObject> pending_;  // Just copied, for a field that is yet to be told.

  runtime::CodePoint call_;       // Of the frame being visited.
  std::size_t frame_ = no_index;  // Where that is kept, or the group of the latest root.
  std::uint64_t roots_read_ = 0;
  std::uint64_t roots_rewritten_ = 0;
  std::deque<Waiting> waiting_;

  std::optional<Sighting> callee_;  // Only its frame is filled in.
  std::vector<Sighting> sightings_;
  std::deque<Sighting> leftovers_;  // Of all collections, as far back as there is room.
};

}  // namespace rootwalk::viz
