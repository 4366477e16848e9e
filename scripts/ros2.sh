# shellcheck shell=bash
# The ROS 2 node, and what its tests exchange messages with.

product_packages+=(cyclonedds-dev)
test_packages+=(libfastrtps-dev)
