// How a JSON library joins the benchmark. To add a peer, link one more object file that has:
//
//     const bool is_registered = bench::register_codec<Adapter>("name", bench::OutputMode::new_string) && ...;
//
// with one adapter for each OutputMode. An adapter is default-constructible, lives for the whole run, and has:
//
//     template <class T, class Consume> bool write_json(const T &source, Consume consume); // consume(string_view)
//     template <class T> bool read_json(T &target, const PaddedText &text);
//     std::string error_message; // set when one of those returns false
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "held_out_shapes.hpp"
#include "tuning_shapes.hpp"

namespace bench {

// Alvis's C++ API returns a new string, and its C API reuses a buffer. Each is compared with peers of the same mode.
enum class OutputMode { new_string, reused_buffer };

inline constexpr std::string_view alvis_name = "Alvis";
// This library writes the document that all readers are timed on.
inline constexpr std::string_view reference_name = "simdjson";

// Text followed by NULs, for parsers that read past the end.
class PaddedText {
public:
    static constexpr size_t padding_size = 64;

    explicit PaddedText(std::string_view text = {}) : bytes_(text) { bytes_.append(padding_size, '\0'); }
    [[nodiscard]] std::string_view get_view() const { return {bytes_.data(), bytes_.size() - padding_size}; }

private:
    std::string bytes_;
};

// One library on one shape. The loops are inside, so that no indirect call is timed.
struct Codec {
    std::string library_name;
    OutputMode output_mode;
    std::string shape_name;
    bool is_held_out;
    // These two return an error message, or "" on success.
    std::function<std::string(std::string &text)> write_document;
    std::function<std::string(const PaddedText &text)> verify_read;
    // These two return false if any iteration fails.
    std::function<bool(size_t iteration_count)> repeat_write;
    std::function<bool(const PaddedText &text, size_t iteration_count)> repeat_read;
};

inline std::vector<Codec> &get_codecs() {
    static std::vector<Codec> codecs;
    return codecs;
}

// All libraries write the same object, so its heap layout favours none.
template <auto generate>
const auto &get_source() {
    static const auto source = generate();
    return source;
}

inline void prevent_optimization(const void *address) { asm volatile("" : : "r"(address) : "memory"); }

template <auto generate, class Adapter>
void register_shape(const std::shared_ptr<Adapter> &adapter, Codec codec, const char *shape_name) {
    using Shape = decltype(generate());
    codec.shape_name = shape_name;
    codec.write_document = [adapter](std::string &text) {
        const bool is_written =
            adapter->write_json(get_source<generate>(), [&](std::string_view json) { text = json; });
        return is_written ? std::string() : "write failed: " + adapter->error_message;
    };
    codec.verify_read = [adapter](const PaddedText &text) -> std::string {
        Shape target{};
        if (!adapter->read_json(target, text)) return "read failed: " + adapter->error_message;
        return target == get_source<generate>() ? "" : "the object that was read differs from the source";
    };
    codec.repeat_write = [adapter](size_t iteration_count) {
        const Shape &source = get_source<generate>();
        for (size_t index = 0; index < iteration_count; index++)
            if (!adapter->write_json(source, [](std::string_view json) { prevent_optimization(json.data()); }))
                return false;
        return true;
    };
    codec.repeat_read = [adapter](const PaddedText &text, size_t iteration_count) {
        for (size_t index = 0; index < iteration_count; index++) {
            Shape target{};
            if (!adapter->read_json(target, text)) return false;
            prevent_optimization(&target);
        }
        return true;
    };
    get_codecs().push_back(std::move(codec));
}

// Returns true, so that a static initialiser can call it.
template <class Adapter>
bool register_codec(std::string_view library_name, OutputMode output_mode) {
    const auto adapter = std::make_shared<Adapter>();
    Codec codec{};
    codec.library_name = library_name;
    codec.output_mode = output_mode;
    register_shape<generate_orders>(adapter, codec, "orders");
    register_shape<generate_telemetry>(adapter, codec, "telemetry");
    register_shape<generate_request>(adapter, codec, "request");
    codec.is_held_out = true;
    register_shape<generate_articles>(adapter, codec, "strings");
    register_shape<generate_dataset>(adapter, codec, "numbers");
    register_shape<generate_registry>(adapter, codec, "maps");
    register_shape<generate_tree>(adapter, codec, "nested");
    register_shape<generate_timeline>(adapter, codec, "non-ascii");
    register_shape<generate_trade>(adapter, codec, "trade");
    return true;
}

} // namespace bench
