// A binary as the linker left it: its sections and its symbol table, by address and by name.
#pragma once

#include "converter/object/object_file.hpp"
#include "dedup/graph.hpp"
#include "format/key_sort.hpp"

namespace alvis {

// `f.constprop.0` is a copy of `f` that cannot be called as `f`; `f.lto_priv.0` and `count.1` are only renamed.
struct SymbolName {
    explicit SymbolName(std::string_view name);

    std::string_view stem;
    bool is_clone = false;
};

// Linker symbols by the stems of their names. They must outlive the index.
class SymbolsByName {
public:
    explicit SymbolsByName(std::span<const std::span<const LinkerSymbol>> tables = {});

    template <class Visit>
    void for_each(std::string_view stem, Visit visit) const {
        const uint64_t hash = Graph::hash_of_global(stem);
        for (uint32_t link = first_link(hash); link != 0; link = links_[link].next)
            if (links_[link].hash == hash >> 32 && has_stem(*links_[link].symbol, stem)) visit(*links_[link].symbol);
    }

private:
    struct Link {
        const LinkerSymbol *symbol;
        uint32_t hash; // its upper half
        uint32_t next;
    };

    static bool has_stem(const LinkerSymbol &symbol, std::string_view stem);
    [[nodiscard]] uint32_t first_link(uint64_t hash) const { return first_links_[hash & (first_links_.size() - 1)]; }

    std::vector<Link> links_{1};
    std::vector<uint32_t> first_links_;
};

// Linker symbols of one kind by their addresses. They must outlive the index.
class SymbolsByAddress {
public:
    SymbolsByAddress() = default;
    SymbolsByAddress(std::span<const LinkerSymbol> symbols, LinkerSymbol::Kind kind);

    // `hint` is where the caller's last search ended. One near it is quicker.
    [[nodiscard]] auto at(uint64_t address, std::size_t &hint) const {
        return find(address, hint) | std::views::transform([this](const format::Keyed &each) -> const LinkerSymbol & {
                   return symbols_[each.index];
               });
    }
    [[nodiscard]] bool is_inside_one(uint64_t address) const;

private:
    std::span<const format::Keyed> find(uint64_t address, std::size_t &hint) const;

    std::span<const LinkerSymbol> symbols_;
    std::vector<format::Keyed> order_;
};

class LinkerView {
public:
    // A separate debug file has the symbols that were stripped, and the binary has the imports and the contents.
    LinkerView(std::shared_ptr<const ObjectFile> binary, std::shared_ptr<const ObjectFile> debug);

    [[nodiscard]] const ObjectFile &binary() const { return *binary_; }
    [[nodiscard]] std::span<const Section> sections() const { return sections_; }
    [[nodiscard]] std::span<const LinkerSymbol> symbols() const { return symbols_; }
    [[nodiscard]] const SymbolsByName &by_name() const { return by_name_; }
    [[nodiscard]] const SymbolsByAddress &by_address() const { return by_address_; }
    // Thread-locals have offsets for addresses.
    [[nodiscard]] const SymbolsByAddress &by_thread_offset() const { return by_thread_offset_; }

    // Null outside all sections.
    [[nodiscard]] const Section *section_at(uint64_t address) const;
    // Whether it was linked or stripped with -x.
    [[nodiscard]] bool lacks_locals() const { return lacks_locals_; }

private:
    std::shared_ptr<const ObjectFile> binary_;
    std::shared_ptr<const ObjectFile> debug_;
    std::vector<Section> sections_;
    std::vector<LinkerSymbol> symbols_;
    SymbolsByAddress by_address_;
    SymbolsByAddress by_thread_offset_;
    SymbolsByName by_name_;
    bool lacks_locals_ = false;
};

} // namespace alvis
