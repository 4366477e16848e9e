// Each message's fields, in the order of the wire: `visit` is called with each name and member.
#pragma once

#include "bridge/messages.hpp"

namespace grouser::ros {

void visit_fields(Time& of, auto& visit) {
  visit("sec", of.sec);
  visit("nanosec", of.nanosec);
}
void visit_fields(Header& of, auto& visit) {
  visit("stamp", of.stamp);
  visit("frame_id", of.frame_id);
}
void visit_fields(Position& of, auto& visit) {
  visit("x", of.x);
  visit("y", of.y);
  visit("z", of.z);
}
void visit_fields(Rotation& of, auto& visit) {
  visit("x", of.x);
  visit("y", of.y);
  visit("z", of.z);
  visit("w", of.w);
}
void visit_fields(Transform& of, auto& visit) {
  visit("translation", of.translation);
  visit("rotation", of.rotation);
}
template <class Value>
void visit_fields(Scalar<Value>& of, auto& visit) {
  visit("data", of.data);
}
void visit_fields(MultiArrayDimension& of, auto& visit) {
  visit("label", of.label);
  visit("size", of.size);
  visit("stride", of.stride);
}
void visit_fields(MultiArrayLayout& of, auto& visit) {
  visit("dim", of.dim);
  visit("data_offset", of.data_offset);
}
template <class Value>
void visit_fields(MultiArray<Value>& of, auto& visit) {
  visit("layout", of.layout);
  visit("data", of.data);
}
void visit_fields(Clock& of, auto& visit) { visit("clock", of.clock); }
void visit_fields(Twist& of, auto& visit) {
  visit("linear", of.linear);
  visit("angular", of.angular);
}
void visit_fields(TwistStamped& of, auto& visit) {
  visit("header", of.header);
  visit("twist", of.twist);
}
void visit_fields(Imu& of, auto& visit) {
  visit("header", of.header);
  visit("orientation", of.orientation);
  visit("orientation_covariance", of.orientation_covariance);
  visit("angular_velocity", of.angular_velocity);
  visit("angular_velocity_covariance", of.angular_velocity_covariance);
  visit("linear_acceleration", of.linear_acceleration);
  visit("linear_acceleration_covariance", of.linear_acceleration_covariance);
}
void visit_fields(JointState& of, auto& visit) {
  visit("header", of.header);
  visit("name", of.name);
  visit("position", of.position);
  visit("velocity", of.velocity);
  visit("effort", of.effort);
}
void visit_fields(Pose& of, auto& visit) {
  visit("position", of.position);
  visit("orientation", of.orientation);
}
void visit_fields(PoseWithCovariance& of, auto& visit) {
  visit("pose", of.pose);
  visit("covariance", of.covariance);
}
void visit_fields(TwistWithCovariance& of, auto& visit) {
  visit("twist", of.twist);
  visit("covariance", of.covariance);
}
void visit_fields(Odometry& of, auto& visit) {
  visit("header", of.header);
  visit("child_frame_id", of.child_frame_id);
  visit("pose", of.pose);
  visit("twist", of.twist);
}
void visit_fields(TransformStamped& of, auto& visit) {
  visit("header", of.header);
  visit("child_frame_id", of.child_frame_id);
  visit("transform", of.transform);
}
void visit_fields(TfMessage& of, auto& visit) { visit("transforms", of.transforms); }
void visit_fields(PointField& of, auto& visit) {
  visit("name", of.name);
  visit("offset", of.offset);
  visit("datatype", of.datatype);
  visit("count", of.count);
}
void visit_fields(PointCloud2& of, auto& visit) {
  visit("header", of.header);
  visit("height", of.height);
  visit("width", of.width);
  visit("fields", of.fields);
  visit("is_bigendian", of.is_bigendian);
  visit("point_step", of.point_step);
  visit("row_step", of.row_step);
  visit("data", of.data);
  visit("is_dense", of.is_dense);
}
void visit_fields(GridMapInfo& of, auto& visit) {
  visit("resolution", of.resolution);
  visit("length_x", of.length_x);
  visit("length_y", of.length_y);
  visit("pose", of.pose);
}
void visit_fields(GridMap& of, auto& visit) {
  visit("header", of.header);
  visit("info", of.info);
  visit("layers", of.layers);
  visit("basic_layers", of.basic_layers);
  visit("data", of.data);
  visit("outer_start_index", of.outer_start_index);
  visit("inner_start_index", of.inner_start_index);
}
void visit_fields(KeyValue& of, auto& visit) {
  visit("key", of.key);
  visit("value", of.value);
}
void visit_fields(DiagnosticStatus& of, auto& visit) {
  visit("level", of.level);
  visit("name", of.name);
  visit("message", of.message);
  visit("hardware_id", of.hardware_id);
  visit("values", of.values);
}
void visit_fields(DiagnosticArray& of, auto& visit) {
  visit("header", of.header);
  visit("status", of.status);
}
template <std::size_t Size>
void visit_fields(NodeEntitiesInfo<Size>& of, auto& visit) {
  visit("node_namespace", of.node_namespace);
  visit("node_name", of.node_name);
  visit("reader_gid_seq", of.reader_gid_seq);
  visit("writer_gid_seq", of.writer_gid_seq);
}
template <std::size_t Size>
void visit_fields(ParticipantEntitiesInfo<Size>& of, auto& visit) {
  visit("gid", of.gid);
  visit("node_entities_info_seq", of.node_entities_info_seq);
}

}  // namespace grouser::ros
