// libFuzzer's way into one parser. `./run fuzz` starts it with PARSER set, and CORPUS for its
// samples.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "fuzz/parsers.hpp"

namespace {

const grouser::Parser& chosen_parser() {
  const char* name = std::getenv("PARSER");
  const char* corpus = std::getenv("CORPUS");
  for (const grouser::Parser& parser : grouser::parsers()) {
    if (name == nullptr) fmt::print("{}\n", parser.name);
    if (name == nullptr || parser.name != name) continue;
    for (std::size_t i = 0; corpus != nullptr && i < parser.samples.size(); ++i)
      grouser::write_file(fmt::format("{}/sample-{}", corpus, i), parser.samples[i]);
    return parser;
  }
  std::exit(name == nullptr ? 0 : 2);
}

const grouser::Parser* parser = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer looks for these names.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  parser = &chosen_parser();
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t room,
                                               unsigned seed) {
  grouser::Random random(seed);
  if (random.chance(0.5)) return LLVMFuzzerMutate(bytes, size, room);
  std::string text(bytes, size);
  grouser::stretch_a_number(text, random);
  return text.copy(bytes, room);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    parser->read({bytes, size});
  } catch (const grouser::InputError&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
