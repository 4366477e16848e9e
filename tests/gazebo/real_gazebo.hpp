#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace grouser {

/// Tests that run the real Gazebo. They are skipped until `./run gazebo` has built it. The product
/// itself keeps it off the network.
class RealGazebo : public testing::Test {
 protected:
  void SetUp() override {
    const std::filesystem::path build = std::filesystem::path(GROUSER_PROGRAM).parent_path();
    if (!std::filesystem::exists(build / "grouser-gazebo")) GTEST_SKIP() << "run ./run gazebo";
    setenv("PATH", build.c_str(), 1);
  }
};

}  // namespace grouser
