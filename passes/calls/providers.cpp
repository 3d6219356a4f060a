#include "passes/calls/providers.h"

#include <array>

namespace rootwalk::passes {

namespace {

struct Wording {
  std::string_view name;
  std::string_view reason;
};

constexpr std::array<Wording, provider_count> wordings{{
    {"known call", "the callee is known to touch no memory that the program can see"},
    {"attributes", "the call's memory attributes rule it out"},
    {"immutable", "the location never changes"},
    {"types", "their !tbaa types never share memory"},
    {"scopes", "one is !noalias with the other's !alias.scope"},
    {"distinct objects", "they are in different objects"},
    {"disjoint offsets", "they are different bytes, counted from the same address"},
    {"argument extents", "the bytes that the call's arguments name lie elsewhere"},
    {"fresh object", "the object is new, and nothing else can know its address yet"},
    {"nobody", "nothing rules it out"},
}};

}  // namespace

std::string_view name_of(Provider provider) {
  return wordings[static_cast<std::size_t>(provider)].name;
}

std::string_view describe(Provider provider) {
  return wordings[static_cast<std::size_t>(provider)].reason;
}

}  // namespace rootwalk::passes
