#include "converter/dwarf/unit_stream.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace alvis::dwarf {
namespace {

// The size of the units that lie wholly in these bytes.
std::size_t size_of_whole_units(Bytes bytes, std::endian order) {
    constexpr std::size_t longest_length = 12;
    Bytes rest = bytes;
    while (rest.size() >= longest_length) {
        ByteReader reader(rest, order, "a DWARF unit");
        uint64_t length = reader.number(4);
        if (length == 0xffff'ffff) length = reader.number(8);
        if (length > reader.rest().size()) break;
        rest = reader.rest().subspan(length);
    }
    return bytes.size() - rest.size();
}

} // namespace

Bytes UnitStream::inflate_whole_units(ByteVector &memory) {
    std::size_t size = spill_.size();
    std::size_t whole = 0;
    do {
        const std::size_t more = std::min<uint64_t>(left_, std::max(batch_bytes_, size / 4));
        if (memory.size() < size + more) memory.resize(size + more);
        std::copy(spill_.begin(), spill_.end(), memory.begin());
        spill_.clear();
        const uint64_t left = std::exchange(left_, 0); // so that nobody goes on after damage
        info_.fill(std::span(memory).subspan(size, more));
        left_ = left - more;
        size += more;
        whole = left_ == 0 ? size : size_of_whole_units(Bytes(memory).first(size), file_.sections().order);
    } while (whole == 0);
    spill_.assign(memory.data() + whole, memory.data() + size);
    return Bytes(memory).first(whole);
}

bool UnitStream::next(Batch &batch) {
    Sections sections = file_.sections();
    {
        // The wait is short, and a thread that slept would take longer to wake.
        while (!lock_.try_lock()) std::this_thread::yield();
        const std::scoped_lock guard(std::adopt_lock, lock_);
        if (left_ == 0) return false;
        batch.number = batches_++;
        batch.start = start_;
        sections[SectionId::info] = inflate_whole_units(batch.memory);
        start_ += sections[SectionId::info].size();
    }
    batch.units.clear();
    for (UnitHeader header : Libdw(sections).units(SectionId::info)) {
        header.offset += batch.start;
        batch.units.emplace_back(header, file_);
    }
    return true;
}

void UnitStream::stop() {
    const std::scoped_lock guard(lock_);
    left_ = 0;
}

} // namespace alvis::dwarf
