// What `dump`, `info` and `check` write. docs/command-line.md describes each.
#pragma once

#include "converter/report/matches.hpp"
#include "converter/report/output.hpp"

namespace alvis {

// With `matches`, only those and what they need.
void write_json(Output &out, const Database &database, const NameMatches *matches);
// Offsets, holes, padding and cache lines.
void write_layouts(Output &out, const NameMatches &matches);
// A C header that compiles to the same layouts.
void write_header(Output &out, const Database &database);

void write_info(Output &out, const Database &database);
// The shortest chain from a root to each match.
void write_why(Output &out, const Database &database, const NameMatches &matches);

// Throws at the first thing that an encoder would not have written.
void check_data(const Database &database);

} // namespace alvis
