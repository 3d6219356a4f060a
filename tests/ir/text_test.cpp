// The parser, verifier and printer. A file in text/ is printed in both styles; each paragraph of a
// file in errors/ is refused. The `.expected` file beside it holds what is printed.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "ir/input.h"
#include "ir/printer.h"
#include "tests/support/support.h"

namespace rootwalk::ir {
namespace {

using test::Path;
using testing::HasSubstr;

// The message that refuses a text, or nothing.
std::string refusal(const std::string& text) {
  try {
    print(test::parse_module(text));
    return "";
  } catch (const Error& error) {
    return test::render_all(Source("test.ll", text), error.diagnostics());
  }
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string stem_of(const testing::TestParamInfo<Path>& info) { return info.param.stem(); }
Path expected_file(Path input) { return input.replace_extension(".expected"); }

class Text : public testing::TestWithParam<Path> {
 protected:
  std::string input_ = test::read_file(GetParam());
};

TEST_P(Text, PrintsAsExpected) {
  Diagnostics warnings;
  const Module module = test::parse_module(input_, &warnings);
  std::string text = test::render_all(*module.source, warnings) + print(module);
  for (const Function& function : module.functions) {
    text += "\n; In brief:\n" + FunctionPrinter(module, function).text(Style::Brief);
  }
  test::expect_golden(expected_file(GetParam()), text);
}

TEST_P(Text, ReadsWhatItPrints) {
  const std::string printed = print(test::parse_module(input_));
  EXPECT_EQ(print(test::parse_module(printed)), printed);
}

TEST_P(Text, PrintsWhatLlvmAccepts) {
  const test::Outcome outcome =
      test::attempt({{"opt-22", "-passes=verify", "-S"}, print(test::parse_module(input_))});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(refusal(outcome.out), "");
}

TEST_P(Text, DamageGetsAnAnswerOrAPlace) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string text = input_;
    const std::string piece = text.substr(random() % text.size(), random() % 8);
    text.replace(random() % text.size(), round % 8 == 0 ? text.size() : random() % 12, piece);
    const std::string message = refusal(text);
    EXPECT_FALSE(message.starts_with("test.ll: ")) << message << text;
  }
}

INSTANTIATE_TEST_SUITE_P(Files, Text, testing::ValuesIn(test::files_in("tests/ir/text", ".ll")),
                         stem_of);

class Errors : public testing::TestWithParam<Path> {};

TEST_P(Errors, AreExplained) {
  const std::string file = test::read_file(GetParam());
  std::string messages;
  for (std::size_t gap = file.find("\n\n"); gap != std::string::npos;) {
    const std::size_t start = gap + 2;
    gap = file.find("\n\n", start);
    const std::string paragraph = file.substr(start, gap - start);
    const std::string message = refusal(paragraph);
    EXPECT_NE(message, "") << paragraph;
    messages += message;
  }
  test::expect_golden(expected_file(GetParam()), messages);
}

INSTANTIATE_TEST_SUITE_P(Files, Errors, testing::ValuesIn(test::files_in("tests/ir/errors", ".ll")),
                         stem_of);

TEST(Limits, NestingIsRefusedHoweverItIsWritten) {
  constexpr std::size_t deep = 100'000;
  std::string forward;
  std::string backward = "%t0 = type {}\n";
  for (std::size_t at = 0; at <= limits::nesting; ++at) {
    const std::string here = "%t" + std::to_string(at);
    const std::string next = "%t" + std::to_string(at + 1);
    forward.append(here).append(" = type { ").append(next).append(" }\n");
    backward.append(next).append(" = type { ").append(here).append(" }\n");
  }
  for (const std::string& text :
       {"@g = external global " + repeated("[1 x ", deep), "declare " + repeated("i8 (", deep),
        "@g = global ptr " + repeated("getelementptr (i8, ptr ", deep),
        "define void @f() {\n ret void, !tbaa " + repeated("!{", deep) + repeated("}", deep) + "}",
        forward + "%t257 = type {}", backward + "@g = external global %t257"}) {
    const std::string message = refusal(text);
    EXPECT_THAT(message, HasSubstr("nested deeper than the limit"));
    EXPECT_LT(message.size(), 1000) << "A long line is shown in part.";
  }
}

// Numbers, short words and long names are each looked up in a way of their own.
TEST(Names, AreToldApartWhateverTheirLength) {
  const std::string names[] = {"7",
                               "08",
                               R"("7")",
                               "999999",
                               "1000000",
                               "7a",
                               "abcdefg",
                               "abcdefgh",
                               "bbcdefgh",
                               "abcdefghi",
                               R"("\00a")",
                               "a",
                               "long.name.a.in.the.middle",
                               "long.name.b.in.the.middle"};
  for (const std::string& defined : names) {
    for (const std::string& used : names) {
      const std::string text =
          fmt::format("define i8 @f(i8 %{}) {{\nentry:\n ret i8 %{} }}", defined, used);
      EXPECT_EQ(refusal(text).empty(), defined == used) << text;
    }
  }
  EXPECT_THAT(refusal("define i8 @f(i8 %07) {\n ret i8 %7 }"), HasSubstr("%7 is not defined"));
  for (const std::string name : {"a", "abcdefg", "abcdefgh", "long.name.a.in.the.middle"}) {
    EXPECT_EQ(refusal(fmt::format("define i8 @f(i8 %{0}) {{\n ret i8 %\"{0}\" }}", name)), "");
  }
}

TEST(Names, AreForgottenWhenTheirFunctionEnds) {
  std::string first = "define void @f(i8 %5) {\n";
  for (int at = 0; at < 2000; ++at) first += "%v" + std::to_string(at) + " = freeze i8 %5\n";
  first += "ret void }\n";
  for (const std::string name : {"%5", "%v0", "%v1999"}) {
    EXPECT_THAT(refusal(fmt::format("{}define i8 @g() {{ ret i8 {} }}", first, name)),
                HasSubstr(name + " is not defined"));
  }
}

TEST(Metadata, IsStillCheckedWhereItIsSkipped) {
  EXPECT_EQ(refusal("!0 = !DIThing(a: 1e+5, b: \")\", c: !1 ; )\n, d: ptr addrspace(1) null)"), "");
  EXPECT_THAT(refusal("!0 = !DIThing(a: 1, b: ?)"), HasSubstr("1:24: error: unexpected character"));
  EXPECT_THAT(refusal("!0 = !DIThing(a: 1, b: % c)"), HasSubstr("1:24: error: expected a name"));
  EXPECT_THAT(refusal("!0 = !DIThing(a: 1, b: !1"),
              HasSubstr("1:14: error: this bracket is never"));
}

TEST(Source, ReadsFilesAsPeopleSaveThem) {
  using namespace std::string_literals;
  EXPECT_EQ(Source("a", "\xEF\xBB\xBF; x").text(), "; x");
  EXPECT_EQ(Source("a", "\xFF\xFE;\0\xF6\0\x3D\xD8\x00\xDE"s).text(), ";ö😀");
  EXPECT_EQ(Source("a", "\xFE\xFF\0;\x20\xAC"s).text(), ";€");
  EXPECT_THAT(refusal(";\0\n\0x\0"s), HasSubstr("needs a byte-order mark"));
  EXPECT_THAT([] { return Source("a", "\xFF\xFE\n\0\x00\xDC;\0"s); },
              testing::ThrowsMessage<Error>(HasSubstr("line 2 is not valid UTF-16")));
  EXPECT_EQ(refusal("; Gr\xF6\xDF\r\n\tdeclare void @f()\r\n; no newline"), "");
  EXPECT_THAT([] { return Source("a", "BC\xC0\xDE"); },
              testing::ThrowsMessage<Error>(HasSubstr("llvm-dis")));
}

TEST(Source, EndsALineAtACarriageReturn) {
  using namespace std::string_literals;
  EXPECT_EQ(refusal("; one\r; t\0wo\r\n\rwrong ; four\r;"s),
            "test.ll:4:1: error: expected a function, global, type, attribute group or metadata, "
            "found 'wrong'\nwrong ; four\n^\n");
  EXPECT_EQ(test::parse_module("; one\rdeclare void @f()\r;").globals.size(), 1);
}

TEST(Source, PutsTheCaretUnderTheCharacter) {
  const Source source("a.ll", "one\r\n\tö\x1B x\r\n");
  EXPECT_EQ(render(source, {Severity::Note, Position{10}, "here"}),
            "a.ll:2:6: note: here\n\tö? x\n\t   ^\n");
  EXPECT_EQ(render(source, {Severity::Error, {}, "somewhere"}), "a.ll: error: somewhere\n");
}

TEST(Types, AreLaidOutAsOnX86) {
  Types table;
  EXPECT_EQ(table[table.integer(24)].size, 4);
  EXPECT_EQ(table[table.integer(65)].alignment, 16);
  EXPECT_EQ(table[table.vector(3, types::reference)].size, 32);
  EXPECT_EQ(table[table.vector(16, types::i1)].size, 2);
  const std::vector fields{types::i8, types::reference, types::i16};
  const Type plain = table[table.structure(fields)];
  EXPECT_THAT(plain.offsets, testing::ElementsAre(0, 8, 16));
  EXPECT_EQ(plain.size, 24);
  EXPECT_TRUE(plain.holds_references);
  EXPECT_EQ(table[table.structure(fields, true)].size, 11);
}

TEST(Printer, NamesWhatAPassAdds) {
  Module module = test::parse_module("define void @f(i8 %p, i8 %0) {\n ret void\n}");
  Function& function = module.functions[FunctionId{0}];
  const auto copy = [&](std::uint32_t parameter, Suffix suffix, bool is_added_base = false) {
    const ValueId original{parameter};
    const ValueId id = function.create({.opcode = Opcode::Freeze,
                                        .is_added_base = is_added_base,
                                        .suffix = suffix,
                                        .name = function[original].name,
                                        .type = types::i8,
                                        .block = entry_block,
                                        .origin = original},
                                       {&original, 1});
    std::vector<ValueId>& instructions = function.blocks[entry_block].instructions;
    instructions.insert(instructions.end() - 1, id);
    return id;
  };
  const ValueId added[] = {copy(0, Suffix::Relocated), copy(0, Suffix::Relocated),
                           copy(0, Suffix::None),      copy(1, Suffix::Base, true),
                           copy(1, Suffix::None),      copy(0, Suffix::Relocated, true)};
  const FunctionPrinter printer(module, function);
  std::string names;
  for (const ValueId id : added) names += printer.name(id);
  EXPECT_EQ(names, "%p.relocated%p.relocated2%p2%v0.base%v0%p.base.relocated");
  EXPECT_EQ(source_name(module, function, added[0]), "%p");
  EXPECT_EQ(source_name(module, function, added[3]), "%v0.base");
  EXPECT_EQ(source_name(module, function, added[5]), "%p.base");
  EXPECT_EQ(refusal(print(module)), "");
}

}  // namespace
}  // namespace rootwalk::ir
