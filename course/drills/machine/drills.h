// The drills of the steps that put roots in slots and registers, write that down in a stack map,
// and read it back. Each is in the file that has its step's name.
#pragma once

#include "course/drills/drill.h"

namespace rootwalk::course {

void drill_previous_slot(const Drilling& drilling);
void drill_slot_assignment(const Drilling& drilling);
void drill_relocation_records(const Drilling& drilling);
void drill_register_roots(const Drilling& drilling);
void drill_encoding(const Drilling& drilling);
void drill_decoding(const Drilling& drilling);
void drill_root_updates(const Drilling& drilling);

// These hold the stack map of each real program to the same standard.
void judge_encoding(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_decoding(const pipeline::Work& ours, const pipeline::Work& yours);

}  // namespace rootwalk::course
