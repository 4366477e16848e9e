// Each message's name and hash on the ROS graph.
#pragma once

#include <string_view>

#include "bridge/messages.hpp"

namespace grouser::ros {

struct Type {
  std::string_view package;
  std::string_view name;
  /// The SHA-256 of its description, which Jazzy expects with each endpoint. Humble has none.
  std::string_view digest;

  [[nodiscard]] std::string ros_name() const { return spell("/msg/", ""); }
  [[nodiscard]] std::string dds_name() const { return spell("::msg::dds_::", "_"); }
  [[nodiscard]] std::string hash() const {
    return digest.empty() ? "" : std::string("RIHS01_").append(digest);
  }

 private:
  [[nodiscard]] std::string spell(const char* middle, const char* end) const {
    return std::string(package).append(middle).append(name).append(end);
  }
};

template <class Message>
inline constexpr Type type_of = {};

template <>
inline constexpr Type type_of<Bool> = {
    "std_msgs", "Bool", "feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9"};
template <>
inline constexpr Type type_of<Float64> = {
    "std_msgs", "Float64", "705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a"};
template <>
inline constexpr Type type_of<Float64MultiArray> = {
    "std_msgs", "Float64MultiArray",
    "1025ddc6b9552d191f89ef1a8d2f60f3d373e28b283d8891ddcc974e8c55397f"};
template <>
inline constexpr Type type_of<String> = {
    "std_msgs", "String", "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18"};
template <>
inline constexpr Type type_of<Clock> = {
    "rosgraph_msgs", "Clock", "692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564"};
template <>
inline constexpr Type type_of<Twist> = {
    "geometry_msgs", "Twist", "9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a"};
template <>
inline constexpr Type type_of<TwistStamped> = {
    "geometry_msgs", "TwistStamped",
    "5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64"};
template <>
inline constexpr Type type_of<Imu> = {
    "sensor_msgs", "Imu", "7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b"};
template <>
inline constexpr Type type_of<JointState> = {
    "sensor_msgs", "JointState",
    "a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e"};
template <>
inline constexpr Type type_of<PointCloud2> = {
    "sensor_msgs", "PointCloud2",
    "9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5"};
template <>
inline constexpr Type type_of<Odometry> = {
    "nav_msgs", "Odometry", "3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0"};
template <>
inline constexpr Type type_of<TfMessage> = {
    "tf2_msgs", "TFMessage", "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087"};
template <>
inline constexpr Type type_of<GridMap> = {
    "grid_map_msgs", "GridMap", "343b0e72887541beda6b035cc053f2d6fffaad9d6dcb2773c15a808dfca31fde"};
template <>
inline constexpr Type type_of<DiagnosticArray> = {
    "diagnostic_msgs", "DiagnosticArray",
    "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e"};
template <>
inline constexpr Type type_of<HumbleParticipant> = {"rmw_dds_common", "ParticipantEntitiesInfo",
                                                    ""};
template <>
inline constexpr Type type_of<JazzyParticipant> = {
    "rmw_dds_common", "ParticipantEntitiesInfo",
    "91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e"};

}  // namespace grouser::ros
