// Judges: what a right answer must do besides being safe.
//
// The root checker and a run under stress show that the code is safe. But so is code that keeps
// everything alive, polls everywhere and stores every value again. A judge reads the accounts of
// two compilations of one program, ours and the learner's, and throws an Error where the learner's
// missed the point. Both are the same up to the learner's step, so an id means the same in both.
#pragma once

#include "pipeline/pipeline.h"

namespace rootwalk::driver::learn {

using Judge = void (*)(const pipeline::Work& ours, const pipeline::Work& yours);

void judge_liveness(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_bases(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_hand_written_statepoint(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_polls(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_stores(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_slots(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_records(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_encoding(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_decoding(const pipeline::Work& ours, const pipeline::Work& yours);
void judge_collecting(const pipeline::Work& ours, const pipeline::Work& yours);

}  // namespace rootwalk::driver::learn
