#include "fuzz/parsers.hpp"

#include <gtest/gtest.h>

#include "base/files.hpp"
#include "base/random.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

TEST(Parsers, TakeTheirSamples) {
  for (const Parser& parser : parsers()) {
    for (const std::string& sample : parser.samples)
      EXPECT_EQ(error_of([&] { parser.read(sample); }), "no error") << parser.name;
  }
}

TEST(Parsers, TakeOrRefuseSamplesThatAreDamaged) {
  Random random(1);
  for (const Parser& parser : parsers()) {
    for (int round = 0; round < 100; ++round) {
      std::string bytes = parser.samples[random.below(parser.samples.size())];
      const std::size_t place = random.below(bytes.size());
      stretch_a_number(bytes, random);
      if (place < bytes.size() && random.chance(0.5))
        bytes.replace(place, random.below(random.chance(0.1) ? bytes.size() : 3), random.below(3),
                      static_cast<char>(random.chance(0.5) ? '9' : random.below(256)));
      EXPECT_NO_THROW(error_of([&] { parser.read(bytes); })) << parser.name << " at " << place;
    }
  }
}

TEST(Parsers, TakeOrRefuseWhatFuzzingFound) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(GROUSER_SOURCE "/tests/fuzz/found")) {
    const std::string name = file.path().filename();
    const auto parser = std::ranges::find(parsers(), name.substr(0, name.find('-')), &Parser::name);
    ASSERT_NE(parser, parsers().end()) << name;
    EXPECT_NO_THROW(error_of([&] { parser->read(read_file(file, mebibyte)); })) << name;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace grouser
