// What the loader leaves in a program for `embed` to find (spec/embedding.md). Freestanding.
#pragma once

#include <stdint.h>

namespace alvis::format::placeholder {

constexpr char note_section[] = ".note.alvis";
constexpr char note_name[8] = "Alvis";
constexpr uint32_t note_type = 1;
// One 64-bit program header, and slack for the alignment of whatever slides into it.
constexpr uint32_t note_content_size = 68;

} // namespace alvis::format::placeholder
