// Alvis's two APIs, as codecs.
#include <alvis/alvis.hpp>

#include "codec.hpp"

namespace bench {
namespace {

struct CppApiAdapter {
    template <class T, class Consume>
    bool write_json(const T &source, Consume consume) {
        const auto json = alvis::to_json(source);
        if (!json) return report_error(json.error());
        consume(*json);
        return true;
    }

    template <class T>
    bool read_json(T &target, const PaddedText &text) {
        const auto result = alvis::from_json(target, text.get_view());
        return result || report_error(result.error());
    }

    bool report_error(const alvis::Error &error) {
        error_message = error.message();
        return false;
    }

    std::string error_message;
};

// The timed calls pass no alvis_error. A call that fails is repeated with one, for its message.
struct CApiAdapter {
    template <class T, class Consume>
    bool write_json(const T &source, Consume consume) {
        size_t length = 0;
        const alvis_output output = alvis_to_buffer(buffer.data(), buffer.size(), &length);
        if (alvis_to_json(output, ALVIS_VALUE(source), nullptr, nullptr) == ALVIS_OK) {
            consume(std::string_view(buffer.data(), length));
            return true;
        }
        alvis_error error{};
        alvis_to_json(output, ALVIS_VALUE(source), nullptr, &error);
        error_message = error.message;
        return false;
    }

    template <class T>
    bool read_json(T &target, const PaddedText &text) {
        const std::string_view json = text.get_view();
        if (alvis_from_json(ALVIS_VALUE(target), json.data(), json.size(), nullptr, nullptr) == ALVIS_OK) return true;
        alvis_error error{};
        alvis_from_json(ALVIS_VALUE(target), json.data(), json.size(), nullptr, &error);
        error_message = error.message;
        return false;
    }

    std::vector<char> buffer = std::vector<char>(4 << 20);
    std::string error_message;
};

[[maybe_unused]] const bool is_registered = register_codec<CppApiAdapter>(alvis_name, OutputMode::new_string) &&
                                            register_codec<CApiAdapter>(alvis_name, OutputMode::reused_buffer);

} // namespace
} // namespace bench
