// What the JSON entry points share.
#pragma once

#include "loader/serialize/key_table.hpp"
#include "loader/support/error.hpp"
#include "loader/support/output_buffer.hpp"

namespace alvis::runtime::json {

constexpr size_t output_storage_size = 1536;

inline const alvis_json_options &get_options(const alvis_json_options *options_or_null) {
    static constexpr alvis_json_options defaults{};
    return options_or_null != nullptr ? *options_or_null : defaults;
}

inline unsigned get_key_style(const alvis_json_options &options) {
    return (options.camel_case != 0 ? key_style::camel_case : 0) |
           (options.strip_trailing_underscore != 0 ? key_style::strip_trailing_underscore : 0);
}

// `status` has been reported, unless it is success.
inline alvis_status finish_output(OutputBuffer &buffer, alvis_status status, alvis_error *error) {
    if (status != ALVIS_OK) buffer.discard();
    const alvis_status final_status = buffer.finish(status);
    if (status != ALVIS_OK) return status;
    return final_status == ALVIS_OK ? report_success(error) : report_error(error, final_status);
}

} // namespace alvis::runtime::json
