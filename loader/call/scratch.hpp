#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

namespace alvis::call {

// Zeroed memory that lasts as long as one call.
class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;
    ~Scratch() {
        while (Header *header = last_) {
            last_ = header->next;
            free(header);
        }
    }

    template <class Element>
    Element *allocate(size_t count) {
        return static_cast<Element *>(allocate(count, sizeof(Element))); // NOLINT(bugprone-sizeof-expression)
    }
    void *allocate(size_t count, size_t size) {
        if (__builtin_mul_overflow(count, size, &size) || size > PTRDIFF_MAX) return nullptr;
        auto *header = static_cast<Header *>(calloc(1, sizeof(Header) + size));
        if (header == nullptr) return nullptr;
        header->next = last_;
        last_ = header;
        return header + 1;
    }

private:
    struct alignas(max_align_t) Header {
        Header *next;
    };

    Header *last_ = nullptr;
};

} // namespace alvis::call
