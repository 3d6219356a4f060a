// GC transitions: calls that leave compiled code, and may not come back for a long time.
//
// Such a call goes through the trampoline rw_call_foreign (doors.S), which saves the registers and
// steps out of the handshake. Collections then go on without the thread, and rewrite its frames
// while it sits in `read`. But they can't rewrite the address that `read` was given. So each
// argument that points into an object *pins* it: that object stays where it is until the call ends.
#include "runtime/threads/threads.h"

#include <cstring>

#include "runtime/code/modules.h"
#include "runtime/format/transition.h"
#include "runtime/handlers.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {
namespace {

using State = Handshake::State;

std::uint32_t info_of(const Registers& call) {
  std::uint32_t info = 0;
  const Address nop = call.general[dwarf::return_address];
  std::memcpy(&info, bytes_at(nop + transition::nop_opcode.size(), sizeof info), sizeof info);
  return info;
}

// Whether the thread should step out for this call.
bool prepare_call(Registers& call) {
  if (!the_system().adapt_foreign_call(call)) return false;
  // A thread that the runtime has never met holds up nobody, and one that is not running is in a
  // signal handler.
  return this_thread.state == State::Running && !Exclusive::is_held();
}

}  // namespace

extern "C" void rootwalk_on_foreign_call(Registers& call) {
  constexpr Address just_jump = -1;
  constexpr Address stack_alignment = 16;
  Address& answer = call.general[dwarf::r10];
  answer = just_jump;
  if (!prepare_call(call)) return;
  answer = (transition::stack_bytes_in(info_of(call)) + stack_alignment - 1) / stack_alignment *
           stack_alignment;
  this_thread.has_made_foreign_call = true;
  this_thread.stand_at({&call, StoppedAt::ForeignCall});
  handshake().step_out(this_thread);
  if (this_thread.state == State::Busy) {  // Only a learner's protocol leaves it so.
    stop(StopStatus::Misuse,
         "the protocol's step_out left this thread not marked as stopped, so a collection would "
         "have to wait for as long as it stays in foreign code");
  }
}

// After a callback the thread is running already. It must not stop here then, because the result
// may be a reference, which is no root.
extern "C" void rootwalk_on_foreign_return() { enter_program(); }

// ---- For a collection ----

CodePoint find_callee(const Registers& call) {
  return find_instruction(the_system().original_callee(call.general[dwarf::r11]));
}

void pin_arguments(const Registers& call, ThreadNumber thread, std::vector<PinRequest>& pins) {
  const auto pin = [&](Address word) { pins.push_back({word, Pin::Argument, thread, &call}); };
  const std::size_t register_count = transition::registers_in(info_of(call));
  const std::size_t stack_bytes = transition::stack_bytes_in(info_of(call));
  for (std::size_t i = 0; i < register_count; ++i) pin(call.general[dwarf::argument_registers[i]]);
  for (std::size_t i = 0; i < stack_bytes / word_size; ++i)
    pin(*word_at(call.general[dwarf::rsp] + i * word_size));
}

void pin_arguments(const Frame& frame, ThreadNumber thread, std::vector<PinRequest>& pins) {
  if (frame.site().point.address != the_system().return_address_in_trampoline()) return;
  const void* saved = bytes_at(frame.value_of(dwarf::rbp), sizeof(Registers));
  pin_arguments(*static_cast<const Registers*>(saved), thread, pins);
}

}  // namespace rootwalk::runtime
