// The format of the program's values, and how the log and the reports speak of a word.
//
// A format may be stated in three places: by a host, in the note of any object file, and by a call
// of rw_set_value_format. A collector that believed the wrong one would change numbers and miss
// references. So all that are stated must be the same.
#include <string>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk_roots.h"

namespace rootwalk::runtime {
namespace {

constinit ValueFormat agreed;

std::string as_options(const ValueFormat& format) {
  std::string tags = formatted("--tag-bits=%#lx", format.tag_bits);
  if (format.number_mask == 0) return tags;
  return tags + formatted(" --numbers=%#lx:%#lx", format.number_mask, format.number_pattern);
}

void agree_with(const ValueFormat& format) {
  if (format == ValueFormat{} || format == agreed) return;
  if (agreed != ValueFormat{}) {
    stop(StopStatus::Misuse,
         formatted("the parts of this program disagree about its values: one has '%s', and another "
                   "'%s'",
                   as_options(agreed).c_str(), as_options(format).c_str()));
  }
  agreed = format;
}

}  // namespace

ValueFormat value_format() {
  agree_with(options().values);
  for (const ValueFormat& format : stated_value_formats()) agree_with(format);
  return agreed;
}

std::string with_tag(Address tag) { return tag == 0 ? "" : formatted(" with the tag %#lx", tag); }

std::string describe_inert_word(Address word) {
  if (word == 0) return "";
  if (agreed.is_number(word)) return "a number";
  const Address address = agreed.untagged(word);
  if (address == 0) return "only a tag";
  const std::string name = name_static(address);
  return name.empty() ? "not in the heap" : name + with_tag(agreed.tag_of(word));
}

extern "C" void rw_set_value_format(std::uint64_t tag_bits, std::uint64_t number_mask,
                                    std::uint64_t number_pattern) {
  if ((number_pattern & ~number_mask) != 0) {
    stop(StopStatus::Misuse, "rw_set_value_format: the pattern has bits that are not in the mask");
  }
  const Exclusive exclusive;
  agree_with({tag_bits, number_mask, number_pattern});
}

}  // namespace rootwalk::runtime
