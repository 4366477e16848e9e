#include "base/table.hpp"

#include <fmt/format.h>
#include <rapidcheck/gtest.h>

#include "base/random.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

Table table_in(std::string_view text) {
  return parse_table(text, "t.csv", {{"x", "xm"}, {"z", "zm"}});
}

std::string table_error(std::string_view text) {
  return error_of([&] { table_in(text); });
}

TEST(Table, FilesAsPeopleSaveThemGiveTheSameNumbers) {
  const std::vector<std::vector<double>> expected = {{0, 1.5}, {-0.25, 2}};
  for (const char* text : {
           "x,z\n0,-0.25\n1.5,2\n",
           "0,-0.25\n1.5,2",
           "\xEF\xBB\xBFx,z\r\n0,-0.25\r\n1.5,2\r\n",
           "x,z\r0,-0.25\r1.5,2\r",
           "X;Z\n0;-0,25\n1,5;2\n",
           "0;-0,25\n1,5;2\n",
           "x\tz\n0\t-0,25\n1,5\t2\n",
           "  x   z\n0  -0.25\n1.5  2\n",
           "Stairs, x and z\n\nx (m), z (m)\n0, -0.25\n,\n\n+1.5, 2e0\n",
           "\"x\",\"z\"\n\"0\",\"-0,25\"\n\"1,5\",\"2\"\n",
           "note,z,x\n\"a, b\",-0.25,0\nc,2,1.5\n",
           "# made by hand\n0,-0.25,\n# the top\n1.5,2,\n",
           "Cut at x, not at x + 1\nx,z\n0,\u22120.25\n1.5,2\n",
           "sep=;\nx;z\n0;-0,25\n1,5;2\n",
           "# x,z\n0,-0.25\n1.5,2\n",
           "# z x\n-0.25 0\n2 1.5\n",
           "# 9,9\n# Stairs, by hand\n0,-0.25\n1.5,2\n",
           "x\u00A0(m),z\u00A0(m)\n0,-0.25\n1.5,2\n",
           "x,note,z\n0,\"a,\r\n\n# \"\"b\"\"\n7,c,7\",-0.25\n1.5,,2\n",
           "\"x\n(m)\",\"z\n(m)\"\n0,-0.25\n1.5,2\n",
           "note,x,z\n6\" step,0,-0.25\n7\" step,1.5,2\n",
           "note,x,z\n\"unclosed,0,-0.25\n\"also,1.5,2\n",
           "x;z\n0;-0,250\n1,500;2\n",
       }) {
    EXPECT_EQ(table_in(text).columns, expected) << text;
  }
}

TEST(Table, WhatIsAmbiguousIsRefusedWithItsLine) {
  EXPECT_THAT(table_error("x,z\n0,0\n1,5,2\n"), HasSubstr("t.csv:3: 3 values; expected 2"));
  EXPECT_THAT(table_error("0,0,0\n"), HasSubstr("t.csv:1: 3 values"));
  EXPECT_THAT(table_error("x_mm,z_mm\n0,0\n"),
              HasSubstr("t.csv:1: \"x_mm,z_mm\" is not the header x,z"));
  EXPECT_THAT(table_error("0,o\n1,1\n"), HasSubstr("t.csv:1: "));
  EXPECT_THAT(table_error("x,z,z\n0,0,0\n"), HasSubstr("more than one column is named z"));
  EXPECT_EQ(table_error("x,z\n\n0,high\n"), "t.csv:3: z is \"high\"; expected a number");
  EXPECT_THAT(table_error("x,z\n0,0\n#DIV/0!,1\n"), HasSubstr("t.csv:3: x is \"#DIV/0!\""));
  EXPECT_THAT(table_error("#N/A,1\n0,0\n"), HasSubstr("t.csv:1: "));
  EXPECT_THAT(table_error("x,z\n0,nan\n"), HasSubstr("expected a number"));
  EXPECT_THAT(table_error("x,z\n0\n"), HasSubstr("z is \"\""));
  EXPECT_THAT(table_error("x,z\nmm,mm\n0,0\n"), HasSubstr("a row of units"));
  EXPECT_THAT(table_error("x,z\n"), HasSubstr("no rows"));
  EXPECT_THAT(table_error(std::string_view("x\0,\0z\0", 6)), HasSubstr("not UTF-8"));
}

