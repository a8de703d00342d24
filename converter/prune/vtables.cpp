#include "converter/prune/vtables.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "converter/assemble.hpp"
#include "converter/class_names.hpp"
#include "format/text.hpp"

namespace alvis {
namespace {

constexpr std::string_view vtable_prefix = "_ZTV";
constexpr std::string_view local_prefix = "(local)::";

// The key that get_class_key gives to the vtable's class. Empty if `symbol_name` cannot be demangled.
std::string get_vtable_key(std::string_view symbol_name) {
    // The demangler recurses, and only libstdc++'s limits its depth.
    constexpr std::size_t max_length = 4096;
    const std::string encoding(SymbolName(symbol_name).stem.substr(vtable_prefix.size()));
    if (encoding.size() > max_length) return {};
    const std::unique_ptr<char, void (*)(void *)> demangled(
        abi::__cxa_demangle(encoding.c_str(), nullptr, nullptr, nullptr), std::free);
    if (!demangled) return {};
    std::string name = demangled.get();
    if (!encoding.starts_with('Z')) return canonicalize_class_name(name);
    // A function with C linkage, such as main, is demangled without a parameter list.
    if (const std::size_t end = name.find("::"); end != std::string::npos && name.find_first_of("(<[") > end &&
                                                 encoding.size() > 1 && format::is_digit(encoding[1]))
        name.insert(end, "()");
    return std::string(local_prefix) + canonicalize_class_name(name);
}

std::string get_class_key(const Graph &graph, NameId name) {
    std::string key = canonicalize_class_name(graph.qualified_name(name));
    for (; name != NameId::none; name = graph.scope(name))
        if (graph.leaf(name) == unnamed_scope::function) return std::string(local_prefix) + key;
    return key;
}

// The classes that may have a vtable, by key.
class DynamicClasses {
public:
    explicit DynamicClasses(const Program &program) : graph_(*program.graph), states_(graph_) {
        for (const NodeId type : graph_.prefetching(program.types)) {
            const Node &node = graph_[type];
            // A typedef gives an unnamed class its name for linkage.
            const bool names_class = node.kind == Kind::typedef_type && graph_[node.type].name == NameId::none;
            const NodeId record = names_class ? node.type : type;
            if (node.name != NameId::none && is_record(graph_[record].kind) && is_dynamic(record, 0))
                by_key_[get_class_key(graph_, node.name)].push_back(record);
        }
    }

    [[nodiscard]] const auto &get_all() const { return by_key_; }
    [[nodiscard]] std::span<const NodeId> find_classes(const std::string &key) const {
        const auto found = by_key_.find(key);
        return found != by_key_.end() ? found->second : std::span<const NodeId>();
    }

    // Void if it has none.
    [[nodiscard]] NodeId get_first_dynamic_base(NodeId type) const {
        for (const Item &item : graph_.items(type))
            if (item.role == Role::base && states_[graph_.resolve(item.type)] == State::dynamic)
                return graph_.resolve(item.type);
        return NodeId::void_type;
    }

private:
    enum class State : uint8_t { unknown, plain, dynamic };

    // A base that is only declared may have a vtable pointer.
    bool is_dynamic(NodeId type, unsigned depth) {
        constexpr unsigned max_depth = 1024;
        if (states_[type] != State::unknown) return states_[type] == State::dynamic;
        states_[type] = State::plain;
        bool result = graph_[type].kind == Kind::forward || depth == max_depth;
        for (const Item &item : graph_.items(type)) {
            if (item.role == Role::member && (item.flags & ALVIS_MEMBER_ARTIFICIAL) != 0)
                result |= graph_.leaf(item.name).starts_with("_vptr");
            if (item.role == Role::base && depth < max_depth)
                result |= is_dynamic(graph_.resolve(item.type), depth + 1) || (item.flags & ALVIS_MEMBER_VIRTUAL) != 0;
        }
        if (result) states_[type] = State::dynamic;
        return result;
    }

