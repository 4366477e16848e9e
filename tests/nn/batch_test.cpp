#include "nn/batch.hpp"

#include <gmock/gmock.h>

#include <cstdint>

#include "base/error.hpp"

namespace grouser {
namespace {

TEST(Batch, StartsAsAlignedRowsOfZeros) {
  const Batch batch(3, 96);
  for (int row = 0; row < batch.features(); ++row) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(batch.row(row)) % 64, 0);
    for (int sample = 0; sample < batch.size(); ++sample) EXPECT_EQ(batch.at(row, sample), 0);
  }
}

TEST(Batch, RejectsASizeThatDoesNotFillTheLanes) {
  EXPECT_THAT([] { return Batch(3, 48); },
              testing::ThrowsMessage<InputError>(
                  testing::StrEq("batch size is 48; expected a positive multiple of 32")));
  EXPECT_THROW(Batch(3, 0), InputError);
}

TEST(Batch, LoadsSamplesOfEveryWidth) {
  constexpr int size = 64;
  for (int features = 1; features <= 50; ++features) {
    std::vector<std::vector<float>> samples(size, std::vector<float>(std::max(features, 16)));
    std::vector<const float*> pointers;
    for (int sample = 0; sample < size; ++sample) {
      for (int row = 0; row < features; ++row) samples[sample][row] = 100 * sample + row;
      pointers.push_back(samples[sample].data());
    }
    Batch batch(features, size);
    load_samples(pointers, batch);
    for (int sample = 0; sample < size; ++sample) {
      for (int row = 0; row < features; ++row) ASSERT_EQ(batch.at(row, sample), 100 * sample + row);
    }
  }
}

}  // namespace
}  // namespace grouser
