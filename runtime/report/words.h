// The phrases that the log and the reports share. They use the host's knowledge of the source where
// there is a host, and addresses where there isn't.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/events.h"
#include "runtime/text.h"

namespace rootwalk::runtime {

std::string counted(std::size_t count, const char* noun);  // "1 root", "2 roots"
std::string name_of(const CodePoint& point);               // "@main", "qsort"
std::string place_of(const CodePoint& point);              // "@main+0x2c (list.ll:14:3)"

// "%list in [rsp+8]", "the global at 0x4010". `frame` matters only for a pair or a cell.
std::string base_of(const Root& root, const CodePoint& frame);
std::string derived_of(const Root& root, const CodePoint& frame);

inline constexpr const char* no_record = "no stack map record, so it is taken to hold no roots";

}  // namespace rootwalk::runtime