    const Graph &graph_;
    NodeMap<State> states_;
    std::unordered_map<std::string, std::vector<NodeId>> by_key_;
};

// The vtables of one input.
class VtableMatcher {
public:
    VtableMatcher(const Graph &graph, const DynamicClasses &classes, const Input &input)
        : graph_(graph), classes_(classes), linker_(*input.linker) {
        for (const LinkerSymbol &symbol : linker_.symbols()) {
            if (!symbol.name.starts_with("_ZT")) continue;
            const std::string_view stem = SymbolName(symbol.name).stem;
            if (stem.starts_with("_ZTI")) encodings_with_rtti_.insert(stem.substr(vtable_prefix.size()));
            if (symbol.kind != LinkerSymbol::Kind::ordinary) continue;
            if (stem.starts_with(vtable_prefix)) symbols_by_key_[get_vtable_key(stem)].push_back(&symbol);
            if (stem.starts_with(vtable_prefix) || stem.starts_with("_ZTC"))
                names_by_address_[symbol.address].insert(stem);
        }
        bool may_lack_symbols = linker_.lacks_locals();
        for (const UnitFacts &facts : input.facts) {
            may_lack_symbols |= facts.is_from_clang;
            sources_.insert(graph_.leaf(facts.source));
            virtual_function_scopes_.insert(facts.virtual_function_scopes.begin(), facts.virtual_function_scopes.end());
        }
        if (may_lack_symbols) find_classes_without_symbols();
    }

    void add_vtables(std::vector<Vtable> &vtables, bool has_addresses) const {
        for (const auto &[key, symbols] : symbols_by_key_) {
            const std::span<const NodeId> candidates = classes_.find_classes(key);
            const LinkerSymbol &symbol = *symbols.front();
            const bool is_certain =
                has_addresses && candidates.size() == 1 && names_by_address_.at(symbol.address).size() == 1 &&
                std::ranges::all_of(symbols,
                                    [&](const LinkerSymbol *other) { return other->address == symbol.address; }) &&
                linker_.section_at(symbol.address) != nullptr && may_have_dwarf(symbol) &&
                !may_be_shared(symbol, candidates.front());
            const uint64_t address = symbol.address - linker_.binary().image_base();
            for (const NodeId type : candidates)
                vtables.push_back({type, is_certain ? std::optional(address) : std::nullopt});
        }
    }

private:
    // A local vtable from a file without DWARF does not belong to another file's class of the same name.
    [[nodiscard]] bool may_have_dwarf(const LinkerSymbol &symbol) const {
        const std::string_view file = symbol.file.substr(symbol.file.find_last_of("/\\") + 1);
        // After LTO the file is the merged object's, or empty.
        const bool is_source = file.find('.') != std::string_view::npos && !file.ends_with(".o");
        return !symbol.is_local || symbol.is_hidden || !is_source || sources_.contains(file);
    }

    // The class whose virtual functions fill the vtable of `type`: itself, or the nearest base that defines one.
    [[nodiscard]] NodeId find_function_provider(NodeId type) const {
        for (uint32_t remaining = graph_.node_count(); remaining != 0; remaining--) {
            const NodeId base = classes_.get_first_dynamic_base(type);
            if (base == NodeId::void_type || virtual_function_scopes_.contains(graph_[type].name)) break;
            type = base;
        }
        return type;
    }

    void find_classes_without_symbols() {
        for (const auto &[key, types] : classes_.get_all())
            if (!symbols_by_key_.contains(key))
                for (const NodeId type : types)
                    has_internal_class_by_provider_[find_function_provider(type)] |=
                        graph_.is_internal(graph_[type].name);
    }

    // Without RTTI, classes that override nothing have equal vtables. clang merges an internal one into its equal and
    // drops its symbol, and LTO makes every vtable internal.
    [[nodiscard]] bool may_be_shared(const LinkerSymbol &symbol, NodeId type) const {
        const std::string_view stem = SymbolName(symbol.name).stem;
        if (encodings_with_rtti_.contains(stem.substr(vtable_prefix.size()))) return false;
        const auto found = has_internal_class_by_provider_.find(find_function_provider(type));
        return found != has_internal_class_by_provider_.end() &&
               (found->second || (symbol.is_local && !symbol.is_hidden) || stem != symbol.name);
    }

    const Graph &graph_;
    const DynamicClasses &classes_;
    const LinkerView &linker_;
    std::map<std::string, std::vector<const LinkerSymbol *>> symbols_by_key_;
    std::unordered_map<uint64_t, std::set<std::string_view>> names_by_address_;
    std::unordered_set<std::string_view> encodings_with_rtti_;
    std::unordered_set<std::string_view> sources_;
    std::unordered_set<NameId> virtual_function_scopes_;
    std::unordered_map<NodeId, bool> has_internal_class_by_provider_; // of the classes that have no vtable symbol
};

} // namespace

void find_vtables(Program &program, std::span<const Input> inputs) {
    std::optional<DynamicClasses> classes;
    const Input *located = input_with_locations(inputs);
    for (const Input &input : inputs) {
        if (!input.linker || std::ranges::none_of(input.facts, &UnitFacts::is_cxx)) continue;
        if (!classes) classes.emplace(program);
        VtableMatcher(*program.graph, *classes, input)
            .add_vtables(program.vtables, &input == located && input.has_addresses);
    }
}

} // namespace alvis