TEST(Table, AHeaderInOtherUnitsIsRefusedBehindAHashToo) {
  for (const std::string header :
       {"# x (ft), z (ft)", "#x_cm,z_cm", "# x_mm z_mm", "# distance_mm,height_mm", "Δx,Δz"})
    EXPECT_THAT(table_error(header + "\n0,0\n"), HasSubstr("is not the header x,z")) << header;
}

TEST(Table, TheHeaderMayBeUnderAThousandLines) {
  EXPECT_EQ(table_in(std::string(1000, '\n') + "x,z\n0,0\n").lines, std::vector{1002});
  EXPECT_THAT(table_error(std::string(1001, '\n') + "x,z\n0,0\n"), HasSubstr("first 1000 lines"));
}

TEST(Table, LineNumbersCountQuotedLineBreaks) {
  EXPECT_EQ(table_in("x,z,\"a\nb\"\n0,0,\"c\r\nd\re\"\n1,1\n").lines, (std::vector{3, 6}));
}

TEST(Table, PossibleThousandsSeparatorIsRejected) {
  for (const char* text :
       {"x,z\n0,0\n\"1,500\",2\n", "x;z\n0;0.25\n1,500;2\n", "x;z\n0;0,25\n1.500;2\n"})
    EXPECT_THAT(table_error(text), AllOf(HasSubstr("t.csv:3"), HasSubstr("thousands separator")));
}

TEST(Table, RowThatMayBeCommentIsRejected) {
  EXPECT_THAT(table_error("note,x,z\na,0,0\n#2,1,1\n"), HasSubstr("t.csv:3: starts with #"));
  EXPECT_EQ(table_in("x,z\n0,0\n#1,1\n").lines, std::vector{2});
}

Table parse_with_optional_columns(std::string_view text) {
  return parse_table(text, "t.csv", {{"t"}, {"a"}, {"b"}}, 2);
}

TEST(Table, SpacesSeparateExtraColumnsButNotEmptyCells) {
  EXPECT_EQ(parse_with_optional_columns("t and a log\nt other a b\n1 2 3 4\n").columns[1],
            std::vector{3.0});
  EXPECT_THAT(error_of([] { parse_with_optional_columns("t a b\n1 2 3\n2  3\n"); }),
              HasSubstr("t.csv:3: 2 values; expected 3"));
}

TEST(Table, TruncatedLastRowIsDroppedOnlyWithoutLineTerminator) {
  EXPECT_EQ(parse_with_optional_columns("t,a,b\n1,2,3\n2,-").lines.size(), 1);
  EXPECT_EQ(parse_with_optional_columns("t,a,b\n1,2,3\n2,2,").lines.size(), 2);
  EXPECT_EQ(parse_with_optional_columns("t,a,b\n1,2,3\n2,2\n").lines.size(), 2);
}

RC_GTEST_PROP(Table, QuotedTextAndDialectDoNotChangeNumbers, (std::uint64_t seed)) {
  Random random(seed);
  const char separator = ",;\t"[random.below(3)];
  const char* terminator = std::array{"\n", "\r\n", "\r"}[random.below(3)];
  std::string text = fmt::format("A title{1}{1}X{0}note{0}Z{1}", separator, terminator);
  std::vector<std::vector<double>> expected(2);
  for (int row_count = random.between(1, 20); row_count > 0; --row_count) {
    std::string note;
    for (int size = random.below(8); size > 0; --size)
      note += std::array{"\"\"", ",", ";", "\t", " ", "\n", "\r", "#", "1"}[random.below(9)];
    for (std::vector<double>& column : expected) column.push_back(random.normal());
    text += fmt::format("{2}{0}\"{3}\"{0}{4}{1}", separator, terminator, expected[0].back(), note,
                        expected[1].back());
    if (random.chance(0.2)) text += fmt::format("{0}{0}{1}", separator, terminator);
  }
  RC_ASSERT(table_in(text).columns == expected);
}

}  // namespace
}  // namespace grouser
