// The record of a drive: a CSV row for each tick, with all its inputs and its command, each in the
// digits that read back exactly. docs/formats.md lists the columns.
#pragma once

#include <functional>

#include "base/files.hpp"
#include "io/tick_json.hpp"

namespace grouser {

inline constexpr std::size_t max_record_bytes = 4096 * mebibyte;

/// The format's signature and the columns' names, as two lines.
std::string record_header();

/// One line, with its newline.
std::string record_row(Seconds time, const Inputs& inputs, const Decision& decision);

/// Calls `each` with every tick of a record, and the command and the reason that it got. A last
/// line that a crash cut short is left out. Throws InputError.
void read_record(
    std::string_view text, const std::string& source,
    const std::function<void(const Tick&, const Command&, std::string_view reason)>& each);

}  // namespace grouser
