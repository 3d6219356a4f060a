// The functions on which liveness and relocation are drilled. A `Flow` is made for algorithms, and
// is hard to write or read. So a drill keeps the *code* of each block, as a list of events:
//
//     block 0: define r0; safepoint 0; use 0 of r0; return
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "course/drills/passes/questions.h"
#include "passes/steps/flow.h"

namespace rootwalk::course::questions {

struct Event {
  enum class Kind : std::uint8_t { Definition, Use, Safepoint };

  Kind kind = Kind::Safepoint;
  std::uint32_t reference = 0;  // That it defines or uses.
  bool is_on_unwind_edge = false;
  std::uint32_t number = 0;  // Of the use or safepoint. `Code` fills this in.

  bool is(Kind wanted, std::uint32_t of) const { return kind == wanted && reference == of; }
};

struct CodeBlock {
  std::vector<Event> events;
  std::vector<std::uint32_t> successors;
};

// Just before an event, or after the block's last.
struct Spot {
  std::uint32_t block = 0;
  std::size_t event = 0;
};

// The blocks, and the same as a Flow. They must keep the promises of flow.h.
class Code {
 public:
  explicit Code(std::vector<CodeBlock> written);
  Code(const Code&) = delete;  // The Flow points into it.
  Code& operator=(const Code&) = delete;

  steps::Flow flow() const { return {flow_blocks_, safepoints_, references_, uses_}; }

  std::vector<CodeBlock> blocks;
  Edges successors;
  Edges predecessors;
  std::vector<Spot> safepoint_spots;
  std::vector<Spot> use_spots;

 private:
  std::vector<steps::FlowBlock> flow_blocks_;
  std::vector<steps::FlowSafepoint> safepoints_;
  std::vector<steps::FlowReference> references_;
  std::vector<steps::FlowUse> uses_;
  Edges uses_of_;  // By reference.
};

// Has `examine` call the learner's step, and judge its answer, on one function after another.
using Examine = Finding (*)(const Code& code, const pipeline::Steps& yours);
void ask_about_code(const Drilling& drilling, const std::string& activity, Examine examine);

}  // namespace rootwalk::course::questions
