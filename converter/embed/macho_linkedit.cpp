#include "converter/embed/macho_linkedit.hpp"

#include <algorithm>

namespace alvis {
namespace {

namespace dynamic = macho::dynamic_symbols;

class SymbolStripper {
public:
    SymbolStripper(const MachOFile &file, ByteVector &dynamic_command, Splices &splices)
        : file_(file), dynamic_(dynamic_command), splices_(splices), new_indexes_(file.symbol_count() + 1),
          is_referred_to_(file.symbol_count()) {}

    void run(bool drops_locals, ByteVector &command) {
        for_each_reference([&](ByteVector &table, Field index) { is_referred_to_[get(table, index)] = true; });
        for (uint64_t index = 0; index < file_.symbol_count(); index++) {
            const MachOSymbol symbol = file_.symbol(index);
            if (symbol.is_external() || is_referred_to_[index] || (!drops_locals && !symbol.is_debugging()))
                keep(index);
            new_indexes_[index + 1] = symbols_.size() / macho::symbol::size;
        }
        if (new_indexes_.back() == file_.symbol_count()) return;
        for_each_reference([&](ByteVector &table, Field index) { set(table, index, new_indexes_[get(table, index)]); },
                           true);
        if (!dynamic_.empty())
            for (const Field boundary : {dynamic::local_count, dynamic::first_defined, dynamic::first_undefined})
                set(dynamic_, boundary, new_indexes_[std::min(get(dynamic_, boundary), file_.symbol_count())]);
        // The old table's end need not be aligned.
        strings_.resize(strings_.size() + ((file_.string_table().size() - strings_.size()) % 8));
        set(command, macho::symbols::count, new_indexes_.back());
        set(command, macho::symbols::strings_size, strings_.size());
        splices_.replace(get(command, macho::symbols::offset), file_.symbol_table().size(), std::move(symbols_));
        splices_.replace(get(command, macho::symbols::strings_offset), file_.string_table().size(),
                         std::move(strings_));
    }

private:
    // Stubs and old-style relocations refer to symbols by index. A value past the table stands for no symbol.
    template <class Visit>
    void for_each_reference(Visit visit, bool stores_changes = false) {
        const auto visit_table = [&](Field offset, Field count, uint64_t entry_size, Field index) {
            if (dynamic_.empty() || get(dynamic_, count) == 0) return;
            const uint64_t size = get(dynamic_, count) * entry_size;
            ByteVector table = copy_of(slice(file_.part().bytes, get(dynamic_, offset), size, "a table of imports"));
            for (uint64_t entry = 0; entry < size; entry += entry_size)
                if (get(table, index.after(entry)) < file_.symbol_count()) visit(table, index.after(entry));
            if (stores_changes) splices_.replace(get(dynamic_, offset), size, std::move(table));
        };
        visit_table(dynamic::indirect_offset, dynamic::indirect_count, 4, {0, 4});
        visit_table(dynamic::relocations_offset, dynamic::relocation_count, macho::relocation::size,
                    macho::relocation::target);
    }

    void keep(uint64_t index) {
        const uint64_t entry = symbols_.size();
        ByteWriter(symbols_, std::endian::little)
            .append(file_.symbol_table().subspan(index * macho::symbol::size, macho::symbol::size));
        keep_string(macho::symbol::name.after(entry));
        if (file_.symbol(index).is(macho::symbol::alias)) keep_string(macho::symbol::value.after(entry));
    }

    void keep_string(Field offset) {
        const std::string_view text = string_at(file_.string_table(), get(symbols_, offset), "a symbol's name");
        set(symbols_, offset, strings_.size());
        ByteWriter(strings_, std::endian::little).append(as_bytes(text));
        strings_.push_back(0);
        // Symbols may share a string, but not so often that the new table outgrows the file.
        if (strings_.size() > 2 * file_.part().bytes.size()) fail_cut_short("the symbol table");
    }

    const MachOFile &file_;
    ByteVector &dynamic_;
    Splices &splices_;
    std::vector<uint64_t> new_indexes_; // how many symbols before this one are kept
    std::vector<bool> is_referred_to_;
    ByteVector symbols_;
    ByteVector strings_{' ', 0}; // as Apple's linker starts it
};

std::vector<Field> linkedit_offsets_in(macho::Command kind) {
    using enum macho::Command;
    switch (kind) {
    case symbols: return {macho::symbols::offset, macho::symbols::strings_offset};
    case dynamic_symbols:
        return {{32, 4}, {40, 4}, {48, 4}, dynamic::indirect_offset, dynamic::relocations_offset, {72, 4}};
    case dyld_info:
    case dyld_info_only: return {{8, 4}, {16, 4}, {24, 4}, {32, 4}, {40, 4}};
    case note: return {{24, 8}};
    case two_level_hints:
    case split_info:
    case function_starts:
    case data_in_code:
    case library_requirements:
    case optimization_hints:
    case atom_info:
    case function_variants:
    case variant_fixups:
    case lazy_load_info:
    case exports:
    case chained_fixups: return {macho::command::data_offset};
    default: return {};
    }
}

} // namespace

void strip_symbols(const MachOFile &file, bool drops_locals, ByteVector &symbols_command, ByteVector &dynamic_command,
                   Splices &splices) {
    SymbolStripper(file, dynamic_command, splices).run(drops_locals, symbols_command);
}

void add_segment_to_fixups(const MachOFile &file, ByteVector &command, Splices &splices) {
    constexpr std::string_view what = "the table of chained fixups";
    constexpr Field starts_offset{4, 4};
    constexpr Field imports_offset{8, 4};
    constexpr Field names_offset{12, 4};
    constexpr uint64_t growth = 8;
    const Bytes old = slice(file.part().bytes, get(command, macho::command::data_offset),
                            get(command, macho::command::data_size), what);
    // A count, then for each segment the offset of its chains from here. The last two segments have none, so a new
    // entry at the end serves for both.
    const Field count{get(old, starts_offset), 4};
    const uint64_t list_end = count.offset + (count.size * (1 + get(old, count)));
    ByteVector table = copy_of(slice(old, 0, list_end, what));
    for (Field entry = count.after(count.size); entry.offset < list_end; entry.offset += entry.size)
        if (get(table, entry) != 0) set(table, entry, get(table, entry) + growth);
    for (const Field offset : {imports_offset, names_offset})
        if (get(table, offset) >= list_end) set(table, offset, get(table, offset) + growth);
    set(table, count, get(table, count) + 1);
    table.resize(list_end + growth);
    splices.replace(get(command, macho::command::data_offset), list_end, std::move(table));
    set(command, macho::command::data_size, old.size() + growth);
}

void follow_linkedit_offsets(ByteVector &command, const Splices &splices) {
    for (const Field offset : linkedit_offsets_in(kind_of(command)))
        if (get(command, offset) != 0) set(command, offset, splices.moved(get(command, offset)));
}

} // namespace alvis
