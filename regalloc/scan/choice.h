// The scan's two choices: which free register a value gets, and which value gives one up. Any
// answer would be correct, and these aim at few moves and few reloads.
#pragma once

#include "regalloc/scan/state.h"

namespace rootwalk::regalloc {

// A free register for the value, or None if there is none `among` these. `suggested` is second best
// to the value's hint.
Register choose_free(const ScanState& scan, VirtualId value, RegisterSet among,
                     Register suggested = Register::None);

// Of some occupied registers, the one whose value is next used farthest from `point`.
Register choose_victim(const ScanState& scan, RegisterSet among, Point point);

}  // namespace rootwalk::regalloc
