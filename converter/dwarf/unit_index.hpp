// One scan of a unit: the entries that others can refer to, and what encloses each.
#pragma once

#include "converter/dwarf/entry.hpp"

namespace alvis::dwarf {

class UnitIndex {
public:
    static constexpr uint32_t none = 0xffff'ffff;

    struct Row {
        uint32_t offset;
        uint32_t parent; // the row of the nearest record, namespace or function; or `none`
        Category category;
        bool is_template;
        uint8_t plain_tag;
        bool may_be_declaration;
    };

    UnitIndex() = default;
    UnitIndex(const UnitIndex &) = delete;
    UnitIndex &operator=(const UnitIndex &) = delete;
    ~UnitIndex() = default;

    // Reads the unit's own entry. `skeleton` is needed for a split unit. An index may be used again, to spare memory.
    void open(const Unit &unit, AbbreviationCompiler &compiler, const UnitIndex *skeleton = nullptr);
    // A quick scan steps over the insides of types. What is declared there is found when something refers to it.
    enum class Depth : uint8_t { quick, thorough };
    void scan(Depth depth);

    [[nodiscard]] Depth depth() const { return depth_; }
    [[nodiscard]] const UnitView &view() const { return view_; }
    [[nodiscard]] const Unit &unit() const { return *view_.unit; }
    [[nodiscard]] const Entry &root() const { return root_; }
    [[nodiscard]] const UnitIndex *skeleton() const { return skeleton_; }
    [[nodiscard]] Language language() const { return language_; }

    [[nodiscard]] std::span<const Row> rows() const { return {rows_.data(), row_count_}; }
    [[nodiscard]] bool has_imports() const { return has_imports_; }
    // Whether an entry may be an instance of one in another unit.
    [[nodiscard]] bool has_far_origins() const { return has_far_origins_; }
    [[nodiscard, gnu::always_inline]] Entry entry(uint32_t row) const {
        return {view_, view_.begin + rows_[row].offset};
    }
    // `none` if no such entry starts there.
    [[nodiscard]] uint32_t row_at(uint64_t offset) const { return row_at(ranks_, offset); }

    // For 32 bytes of the unit.
    struct Rank {
        uint32_t starts = 0;
        uint32_t rows_before = 0;
    };
    [[nodiscard]] std::span<const Rank> ranks() const { return ranks_; }
    [[nodiscard]] static uint32_t row_at(std::span<const Rank> ranks, uint64_t offset) {
        if (offset / 32 >= ranks.size()) return none;
        const Rank &rank = ranks[offset / 32];
        const uint32_t up_to_it = rank.starts << (31 - (offset % 32));
        return up_to_it >> 31 != 0 ? rank.rows_before + static_cast<uint32_t>(std::popcount(up_to_it)) - 1 : none;
    }

private:
    void add_rows(uint8_t skipped);
    void find_bases();

    UnitView view_;
    Entry root_;
    const UnitIndex *skeleton_ = nullptr;
    Language language_ = Language::unstated;
    Depth depth_ = Depth::thorough;
    AbbreviationTable own_abbreviations_;
    std::vector<Row> rows_; // with spare ones
    uint32_t row_count_ = 0;
    bool has_imports_ = false;
    bool has_far_origins_ = false;
    std::vector<Rank> ranks_;
};

} // namespace alvis::dwarf
