// Debug information: lines in messages, the names of variables, and which files may be shown.
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ir/debug_info.h"
#include "ir/printer.h"
#include "ir/variables.h"
#include "tests/support/support.h"

namespace rootwalk {
namespace {

const std::string program = "long f(Node first) {\n  collect();\n}\n";

// !10 and !11 are the variables `a` and `b`; !12 is `inner`, of a block that has no instruction.
std::string with_nodes(const std::string& body, const std::string& file = "") {
  return "declare void @collect()\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)\n"
         "define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) !dbg !2 {\n" +
         body + "\n}\n!1 = !DIFile(filename: \"src/f.c\", directory: \"/home\"" + file + R"()
!0 = distinct !DICompileUnit(file: !1)
!2 = distinct !DISubprogram(name: "f", file: !1, line: 1)
!3 = !DILocation(line: 2, column: 3, scope: !2)
!4 = distinct !DILexicalBlock(scope: !2, file: !1)
!10 = !DILocalVariable(name: "a", scope: !2, type: !20)
!11 = !DILocalVariable(name: "b", scope: !2)
!12 = !DILocalVariable(name: "inner", scope: !4)
!20 = !DICompositeType(tag: DW_TAG_structure_type, size: 448, elements: !{!21})
!21 = !DIDerivedType(tag: DW_TAG_member, name: "items", baseType: !22, size: 384, offset: 64)
!22 = !DICompositeType(tag: DW_TAG_array_type, size: 384,
                       elements: !{!DISubrange(count: 2), !DISubrange(count: 3)})
)";
}

std::string assign(const std::string& node, const std::string& value,
                   const std::string& expression = "") {
  return "#dbg_value(ptr addrspace(1) " + value + ", " + node + ", !DIExpression(" + expression +
         "), !3)\n";
}

const std::string collect = "call void @collect(), !dbg !3\n";

// The variables that hold %p during the body's one call.
std::string holding_p(const std::string& body) {
  const ir::Module module = test::parse_module(with_nodes(body));
  const ir::Function& function = module.functions[ir::FunctionId{0}];
  for (const ir::ValueId value : function.values.ids()) {
    if (function[value].is_call()) return ir::Variables(module, function).holding({0}, value);
  }
  return "no call";
}

TEST(DebugInfo, AValueIsNamedByTheVariablesThatHoldItThere) {
  const std::string end = collect + "ret void";
  EXPECT_EQ(holding_p(assign("!10", "%p") + assign("!11", "%p") + end), "a = b");
  EXPECT_EQ(holding_p(assign("!10", "%p") + assign("!11", "%p") + assign("!10", "null") + end),
            "b");
  EXPECT_EQ(holding_p(collect + assign("!10", "%p") + "ret void"), "");
  EXPECT_EQ(holding_p(assign("!12", "%p") + end), "");
  EXPECT_EQ(holding_p(assign("!10", "%p", "DW_OP_plus_uconst, 8") + end), "");
  EXPECT_EQ(holding_p(assign("!10", "%p", "DW_OP_LLVM_fragment, 384, 64") + end), "a.items[1][2]");
  EXPECT_EQ(holding_p("call void @llvm.dbg.value(metadata ptr addrspace(1) %p, metadata !11, "
                      "metadata !DIExpression()), !dbg !3\n" +
                      end),
            "b");
}

TEST(DebugInfo, AVariableMustHoldTheValueOnEveryPath) {
  const std::string start = assign("!10", "%p") + assign("!11", "%p");
  const std::string change = assign("!10", "%q");
  EXPECT_EQ(holding_p(start + "br i1 %c, label %then, label %end\nthen:\n" + change +
                      "br label %end\nend:\n" + collect + "ret void"),
            "b");
  EXPECT_EQ(holding_p(start + "br label %loop\nloop:\n" + collect + change + "br label %loop"),
            "b");
}

Ancestry with_files(std::map<std::string, std::string> files, bool is_generated = false) {
  return {[files = std::move(files)](const std::string& path) {
            return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
          },
          is_generated};
}

const std::string checksum =
    ", checksumkind: CSK_MD5, checksum: \"a470e0e75912da24b79e2794e777679b\"";

TEST(DebugInfo, EvenAnInstructionThatIsRefusedHasItsSourceLine) {
  const std::string text = with_nodes("%x = va_arg ptr null, i32, !dbg !3\nret void", checksum);
  const Diagnostic error{Severity::Error, {static_cast<std::uint32_t>(text.find("va_arg"))}, "no"};
  const std::string in_ir = "%x = va_arg ptr null, i32, !dbg !3\n     ^\n";
  const std::string in_source = "  collect();\n  ^\n";
  EXPECT_EQ(render(Source("f.ll", text, with_files({{"/home/src/f.c", program}})), error),
            "f.ll:4:6: error: no\n" + in_ir + "src/f.c:2:3: in the source\n" + in_source);
  EXPECT_EQ(render(Source("f.ll", text, with_files({{"src/f.c", program}}, true)), error),
            "src/f.c:2:3: error: no\n" + in_source + "f.ll:4:6: in the IR\n" + in_ir);
}

TEST(DebugInfo, AFileIsShownOnlyIfItIsTheOneThatWasCompiled) {
  const auto is_shown = [](const std::string& fields, const std::string& path,
                           const std::string& text) {
    const Source source("work/f.ll", with_nodes("ret void", fields), with_files({{path, text}}));
    return source.debug_info().text_of({0}) != nullptr;
  };
  EXPECT_TRUE(is_shown(checksum, "/home/src/f.c", program));
  EXPECT_FALSE(is_shown(checksum, "/home/src/f.c", "\n" + program));
  EXPECT_FALSE(is_shown("", "/home/src/f.c", program));
  EXPECT_TRUE(is_shown("", "work/f.c", program));
  EXPECT_TRUE(is_shown(", source: \"long f;\"", "", ""));
}

TEST(DebugInfo, NodesThatAreMissingOrInACycleAreHarmless) {
  const std::string nodes = R"(!30 = !DILocation(line: 5, scope: !31, inlinedAt: !30)
!31 = !DILexicalBlock(scope: !31, file: !1)
!32 = !DILocalVariable(name: "odd", scope: !31, type: !33)
!33 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !33)
)";
  const ir::Module module = test::parse_module(
      with_nodes(
          "#dbg_value(ptr addrspace(1) %p, !32, !DIExpression(DW_OP_LLVM_fragment, 0, 64), !30)\n"
          "#dbg_value(ptr addrspace(1) %q, !1, !2, !4)\n#dbg_value()\n"
          "call void @collect(), !dbg !30\nret void, !dbg !10") +
      nodes);
  const ir::Function& function = module.functions[ir::FunctionId{0}];
  EXPECT_EQ(ir::Variables(module, function).holding({0}, {3}), "odd");
  EXPECT_EQ(source_name(module, function, {1}), "%q");
  EXPECT_FALSE(ir::source_line(module, function, {4}));
}

}  // namespace
}  // namespace rootwalk
