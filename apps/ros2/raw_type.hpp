// A Cyclone DDS type whose samples are the bytes of the wire. Like ROS's own, it is matched by name
// alone, and has no key.
#pragma once

#include <dds/dds.h>

#include <memory>

#include "bridge/cdr.hpp"

namespace grouser::bridge {

/// A sample. Null stands for one that was too large to keep.
using SharedBytes = std::shared_ptr<const ros::Bytes>;

/// Returns the topic, or Cyclone's negative error code. `dds_write` takes a `SharedBytes` whose
/// size is a multiple of four, and `dds_take` fills one that the caller provides.
dds_entity_t create_raw_topic(dds_entity_t participant, const std::string& name,
                              const std::string& type, std::size_t max_size);

}  // namespace grouser::bridge
