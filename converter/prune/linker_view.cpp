#include "converter/prune/linker_view.hpp"

#include <algorithm>
#include <charconv>

namespace alvis {
namespace {

// gcc records no linkage name for a C++ static, so `_ZN2nsL5countEv` is also filed under `ns::count`.
std::string name_of_mangled_static(std::string_view stem) {
    if (!stem.starts_with("_ZL") && !stem.starts_with("_ZN")) return {};
    const bool is_nested = stem[2] == 'N';
    std::string name;
    for (stem.remove_prefix(3); !stem.empty() && (name.empty() || (is_nested && stem[0] != 'E'));) {
        std::size_t length = 0;
        const auto [end, error] =
            std::from_chars(stem.data() + (stem[0] == 'L' ? 1 : 0), stem.data() + stem.size(), length);
        stem.remove_prefix(static_cast<std::size_t>(end - stem.data()));
        if (error != std::errc() || length > stem.size()) return {};
        (name += name.empty() ? "" : "::") +=
            stem.starts_with("_GLOBAL__N") ? unnamed_scope::name_space : stem.substr(0, length);
        stem.remove_prefix(length);
    }
    return name;
}

} // namespace

SymbolName::SymbolName(std::string_view name) : stem(name.substr(0, name.find('.', 1))) {
    for (std::string_view rest = name.substr(stem.size()); !rest.empty();) {
        const std::string_view word = rest.substr(1, rest.find('.', 1) - 1);
        const bool is_number = word.find_first_not_of("0123456789") == std::string_view::npos;
        is_clone |= !is_number && word != "lto_priv" && word != "llvm" && word != "__uniq" && word != "localalias";
        rest.remove_prefix(word.size() + 1);
    }
}

SymbolsByName::SymbolsByName(std::span<const std::span<const LinkerSymbol>> tables) {
    std::size_t count = 0;
    for (const std::span<const LinkerSymbol> symbols : tables) count += symbols.size();
    first_links_.resize(std::bit_ceil(count * 2));
    links_.reserve(count + 1);
    const auto file_under = [&](std::string_view stem, const LinkerSymbol &symbol) {
        const uint64_t hash = Graph::hash_of_global(stem);
        uint32_t &first = first_links_[hash & (first_links_.size() - 1)];
        links_.push_back({&symbol, static_cast<uint32_t>(hash >> 32), first});
        first = static_cast<uint32_t>(links_.size() - 1);
    };
    for (const std::span<const LinkerSymbol> symbols : tables)
        for (const LinkerSymbol &symbol : symbols) {
            const SymbolName name(symbol.name);
            if (name.is_clone) continue;
            file_under(name.stem, symbol);
            if (const std::string plain = symbol.is_local ? name_of_mangled_static(name.stem) : ""; !plain.empty())
                file_under(plain, symbol);
        }
}

bool SymbolsByName::has_stem(const LinkerSymbol &symbol, std::string_view stem) {
    const std::string_view own = SymbolName(symbol.name).stem;
    return own == stem || (symbol.is_local && name_of_mangled_static(own) == stem);
}

SymbolsByAddress::SymbolsByAddress(std::span<const LinkerSymbol> symbols, LinkerSymbol::Kind kind) : symbols_(symbols) {
    order_.reserve(symbols.size());
    for (uint32_t index = 0; index < symbols.size(); index++)
        if (symbols[index].kind == kind) order_.push_back({symbols[index].address, index});
    std::vector<format::Keyed> scratch;
    format::sort_by_key(order_, scratch);
}

bool SymbolsByAddress::is_inside_one(uint64_t address) const {
    const auto after = std::ranges::upper_bound(order_, address, {}, &format::Keyed::key);
    return after != order_.begin() && address - after[-1].key < symbols_[after[-1].index].size;
}

std::span<const format::Keyed> SymbolsByAddress::find(uint64_t address, std::size_t &hint) const {
    const std::span<const format::Keyed> all = order_;
    constexpr std::size_t near = 8;
    std::span<const format::Keyed> rest = all;
    if (hint >= near && hint + near < all.size() && all[hint - near].key < address && address <= all[hint + near].key)
        rest = all.subspan(hint - near, (2 * near) + 1);
    // With no branch to guess.
    while (rest.size() > 1) {
        const std::size_t half = rest.size() / 2;
        rest = {rest.data() + (rest[half - 1].key < address ? half : 0), rest.size() - half};
    }
    rest = all.subspan(hint = static_cast<std::size_t>(rest.data() - all.data()));
    // Its neighbours, on one side or the other, are likely to be next.
    if (hint >= near && hint + near < all.size()) {
        for (const std::size_t later : {hint - near, hint + near}) __builtin_prefetch(&symbols_[all[later].index]);
        for (const std::size_t sooner : {hint - 3, hint + 3})
            __builtin_prefetch(symbols_[all[sooner].index].name.data());
    }
    return {rest.begin(), std::ranges::find_if(rest, [&](const format::Keyed &each) { return each.key != address; })};
}

LinkerView::LinkerView(std::shared_ptr<const ObjectFile> binary, std::shared_ptr<const ObjectFile> debug)
    : binary_(std::move(binary)), debug_(std::move(debug)), sections_(binary_->sections()),
      symbols_(debug_->symbols()) {
    using enum LinkerSymbol::Kind;
    if (sections_.empty()) sections_ = debug_->sections();
    std::erase_if(sections_, [](const Section &section) { return section.size == 0; });
    std::ranges::sort(sections_, {}, &Section::address);
    if (binary_ != debug_) {
        const std::vector<LinkerSymbol> own = binary_->symbols();
        const bool has_imports = std::ranges::find(own, undefined, &LinkerSymbol::kind) != own.end();
        std::erase_if(symbols_, [&](const LinkerSymbol &symbol) { return has_imports && symbol.kind == undefined; });
        const bool had_symbols = !symbols_.empty();
        std::ranges::copy_if(own, std::back_inserter(symbols_),
                             [&](const LinkerSymbol &symbol) { return !had_symbols || symbol.kind == undefined; });
    }
    by_address_ = SymbolsByAddress(symbols_, ordinary);
    by_thread_offset_ = SymbolsByAddress(symbols_, thread_local_data);
    by_name_ = SymbolsByName(std::array{symbols()});
    lacks_locals_ =
        std::ranges::none_of(symbols_, [](const LinkerSymbol &symbol) { return symbol.is_local && !symbol.is_hidden; });
}

const Section *LinkerView::section_at(uint64_t address) const {
    const auto after = std::ranges::upper_bound(sections_, address, {}, &Section::address);
    // An object of no size may stand at the very end.
    return after != sections_.begin() && address - after[-1].address <= after[-1].size ? &after[-1] : nullptr;
}

} // namespace alvis
