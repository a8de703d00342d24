#include "converter/embed/splices.hpp"

#include <algorithm>

#include "converter/support/error.hpp"

namespace alvis {

void Splices::replace(uint64_t offset, uint64_t size, FileImage contents) {
    slice(file_, offset, size, "a part that its headers point to");
    const uint64_t new_size = contents.size();
    splices_.push_back({offset, size, new_size, std::move(contents)});
}

void Splices::replace(uint64_t offset, uint64_t size, ByteVector contents) {
    FileImage image;
    image.append(std::move(contents));
    replace(offset, size, std::move(image));
}

uint64_t Splices::moved(uint64_t offset) const {
    uint64_t result = offset;
    for (const Splice &splice : splices_)
        if (splice.offset + splice.old_size <= offset) result += splice.new_size - splice.old_size;
    return result;
}

FileImage Splices::apply() {
    std::vector<Splice *> sorted;
    for (Splice &splice : splices_) sorted.push_back(&splice);
    std::ranges::stable_sort(sorted, {}, [](const Splice *each) { return std::pair(each->offset, each->old_size); });
    FileImage image;
    uint64_t copied = 0;
    for (Splice *splice : sorted) {
        if (splice->offset < copied) fail("damaged: its parts overlap; build or copy the file again");
        image.append(file_.subspan(copied, splice->offset - copied));
        image.append(std::move(splice->contents));
        copied = splice->offset + splice->old_size;
    }
    image.append(file_.subspan(copied));
    return image;
}

FileImage padded(Bytes data, uint64_t size) {
    FileImage image;
    image.append(data);
    image.pad_to(size);
    return image;
}

} // namespace alvis
