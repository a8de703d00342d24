#include "loader/support/output_buffer.hpp"

namespace alvis::runtime {

OutputBuffer::OutputBuffer(const alvis_output &output, Span<char> storage, size_t max_length)
    : storage_(storage), output_(output), max_length_(max_length != 0 ? max_length : SIZE_MAX) {
    const bool is_in_place = output.write_ == nullptr && max_length == 0 && output.capacity_ != 0;
    position_ = begin_ = is_in_place ? static_cast<char *>(output.context_) : storage.data;
    end_ = begin_ + (is_in_place ? output.capacity_ : storage.size);
}

[[gnu::noinline]] void OutputBuffer::send(const char *bytes, size_t size) {
    if (output_.write_ != nullptr) {
        if (size != 0 && !has_failed_) has_failed_ = output_.write_(output_.context_, bytes, size) != 0;
        is_stopped_ |= has_failed_;
    } else {
        if (begin_ == storage_.data && sent_size_ < output_.capacity_)
            __builtin_memcpy(add_offset(output_.context_, sent_size_), bytes,
                             min(size, output_.capacity_ - sent_size_));
        // A caller who asks for the length needs all of the text counted.
        is_stopped_ |= output_.length_ == nullptr && sent_size_ + size >= output_.capacity_;
    }
    sent_size_ += size;
}

[[gnu::noinline]] char *OutputBuffer::flush(char *position) {
    auto size = static_cast<size_t>(position - begin_);
    if (!is_stopped_ && size > max_length_ - sent_size_) {
        size = max_length_ - sent_size_;
        while (size != 0 && (begin_[size] & 0xc0) == 0x80) size--; // keeps whole UTF-8 sequences
        send(begin_, size);
        send("...", 3);
        is_stopped_ = true;
    }
    if (!is_stopped_) send(begin_, size);
    end_ = storage_.end();
    return position_ = begin_ = storage_.data;
}

alvis_status OutputBuffer::finish(alvis_status status) {
    flush(position_);
    const bool is_truncated = output_.write_ == nullptr && sent_size_ >= output_.capacity_;
    if (output_.write_ == nullptr) {
        if (output_.capacity_ != 0) static_cast<char *>(output_.context_)[min(sent_size_, output_.capacity_ - 1)] = 0;
        if (output_.length_ != nullptr) *output_.length_ = sent_size_;
    }
    if (status != ALVIS_OK) return status;
    if (has_failed_) return ALVIS_WRITE_FAILED;
    return is_truncated ? ALVIS_TRUNCATED : ALVIS_OK;
}

[[gnu::noinline]] void OutputBuffer::write(char character) {
    char *position = reserve(1);
    *position = character;
    position_ = position + 1;
}

[[gnu::noinline]] void OutputBuffer::write(Text text) {
    while (!text.empty()) {
        char *position = reserve(1);
        const size_t size = min(text.size(), static_cast<size_t>(end_ - position));
        // Not memcpy, which gcc would turn into a string instruction that is slow to start.
        __builtin_memmove(position, text.begin, size);
        position_ = position + size;
        text.begin += size;
    }
}

// Most strings are too short to be worth measuring first.
[[gnu::noinline]] void OutputBuffer::write(const char *string) {
    constexpr size_t short_size = 8;
    char *position = reserve(short_size);
    size_t size = 0;
    for (; size < short_size && string[size] != 0; size++) position[size] = string[size];
    position_ = position + size;
    if (size == short_size) write(Text::of(string + size));
}

void OutputBuffer::write_line_break(size_t indentation) {
    write('\n');
    for (; indentation != 0 && !is_stopped_; indentation--) write(' ');
}

} // namespace alvis::runtime

alvis_output alvis_to_buffer(char *buffer, size_t capacity, size_t *length) {
    return {nullptr, buffer, capacity, length};
}

alvis_output alvis_to_callback(alvis_write write, void *context) { return {write, context, 0, nullptr}; }
