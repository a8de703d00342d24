#include "loader/operations/root_value.hpp"
#include "loader/serialize/encoder.hpp"
#include "loader/serialize/json/json_writer.hpp"
#include "loader/serialize/json/options.hpp"

using namespace alvis::runtime;

alvis_status alvis_to_json(alvis_output output, alvis_value value, const alvis_json_options *options_or_null,
                           alvis_error *error) {
    const alvis_json_options &options = json::get_options(options_or_null);
    char storage[json::output_storage_size];
    const EncoderOptions encoder_options{get_allocator(options.allocator), DepthLimit(options.max_depth),
                                         json::get_key_style(options), options.omit_empty_optionals != 0, value.end_};
    Encoder<json::JsonWriter> encoder(encoder_options, error, output, Span<char>{storage, sizeof storage}, options);
    OutputBuffer &buffer = encoder.get_writer().get_buffer();
    ValueCursor root;
    alvis_status status = open_root(value, root, error);
    if (status == ALVIS_OK && (value.flags & ALVIS_VALUE_REDACTED) != 0) {
        buffer.write("null");
    } else if (status == ALVIS_OK) {
        const bool is_derived =
            root.plan->is_polymorphic && !is_same_type(root.plan->type, alvis_type_resolve(value.type));
        status = encoder.encode_root(root, is_derived);
    }
    return json::finish_output(buffer, status, error);
}
