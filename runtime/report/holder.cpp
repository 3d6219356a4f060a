#include "runtime/report/holder.h"

#include <algorithm>
#include <optional>

#include "runtime/code/loaded_file.h"
#include "runtime/code/modules.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/backtrace.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t most_holders = 3;

bool is_copy_of(Address pointer, Address word) { return word / word_size == pointer / word_size; }

bool holds(const StackFrame& frame, Address pointer) {
  const auto is_copy = [&](Address word) { return is_copy_of(pointer, word); };
  return std::ranges::any_of(frame.registers, is_copy) || std::ranges::any_of(frame.words, is_copy);
}

bool is_same_function(const CodePoint& a, const CodePoint& b) {
  return a.function_address == b.function_address;
}

}  // namespace

std::vector<std::string> find_holders_in_memory(Address pointer, const Space& heap, Address known) {
  std::vector<std::string> holders;
  const auto search = [&](std::span<const Address> words, const auto& describe) {
    for (const Address& word : words) {
      const auto slot = reinterpret_cast<Address>(&word);
      if (!is_copy_of(pointer, word) || slot == known || holders.size() == most_holders) continue;
      holders.push_back(describe(slot));
    }
  };

  // A pointer field that holds it got it later, from somewhere else.
  for (Address object = first_object(heap); looks_like_object(heap, object);
       object = next_object(object)) {
    const Object view = view_of(object);
    search(view.words.subspan(view.pointer_fields), [&](Address slot) {
      return formatted(
          "field %zu of the object at %#lx, which is raw data: rw_alloc was told of %s",
          (slot - object) / word_size, object, counted(view.pointer_fields, "reference").c_str());
    });
  }
  for (const std::span<const Address> words : words_of_globals()) search(words, name_global);
  // Whoever listens to events keeps old addresses there too.
  if (holders.empty() && !is_watched()) {
    search(words_from_malloc(), [](Address slot) {
      return formatted("memory from malloc at %#lx, which was not given to rw_add_root", slot);
    });
  }
  return holders;
}

// Suppose that main called f, f called g, and g collected. Now f, a little further on, has called
// h, which faults. Then g has returned and h is new; main has not run since. That leaves f, the
// function that has *resumed*. But main may be calling f in a loop, so it is a suspect if it has
// the pointer. And g, if it had no record, may have returned it.
std::vector<CodePoint> find_holding_calls(Address pointer, std::span<const CodePoint> calls_then) {
  std::vector<StackFrame> old_frames = take_backtrace();
  std::erase_if(old_frames, [&](const StackFrame& frame) {
    return std::ranges::none_of(
        calls_then, [&](const CodePoint& call) { return is_same_function(call, frame.point); });
  });
  std::size_t resumed = 0;
  for (std::size_t i = 0; i < old_frames.size(); ++i) {
    const CodePoint& now = old_frames[i].point;
    const bool is_same_call =
        now.is_return_address && std::ranges::count(calls_then, now.address, &CodePoint::address);
    if (!is_same_call) resumed = i;
  }

  std::vector<CodePoint> suspects;
  bool has_passed_resumed = false;
  for (const CodePoint& call : calls_then) {
    const auto is_this = [&](const StackFrame& frame) {
      return is_same_function(call, frame.point);
    };
    const auto is_holder = [&](const StackFrame& frame) {
      return is_this(frame) && holds(frame, pointer);
    };
    const bool is_resumed = !old_frames.empty() && is_this(old_frames[resumed]);
    if (is_resumed && !call.record) suspects.clear();  // It explains the fault by itself.
    has_passed_resumed |= is_resumed;
    const bool is_suspect = has_passed_resumed
                                ? is_resumed || std::ranges::any_of(old_frames, is_holder)
                                : !call.record;
    if (is_suspect) suspects.push_back(call);
  }
  return suspects;
}

}  // namespace rootwalk::runtime
