// Reads whole units, one after another, on one thread.
#pragma once

#include "converter/dwarf/split_files.hpp"
#include "converter/dwarf/symbols.hpp"
#include "converter/support/globs.hpp"

namespace alvis::dwarf {

// What reading gave. One DWARF unit may give several, or none.
struct UnitResults {
    std::vector<alvis::Unit> units;
    std::vector<UnitFacts> facts;
};

class UnitWorker {
public:
    // `sources` chooses entries by the file that declares them, and may be empty.
    UnitWorker(Graph &graph, const Globs &sources) : types_(graph), symbols_(types_), sources_(sources) {
        if (sources.empty()) types_.compiler().ignore_source_files();
    }

    void start_file(const File &file);
    void read_compile_unit(const Unit &unit, const SplitFiles &split_files, UnitResults &results);
    // Type units that no compile unit has reached.
    void read_type_units(std::span<const Unit *const> units, UnitResults &results);

private:
    using Key = Session::Key;
    struct KeyRange {
        uint32_t first;
        uint32_t count;
    };

    void read_opened(UnitIndex &unit, UnitResults &results);
    void begin(const UnitIndex &unit, const UnitIndex &origin);
    void finish(UnitResults &results);
    void read_entries(std::vector<KeyRange> ranges, UnitResults &results);
    void add_imported_units(std::vector<KeyRange> &ranges);
    std::vector<Key> &symbols_in(KeyRange range);
    const Unit *lto_origin(Key key);
    void read_symbols(std::span<const Key> keys);
    void read_symbol(Key key);
    void read_other(Key key);
    bool is_from_chosen_source(Key key);

    TypeReader types_;
    SymbolReader symbols_;
    const Globs &sources_;
    const File *file_ = nullptr;
    UnitIndex index_;
    UnitIndex split_index_;
    const UnitIndex *current_ = nullptr;
    Producer compile_unit_producer_; // type units name none
    std::string producer_text_;
    std::vector<Key> symbol_keys_;
    UnitFacts facts_;
    std::unordered_map<const Unit *, std::vector<bool>> chosen_files_;
};

// Those of a file that no session has loaded, each signature once. To choose by source, all must be read in full.
std::vector<const Unit *> unread_type_units(const File &file, const Globs &sources);

} // namespace alvis::dwarf
