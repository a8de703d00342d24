// A file of DWARF, and the ways from one of its units to another.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "converter/dwarf/abbreviations.hpp"

namespace alvis::dwarf {

class File;
class UnitIndex;
struct StringNameTables;

// Built by the first thread that needs it.
template <class Value>
class Shared {
public:
    template <class Make>
    const Value &get(Make make) const {
        if (const Value *ready = ready_.load(std::memory_order_acquire)) return *ready;
        const std::scoped_lock guard(lock_);
        if (!value_) value_ = make();
        ready_.store(value_.get(), std::memory_order_release);
        return *value_;
    }
    [[nodiscard]] bool is_built() const { return ready_ != nullptr; }

private:
    mutable std::mutex lock_;
    mutable std::shared_ptr<const Value> value_;
    mutable std::atomic<const Value *> ready_ = nullptr;
};

struct Unit : UnitHeader {
    Unit(const UnitHeader &header, const File &owner) : UnitHeader(header), file(&owner) {}

    const File *file;
    // Where its share of these sections starts in a package.
    uint64_t str_offsets_start = 0;
    uint64_t rnglists_start = 0;
    uint64_t abbreviations_start = 0; // which `abbreviation_offset` includes
    uint64_t line_start = 0;
    // Null if no other unit uses its abbreviations.
    const Shared<AbbreviationTable> *shared_abbreviations = nullptr;
    // Kept only for a unit that others refer into.
    Shared<UnitIndex> shared_index;
};

// Assemblers and linkers may leave a header with no entries.
inline bool is_empty(const Unit &unit) {
    return unit.bytes.size() == unit.header_size || unit.bytes[unit.header_size] == 0;
}

class File {
public:
    File(std::shared_ptr<const ObjectFile> object, const LoadOptions &options, std::unique_ptr<File> alternate = {});

    [[nodiscard]] const ObjectFile &object() const { return *object_; }
    [[nodiscard]] const Sections &sections() const { return loaded_.views(); }
    [[nodiscard]] bool is_split() const { return is_split_; }
    [[nodiscard]] const std::deque<Unit> &units() const { return units_; }

    [[nodiscard]] const Shared<StringNameTables> &string_names() const { return string_names_; }

    // These throw if there is none.
    [[nodiscard]] const File &alternate() const;
    [[nodiscard]] const Unit &unit_holding(uint64_t info_offset) const;
    [[nodiscard]] const Unit &type_unit(uint64_t signature) const;
    // In a package; null if it lacks the unit.
    [[nodiscard]] const Unit *split_unit(uint64_t id) const;

private:
    void read_package_index(SectionId section);
    void find_shared_abbreviations();

    std::shared_ptr<const ObjectFile> object_;
    LoadedSections loaded_;
    std::unique_ptr<File> alternate_;
    bool is_split_;
    std::deque<Unit> units_; // those of .debug_info, then those of .debug_types
    std::size_t info_unit_count_ = 0;
    std::deque<Shared<AbbreviationTable>> shared_abbreviations_;
    Shared<StringNameTables> string_names_;
    std::unordered_map<uint64_t, const Unit *> type_units_;
    std::unordered_map<uint64_t, const Unit *> split_units_;
};

[[noreturn]] void fail_damaged(std::string_view what);

} // namespace alvis::dwarf
