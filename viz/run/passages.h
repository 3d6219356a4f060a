// Recording the instructions round a safepoint, which only a simulator can report.
//
// A *passage* follows one frame through one call in which there is a collection:
//
//     mov [rsp + 8], rsi      %rest is stored,
//     call @rw_alloc          the collector rewrites [rsp+8],
//     mov rcx, [rsp + 8]      and %rest is reloaded.
//
// Nobody knows at the store that the call will collect. So each frame keeps snapshots from before
// its last few instructions, and they become a passage when a collection visits the frame. Calls
// are stepped over: a callee has passages of its own. Every word that is shown was read from the
// simulator or told by the collector, so a planted bug looks as it really is.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "target/x64/frame.h"
#include "viz/run/collections.h"

namespace rootwalk::viz {

// The simulated machine, as it is now.
struct MachineView {
  std::function<std::uint64_t(machine::Register)> general;
  std::function<std::uint64_t(Address)> word_at;  // 0 where there is no memory.
};

// ---- What is seen of a passage while it runs ----

// A frame's *places* are the 16 general registers, and then the words of its slots that are shown.
struct FrameLayout {
  FrameLayout(const Compilation& compilation, ir::FunctionId function);

  struct Word {
    machine::FrameAddress address;
    ir::ValueId local;  // The alloca that it is part of, if any.
  };
  static constexpr std::uint32_t registers = 16;

  ShownFunction shown;
  std::vector<Word> words;  // From high addresses to low.
  std::uint32_t words_left_out = 0;
};

// The frame just before one instruction.
struct Snapshot {
  Address address = 0;
  const emit::EncodedInstruction* encoded = nullptr;
  const machine::Instruction* instruction = nullptr;
  std::vector<std::uint64_t> contents;  // Of each place.
  // For each, the object that it points into. Those before the call are found at the collection.
  std::vector<runtime::Census::Entry> objects;
};

struct SeenRoot {
  RootWord word;
  std::string base_place;
  std::uint64_t after = 0;  // With its tag, when the call's last collection has ended.
  runtime::Census::Entry object;
};

struct SeenPassage {
  const FrameLayout* layout = nullptr;
  std::vector<Snapshot> snapshots;
  std::size_t call = 0;  // Among those.
  std::uint32_t site = no_index;
  std::uint64_t first_collection = 0;
  std::uint64_t last_collection = 0;
  std::vector<SeenRoot> roots;
  bool is_stopped = false;

  bool has_resumed() const { return snapshots.size() > call + 1; }
};

// In passage_steps.cpp. Works out what each instruction did, and which value each place holds.
Passage tell_passage(const SeenPassage& seen, SiteRecorder& sites);

// ---- Watching the run ----

// It keeps a few passages: for each call in the code and each way that it ends, the first in which
// a root moves, and the first in which a stale pointer is read.
class PassageRecorder {
 public:
  PassageRecorder(const Compilation& compilation, SiteRecorder& sites,
                  const runtime::Census& census)
      : compilation_(compilation), sites_(sites), census_(census) {}

  void step(Address instruction, const MachineView& view);  // Before it runs.
  void take(const runtime::Event& event);                   // After the census has.
  // Ends the passages that are under way. No instruction may be left out but after this.
  void finish(bool is_stopped = false);

  bool has_enough() const;
  bool has_news() const { return !news_.empty(); }
  std::vector<Passage> take_news() { return std::exchange(news_, {}); }

 private:
  // What is known of an address. It has no layout unless one of the page's instructions starts
  // there.
  struct Code {
    const FrameLayout* layout = nullptr;
    const emit::EncodedInstruction* encoded = nullptr;
    const machine::Instruction* instruction = nullptr;
    bool has_frame = false;
  };

  // A function that is running, or waiting for a call.
  struct Activation {
    const FrameLayout* layout = nullptr;
    Address stack_pointer = 0;
    std::vector<Snapshot> recent;  // Since the last call in which there was a collection.
    std::optional<SeenPassage> passage;
  };

  Code find_code(Address address);
  Activation* find_activation(const Code& code, Address stack_pointer);
  void leave_activation();
  void find_objects(Snapshot& snapshot) const;
  void visit(const runtime::FrameVisited& frame);
  void add_root(const runtime::Root& root, Address new_base, Address new_derived);
  void end_passage(Activation& activation);

  const Compilation& compilation_;
  SiteRecorder& sites_;
  const runtime::Census& census_;
  std::map<ir::FunctionId, FrameLayout> layouts_;
  std::unordered_map<Address, Code> code_;
  std::vector<Activation> stack_;  // The innermost is last.
  std::uint64_t instructions_ = 0;

  std::uint64_t collection_ = 0;
  runtime::ValueFormat values_;
  runtime::CodePoint call_;         // Of the frame that the collector is visiting,
  SeenPassage* visited_ = nullptr;  // and its passage, if it has one.

  // Sites, with whether the call threw, and whether a stale pointer was read.
  std::set<std::tuple<std::uint32_t, bool, bool>> kept_;
  std::vector<Passage> news_;
};

}  // namespace rootwalk::viz
