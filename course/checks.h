// What the grader asks of an answer besides being safe.
//
// The root checker and a run under stress show that the compiled code is safe. But so is code that
// keeps everything alive, polls everywhere and stores every value again. So an exercise may have a
// judge, a drill and a coach as well.
#pragma once

#include <functional>
#include <string_view>

#include "pipeline/pipeline.h"

namespace rootwalk::course {

// A *judge* reads the accounts of two compilations of one program, ours and the learner's, and
// throws an Error where the learner's missed the point: "your step makes 5 slots for this function,
// where 3 will do". The two are the same up to the learner's step, so an id means the same in both.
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

// A *drill* calls the learner's step directly, with input that no program of ours gives it, such as
// a stack map that is cut short. It throws an Error if the step's answer is wrong. Before each call
// it announces what it is about to try ("decoding ..."), in case the step never comes back.
using Announce = std::function<void(std::string_view)>;
using Drill = void (*)(const pipeline::Steps& yours, const Announce& announce);

void drill_encoding(const pipeline::Steps& yours, const Announce& announce);
void drill_decoding(const pipeline::Steps& yours, const Announce& announce);
void drill_root_updates(const pipeline::Steps& yours, const Announce& announce);

// A *coach* names a mistake in the words of the step's own header. Some mistakes show only several
// stages later, as a fault in machine code that the learner never saw. So a coach wraps the
// learner's step, reads each of its answers, and remarks on whatever breaks a rule of the header.
// It fails nobody: its first remark is shown only if the trial fails anyway.
//
// A process can coach only one answer.
using Remark = std::function<void(std::string_view)>;
using Coach = void (*)(pipeline::Steps& yours, Remark remark);

void coach_relocation(pipeline::Steps& yours, Remark remark);
void coach_slot_assignment(pipeline::Steps& yours, Remark remark);

}  // namespace rootwalk::course
