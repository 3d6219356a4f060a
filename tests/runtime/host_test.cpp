// The host interface. A process has one run, so each test makes its run in a child.
#include "runtime/host.h"
#include "runtime/object.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/format/elf_reader.h"
#include "tests/support/support.h"

namespace rootwalk::runtime {
namespace {

using testing::ExitedWithCode;

// The system's loader stands in for the emitter's.
[[noreturn]] void run(const char* function, Options options) {
  void* main = dlsym(dlopen(MODULE_FILE, RTLD_NOW), function);
  Dl_info loaded{};
  if (dladdr(main, &loaded) == 0) std::abort();
  const auto* base = static_cast<const std::uint8_t*>(loaded.dli_fbase);

  const std::string text = test::read_file(MODULE_FILE);
  const std::vector<std::uint8_t> bytes(text.begin(), text.end());
  const elf::Reader file(bytes);
  const elf::SectionHeader& section = file.sections()[file.sections_named(".llvm_stackmaps").at(0)];
  LoadedModule module{{base + section.address, section.size}};
  for (const auto& [name, address, size] : file.symbols(elf::SymbolType::Function)) {
    module.functions.push_back(
        {"hosted." + std::string(name), reinterpret_cast<Address>(base + address.offset), size});
  }
  add_module(std::move(module));

  const std::vector<std::string> arguments(42, "argument");
  run_main({.main = reinterpret_cast<Procedure>(main)}, arguments, std::move(options));
}

TEST(Host, FindsTheInterfaceAndNothingElse) {
  for (const char* name :
       {"rw_alloc", "rw_poll_requested", "__llvm_deoptimize", "_Unwind_Resume"}) {
    EXPECT_EQ(find_symbol(name), dlsym(RTLD_DEFAULT, name)) << name;
  }
  EXPECT_EQ(find_symbol("printf"), nullptr);
}

TEST(Host, TellsACollectionInOrderAndStopsAtMain) {
  Options options;
  options.hooks.sink = [](const Event& event) {
    // Allocated, Began, Frame, Read, Copied, reWritten, Scanned, Ended.
    std::fputc("ABFRCWSE......"[event.index()], stderr);
    if (const auto* ended = std::get_if<CollectionEnded>(&event)) {
      std::fprintf(stderr, " %zu frame, %zu objects", ended->frames, objects_in(ended->to).size());
    }
  };
  EXPECT_EXIT(run("two_nodes", options), ExitedWithCode(42), "^AAABFR+CW+CSSE 1 frame, 2 objects$");
}

TEST(Host, LogUsesTheHostsWords) {
  Options options{.log = true};
  options.hooks.describe_code = [](const CodePoint&) { return "list.ll:3\x1b"; };
  options.hooks.describe_location = [](const CodePoint&, std::uint32_t) { return "%value"; };
  EXPECT_EXIT(run("two_nodes", options), ExitedWithCode(42),
              R"(frame of @hosted.two_nodes\+0x[0-9a-f]+ \(list.ll:3\\1B\).*%value in \[rsp\+)");
}

TEST(Host, AnUpdaterThatForgetsLeavesAStalePointer) {
  Options options{.stress = 1};
  options.hooks.update_roots = [](std::span<const steps::RootPair> pairs, steps::MoveObject move) {
    for (const steps::RootPair& pair : pairs) {
      if (pair.base == pair.derived && *pair.base != 0) *pair.base = move(*pair.base);
    }
  };
  options.hooks.sink = [](const Event& event) {
    if (const auto* use = std::get_if<StaleUse>(&event)) {
      std::fprintf(stderr, "event: collection %lu, in %s, record %d", use->collection,
                   std::string(use->stack[0].function).c_str(),
                   use->stack_then[0].record != nullptr);
    }
  };
  EXPECT_EXIT(run("two_nodes", options), ExitedWithCode(3),
              "stale pointer.*event: collection 4, in hosted.show, record 1");
}

TEST(Host, AnUpdaterThatMovesADerivedPointerIsStopped) {
  Options options;
  options.hooks.update_roots = [](std::span<const steps::RootPair> pairs, steps::MoveObject move) {
    for (const steps::RootPair& pair : pairs) move(*pair.derived);
  };
  EXPECT_EXIT(run("two_nodes", options), ExitedWithCode(4), "the root updater asked to move");
}

TEST(Host, AWalkThatLeavesOutARootIsStopped) {
  Options options;
  options.hooks.walk_stack = [](steps::Frame frame, steps::Stack& stack) {
    stack.visit(frame, {});
  };
  EXPECT_EXIT(run("two_nodes", options), ExitedWithCode(7), "one pair for each root");
}

TEST(Host, ACollectorThatBreaksItsContractIsStopped) {
  static constexpr steps::Heap::Move never_forward = [](steps::Heap& heap, steps::Object object) {
    return heap.allocate(object.header()).address;
  };
  const std::pair<steps::CopyAndScan, const char*> cases[] = {
      {[](steps::Heap& /*heap*/) {}, "without calling move_roots"},
      {[](steps::Heap& heap) {
         heap.move_roots(never_forward);
         heap.move_roots(never_forward);
       },
       "move_roots twice"},
      {[](steps::Heap& heap) {
         while (true) heap.allocate(steps::Header::make(0, 100));
       },
       "has filled the new space"},
      {[](steps::Heap& heap) { heap.target_of(heap.next_copy()); }, "which is in no field"},
  };
  for (const auto& [step, words] : cases) {
    Options options;
    options.hooks.copy_and_scan = step;
    const std::string report = words;
    EXPECT_EXIT(run("two_nodes", options), ExitedWithCode(7), report);
  }
}

// GoogleTest has a catch (...) around this.
TEST(Host, AThrowNeverReachesTheHost) {
  EXPECT_EXIT(run("throw_to_the_host", {}), ExitedWithCode(6),
              "in @hosted.throw_to_the_host: uncaught exception");
}

}  // namespace
}  // namespace rootwalk::runtime
