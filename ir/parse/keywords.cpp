#include "ir/parse/keywords.h"

#include <algorithm>
#include <span>

#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// In the order of their ids.
constexpr std::string_view type_names[] = {"void", "token", "metadata", "i1",     "i8", "i16",
                                           "i32",  "i64",   "float",    "double", "ptr"};

constexpr std::string_view flags =
    "nsw nuw nusw exact inbounds inrange disjoint nneg samesign volatile atomic "
    "fast nnan ninf nsz arcp contract afn reassoc";

constexpr std::string_view properties =
    "align captures dereferenceable elementtype memory readnone readonly writeonly argmemonly "
    "inaccessiblememonly inaccessiblemem_or_argmemonly";

// With those of ir/attribute.h and the unsupported ones below, these are all of LLVM 22's. None
// changes what a right program does. Each is a promise that an optimizer may use, a hint, a request
// to a pass that has already run, or a defence against a wrong program.
constexpr std::string_view harmless_attributes =
    "allocalign allockind allocptr allocsize alwaysinline builtin byref convergent "
    "coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind "
    "denormal_fpenv dereferenceable_or_null disable_sanitizer_instrumentation flatten "
    "fn_ret_thunk_extern hot immarg initializes inlinehint jumptable minsize "
    "mustprogress nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate "
    "noext nofpclass noimplicitfloat noinline nomerge nonlazybind nooutline noprofile norecurse "
    "noredzone nosanitize_bounds nosanitize_coverage null_pointer_is_valid optdebug optforfuzzing "
    "optnone optsize presplitcoroutine range safestack sanitize_address sanitize_alloc_token "
    "sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability "
    "sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack "
    "skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp "
    "uwtable vscale_range willreturn writable";

struct UnsupportedWords {
  std::string_view construct;
  std::string_view words;
};

constexpr UnsupportedWords unsupported_words[] = {
    {"type", "half bfloat fp128 x86_fp80 ppc_fp128 x86_mmx x86_amx"},
    {"scalable vector", "vscale"},
    {"instruction", "atomicrmw cmpxchg indirectbr callbr va_arg"},
    {"Windows funclet instruction", "catchswitch catchpad catchret cleanuppad cleanupret"},
    {"inline assembly", "asm module"},
    {"thread-local storage", "thread_local"},
    {"constant", "blockaddress ptrauth"},
    {"attribute",
     "alignstack hybrid_patchable inalloca naked preallocated swiftasync swifterror swiftself"},
    {"function data", "prefix prologue"},
    {"indirect function", "ifunc"},
};

NameTable<Keyword> make_keywords() {
  NameTable<Keyword> table;
  const auto add = [&](std::string_view words, WordClass word_class, std::size_t value = 0) {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find(' '));
      static_cast<Keyword&>(table[hashed(word)]) = {word_class, static_cast<std::uint8_t>(value)};
      words.remove_prefix(std::min(word.size() + 1, words.size()));
    }
  };
  const auto add_numbered = [&](std::span<const std::string_view> words, WordClass word_class) {
    for (std::size_t at = 0; at < words.size(); ++at) add(words[at], word_class, at);
  };
  add_numbered(type_names, WordClass::Type);
  add_numbered(opcode_names, WordClass::Opcode);
  add_numbered(attribute_names, WordClass::Attribute);
  add("gc.result gc.relocate", WordClass::None);  // In text these are calls.
  add("ptrtoaddr", WordClass::Opcode, static_cast<std::size_t>(Opcode::PtrToInt));
  add("tail musttail notail", WordClass::Opcode, static_cast<std::size_t>(Opcode::Call));
  add(flags, WordClass::Flag);
  add(properties, WordClass::Property);
  add(harmless_attributes, WordClass::Harmless);
  for (std::size_t at = 0; at < std::size(unsupported_words); ++at) {
    add(unsupported_words[at].words, WordClass::Unsupported, at);
  }
  return table;
}

}  // namespace

const NameTable<Keyword>& keywords() {
  static const NameTable<Keyword> table = make_keywords();
  return table;
}

std::string_view unsupported_construct(Keyword keyword) {
  return unsupported_words[keyword.value].construct;
}

}  // namespace rootwalk::ir
