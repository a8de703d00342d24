// Text on its way to an alvis_output.
#pragma once

#include <alvis/alvis.h>

#include "loader/support/bytes.hpp"

namespace alvis::runtime {

// A caller's buffer is written in place while it has capacity to spare. Other text goes through `storage`.
//
// A hot loop keeps the position in a register: it takes get_position(), passes it through reserve(), and hands it back
// with set_position().
class OutputBuffer {
public:
    // `max_length` is 0 for no limit. No reservation may exceed the size of `storage`.
    OutputBuffer(const alvis_output &output, Span<char> storage, size_t max_length = 0);
    OutputBuffer(const OutputBuffer &) = delete;
    OutputBuffer &operator=(const OutputBuffer &) = delete;

    [[nodiscard]] char *get_position() const { return position_; }
    void set_position(char *position) { position_ = position; }
    // Returns where `size` bytes may be written.
    [[nodiscard, gnu::always_inline]] char *reserve(char *position, size_t size) {
        return static_cast<size_t>(end_ - position) >= size ? position : flush(position);
    }
    [[nodiscard, gnu::always_inline]] char *reserve(size_t size) { return reserve(position_, size); }

    void write(char character);
    void write(Text text);
    void write(const char *string);
    void write_line_break(size_t indentation);

    // Whether further text would be lost. It may lag by the size of the storage.
    [[nodiscard]] bool is_stopped() const { return is_stopped_; }
    // Returns `status`, or else what went wrong with the output.
    alvis_status finish(alvis_status status = ALVIS_OK);
    // Empties a caller's buffer, since half a document is worse than none.
    void discard() {
        position_ = begin_;
        sent_size_ = 0;
    }

private:
    char *flush(char *position);
    void send(const char *bytes, size_t size);

    char *position_;
    char *end_;
    char *begin_;
    Span<char> storage_;
    alvis_output output_;
    size_t max_length_;
    size_t sent_size_ = 0;
    bool is_stopped_ = false;
    bool has_failed_ = false;
};

} // namespace alvis::runtime
