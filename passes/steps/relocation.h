// Relocation: giving a reference a new name each time that its object may have moved.
//
// An SSA value never changes, but a collection changes where a reference points. So each safepoint
// gives a new name to every reference that is live across it, and each use must read the latest
// name. Where paths with different names meet, a phi must merge them. In this way `%box`, the
// *original*, is joined by `%box.relocated` and `%box.merged`. Together they are its *family*.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "passes/steps/flow.h"

namespace rootwalk::steps {

// The references that are live at each place.
struct LiveSets {
  std::span<const std::span<const std::uint32_t>> live_in;  // By block.
  std::span<const std::span<const std::uint32_t>> across;   // By safepoint.
};

enum class VersionKind : std::uint8_t { Original, Relocated, Merged };

// One of the names in a family. The use, relocate or merge that holds this says which family.
struct Version {
  VersionKind kind = VersionKind::Original;
  std::uint32_t index = 0;  // Into `relocates` or `merges`.
};

// Becomes a gc.relocate.
struct Relocate {
  std::uint32_t safepoint = 0;
  std::uint32_t reference = 0;
  Version before;  // What the collector is handed.
};

// Becomes a phi, unless only one name ever reaches it.
struct Merge {
  std::uint32_t block = 0;
  std::uint32_t reference = 0;
};

// A merge has one for each edge into its block.
struct MergeInput {
  std::uint32_t merge = 0;
  std::uint32_t predecessor = 0;
  Version version;
};

struct Relocations {
  std::vector<Relocate> relocates;
  std::vector<Merge> merges;
  std::vector<MergeInput> merge_inputs;
  std::vector<Version> uses;  // What each use reads.
};

// Fills in `answer`, which starts with no relocates or merges and every use reading the original.
//
//   - There is one Relocate for each reference in `live.across`, and no other.
//   - Each use, and each Relocate's `before`, reads the latest name on every path to it. A merge
//     counts as the latest name if each of its inputs is, at the end of that input's predecessor.
//   - Needless merges are harmless, so long as the reference is defined on every path to the block.
//
// Relocates, merges and their inputs may come in any order.
void plan_relocations(const Flow& flow, const LiveSets& live, Relocations& answer);

}  // namespace rootwalk::steps
