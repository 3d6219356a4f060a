// The table of library functions, against LLVM's own table and the C library's headers.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <regex>

#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"
#include "tests/support/support.h"

namespace rootwalk::passes {
namespace {

// The prototypes of TargetLibraryInfo.td in our letters, as they are on x86-64 Linux.
std::map<std::string, std::string> read_llvms_table() {
  const std::map<std::string, char> letters = {
      {"Void", 'v'},   {"Int16", 's'},   {"Int", 'i'},   {"Int32", 'i'},
      {"Long", 'l'},   {"LLong", 'l'},   {"Int64", 'l'}, {"SizeT", 'l'},
      {"SSizeT", 'l'}, {"IntPlus", 'n'}, {"IntX", 'n'},  {"Flt", 'f'},
      {"Dbl", 'd'},    {"Ptr", 'p'},     {"Ellip", '.'}, {"Floating", 'r'}};
  const std::string text = test::read_file(LLVM_LIBRARY_TABLE);
  const std::regex row(R"x(TargetLibCall<\s*"([^"]+)"([^>]*)>)x");
  const std::regex word(R"(\w+)");
  std::map<std::string, std::string> table;
  for (auto at = std::sregex_iterator(text.begin(), text.end(), row); at != decltype(at)(); ++at) {
    std::string& prototype = table[at->str(1)];
    const std::string types = at->str(2);
    for (auto type = std::sregex_iterator(types.begin(), types.end(), word);
         type != decltype(type)(); ++type) {
      const auto known = letters.find(type->str());
      prototype += type->str() == "Same"    ? prototype.back()
                   : known != letters.end() ? known->second
                                            : '?';
    }
  }
  return table;
}

// Some of LLVM's rows allow any integer, or any floating-point type.
bool is_allowed_by(std::string_view theirs, std::string_view ours) {
  return std::ranges::equal(theirs, ours, [](char their, char our) {
    return their == our || (their == 'n' && (our == 'i' || our == 'l')) ||
           (their == 'r' && (our == 'f' || our == 'd'));
  });
}

TEST(LibraryFunctions, HaveThePrototypesOfLlvmsTableOrElseOfTheHeaders) {
  const std::map<std::string, std::string> table = read_llvms_table();
  std::string source = "#define _GNU_SOURCE\n";
  for (const char* header : {"assert", "ctype", "errno", "math", "stdio", "stdlib", "string",
                             "strings", "time", "unistd"}) {
    source += fmt::format("#include <{}.h>\n", header);
  }
  std::vector<std::string_view> others;
  for (const LibraryFunction& function : library_functions()) {
    const auto row = table.find(std::string(function.name));
    if (row != table.end()) {
      EXPECT_PRED2(is_allowed_by, row->second, function.prototype) << function.name;
    } else {
      source += fmt::format("void* use{0} = {0};\n", function.name);
      others.push_back(function.name);
    }
  }
  const ir::Module module = test::parse_module(
      test::succeed({{"clang-22", "-xc", "-", "-S", "-emit-llvm", "-o", "-"}, source}));
  for (const std::string_view name : others) {
    EXPECT_TRUE(find_library_function(module, module.globals[module.find_global(name)])) << name;
  }
}

CallKind kind_of_first(const std::string& declarations) {
  const ir::Module module = test::parse_module(declarations);
  return LeafCalls(module).classify(ir::GlobalId{0});
}

TEST(LibraryFunctions, AreNoLeavesWithAnotherPrototype) {
  EXPECT_EQ(kind_of_first("declare i32 @remove(ptr)"), CallKind::Library);
  EXPECT_EQ(kind_of_first("declare void @remove(ptr addrspace(1), i64)"), CallKind::External);
  EXPECT_EQ(kind_of_first("declare double @log(double)"), CallKind::Library);
  EXPECT_EQ(kind_of_first("declare void @log(ptr)"), CallKind::External);
  EXPECT_EQ(kind_of_first("declare i32 @printf(ptr)"), CallKind::External);
}

TEST(LibraryFunctions, AreNoLeavesIfTheyCanRunACallback) {
  EXPECT_EQ(kind_of_first("declare i32 @fork()"), CallKind::External);
  EXPECT_EQ(kind_of_first("declare i32 @fputs(ptr, ptr)"), CallKind::Callback);
  EXPECT_EQ(kind_of_first("declare i32 @puts(ptr)"), CallKind::Library);
  EXPECT_EQ(kind_of_first("declare i32 @puts(ptr)\ndeclare ptr @fopencookie(ptr, ptr, ptr)"),
            CallKind::Callback);
}

TEST(LibraryFunctions, TheRuntimesPrintsAreLeavesOnlyWhenPrintfIs) {
  for (const std::string print :
       {"declare void @rw_print_i64(i64)\n", "declare void @rw_print_f64(double)\n"}) {
    EXPECT_EQ(kind_of_first(print), CallKind::RuntimeLeaf);
    EXPECT_EQ(kind_of_first(print + "declare ptr @fopencookie(ptr, ptr, ptr)"), CallKind::Callback);
  }
}

}  // namespace
}  // namespace rootwalk::passes
