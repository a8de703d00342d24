// Changes to the tables in __LINKEDIT. Each keeps what follows it aligned to eight bytes, as dyld demands.
#pragma once

#include "converter/embed/splices.hpp"
#include "converter/object/macho_file.hpp"

namespace alvis {

// Drops the debug map, and with `drops_locals` the local symbols too. Updates the counts in the two commands.
void strip_symbols(const MachOFile &file, bool drops_locals, ByteVector &symbols_command, ByteVector &dynamic_command,
                   Splices &splices);

// dyld wants chained fixups to list every segment. This lists one more, with no fixups, and updates the command.
void add_segment_to_fixups(const MachOFile &file, ByteVector &command, Splices &splices);

// Updates whatever offsets a command has into __LINKEDIT.
void follow_linkedit_offsets(ByteVector &command, const Splices &splices);

} // namespace alvis
