// The pages of web/src, which are compiled into the program.
#pragma once

#include <string>

#include "base/embedded.hpp"

namespace grouser {

std::span<const EmbeddedFile> web_pages();
std::span<const EmbeddedFile> web_styles();
std::span<const EmbeddedFile> web_scripts();

/// NAME.html as one file: with the shared styles and NAME.css, with NAME.js and all that it
/// imports, and with `json` as its data. No text in `json` can become markup.
std::string make_page(std::string_view name, std::string_view json);

/// The colours of the pages, and how a robot on its course is painted.
std::string_view scene_style();

}  // namespace grouser
