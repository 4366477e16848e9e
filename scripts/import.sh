# shellcheck shell=bash
# What the importers need.

product_packages+=(libassimp-dev liblzf-dev libstb-dev libtinyxml2-dev)
test_packages+=(zlib1g-dev)
