// Base64 as in RFC 4648.
#pragma once

#include "loader/support/output_buffer.hpp"

namespace alvis::runtime::json {

void write_base64(OutputBuffer &out, Span<const Byte> bytes);
// It also takes the URL-safe alphabet, and no padding. `bytes` may be the text itself. Returns SIZE_MAX if it is
// invalid.
size_t decode_base64(Text text, Byte *bytes);

} // namespace alvis::runtime::json
