#include "converter/btf/writer.hpp"

#include <elf.h>

#include <algorithm>
#include <map>

#include "converter/btf/piece_builder.hpp"
#include "converter/data/numbering.hpp"
#include "converter/support/error.hpp"
#include "dedup/hash.hpp"
#include "format/text.hpp"

namespace alvis::btf {
namespace {

class Writer {
public:
    Writer(const Program &program, Jobs jobs)
        : program_(program), graph_(*program.graph), numbering_(number(program, jobs)), layouts_(program.layouts),
          ids_(graph_), identifiers_(graph_.name_count()) {}

    Written run() {
        // A function type is written for each use: with parameter names for a function, and without for the rest.
        NodeMap<uint8_t> is_of_function(graph_);
        for (const SymbolRow &symbol : numbering_.symbols)
            is_of_function[symbol.type] = symbol.flags & ALVIS_SYMBOL_FUNCTION;
        for (const NodeId type : graph_.prefetching(numbering_.types))
            if (is_of_function[type] == 0) id_of(type);
        for (std::size_t at = 0; at < numbering_.symbols.size(); at++) {
            prefetch_symbols_after(at);
            write_symbol(*numbering_.symbols[at].symbol);
        }
        for (std::size_t next = 0; next < reserved_.size(); next++) {
            const NodeId type = reserved_[next];
            if (constexpr std::size_t ahead = 8; next + ahead < reserved_.size())
                graph_.prefetch(reserved_[next + ahead]);
            out_.fill(ids_[type], words_of(type));
        }
        write_data_sections();
        return {out_.finish(program_.target.byte_order), std::move(losses_)};
    }

private:
    void prefetch_symbols_after(std::size_t at) const {
        if (constexpr std::size_t ahead = 8; at + (2 * ahead) < numbering_.symbols.size()) {
            const SymbolRow &later = numbering_.symbols[at + (2 * ahead)];
            __builtin_prefetch(later.symbol);
            __builtin_prefetch(&later.symbol->placement);
            later.details.prefetch();
            graph_.prefetch(later.type);
            const SymbolRow &sooner = numbering_.symbols[at + ahead];
            graph_.prefetch(sooner.symbol->name);
            __builtin_prefetch(std::to_address(numbering_.symbol_leaves[at + ahead].end()));
            __builtin_prefetch(&identifiers_[index_of(sooner.symbol->name)]);
        }
    }

    uint32_t id_of(NodeId type) {
        // BTF has no _Atomic. Unless it pads its type, it changes no size or offset.
        for (; graph_[type].kind == Kind::atomic && graph_[type].size == 0; type = graph_[type].type)
            if (std::exchange(ids_[type], 1) == 0) losses_["_Atomic qualifiers"]++;
        if (type != NodeId::void_type && ids_[type] == 0) {
            ids_[type] = out_.reserve();
            reserved_.push_back(type);
        }
        return ids_[type];
    }

    uint32_t identifier(NameId name) {
        uint32_t &offset = identifiers_[index_of(name)];
        if (offset == 0 && name != NameId::none) offset = new_identifier(name);
        return offset;
    }

    // The kernel takes only the plainest C identifiers: no `$`, nothing but ASCII, and a limited length.
    uint32_t new_identifier(NameId name) {
        constexpr std::size_t max_length = 512;
        const auto is_odd = [](char c) { return !format::is_word(c) || c == '$' || (c & 0x80) != 0; };
        const auto is_plain = [&](std::string_view text) {
            return text.size() <= max_length && std::ranges::none_of(text, is_odd);
        };
        if (graph_.scope(name) == NameId::none && is_plain(graph_.leaf(name)))
            return out_.new_string(graph_.leaf(name));
        std::string text = graph_.qualified_name(name);
        if (!is_plain(text)) losses_["names that are not plain C"]++;
        if (text.size() > max_length) {
            const std::string hash = fmt::format("_{:016x}", XXH3_64bits(text.data(), text.size()));
            text.replace(max_length - hash.size(), std::string::npos, hash);
        }
        std::ranges::replace_if(text, is_odd, '_');
        return out_.string(text);
    }

    Words tag(TypeKind kind, NameId name, uint32_t target) {
        std::string_view text = graph_.leaf(name);
        const bool is_attribute = text.starts_with(attribute_start) && text.ends_with(attribute_end);
        if (is_attribute)
            text = text.substr(attribute_start.size(), text.size() - attribute_start.size() - attribute_end.size());
        return head(out_.string(text), kind, 0, target, is_attribute);
    }

    uint32_t plain_integer(std::string_view name, uint32_t size) {
        Words words = head(out_.string(name), TypeKind::integer, 0, size);
        return out_.add_once(append(words, size * 8));
    }

    Words array_of(uint32_t element, uint64_t count) {
        if (index_type_ == 0) {
            // Any integer serves, and one that is there already adds nothing to the types.
            const auto known = std::ranges::find_if(numbering_.types, [&](NodeId type) {
                const Node &node = graph_[type];
                return node.kind == Kind::base && node.size == 4 && node.count == 0 && node.flags == 0 &&
                       node.encoding <= ALVIS_ENCODING_UNSIGNED;
            });
            index_type_ = known != numbering_.types.end() ? id_of(*known) : plain_integer("unsigned int", 4);
        }
        Words words = head(0, TypeKind::array, 0, 0);
        return append(words, element, index_type_, count);
    }

    // A struct of the type's size that holds only bytes; or, if BTF cannot even state the size, a declaration.
    Words as_bytes(NodeId type, const char *loss) {
        if (loss != nullptr) losses_[loss]++;
        const Node &node = graph_[type];
        const Layout &layout = layouts_[type];
        const bool is_union = node.kind == Kind::union_type || (node.flags & ALVIS_TYPE_DECLARED_UNION) != 0;
        const uint32_t name = node.kind == Kind::base ? 0 : identifier(node.name);
        if (!layout.is_sized || layout.size > max_word)
            return head(name != 0 ? name : out_.string("__unnamed"), TypeKind::forward, 0, 0, is_union);
        Words words = head(name, is_union ? TypeKind::union_type : TypeKind::structure, 1, layout.size);
        return append(words, out_.string("__bytes"),
                      out_.add_once(array_of(plain_integer("unsigned char", 1), layout.size)), 0);
    }

    Words base(NodeId type) {
        const Node &node = graph_[type];
        const uint32_t name = out_.string(graph_.leaf(node.name));
        if (node.encoding == ALVIS_ENCODING_NULLPTR) return head(0, TypeKind::pointer, 0, 0);
        if ((node.flags & ALVIS_TYPE_COMPLEX) != 0) return as_bytes(type, "complex types");
        if (node.encoding == ALVIS_ENCODING_FLOAT_DECIMAL) return as_bytes(type, "decimal floats");
        if (node.encoding >= ALVIS_ENCODING_FLOAT) return head(name, TypeKind::floating, 0, node.size);
        if (node.size > 16 || !std::has_single_bit(node.size)) return as_bytes(type, "integers of more than 128 bits");
        uint32_t encoding =
            node.encoding == ALVIS_ENCODING_SIGNED || node.encoding == ALVIS_ENCODING_SIGNED_CHAR ? int_signed : 0;
        if (node.encoding == ALVIS_ENCODING_BOOL) encoding = int_bool;
        Words words = head(name, TypeKind::integer, 0, node.size);
        // The kernel takes an integer with unused bits neither in an array nor beside a bit-field.
        if (node.count != 0) losses_["widths of integers with unused bits"]++;
        return append(words, encoding << 24 | node.size * 8);
    }

    Words array(NodeId type) {
        const Node &node = graph_[type];
        const Layout &element = layouts_[node.type];
        if (node.count > max_word || layouts_[type].size > max_word) return as_bytes(type, "types of 4 GiB or more");
        if (node.kind == Kind::vector && node.count * element.size != node.size)
            return as_bytes(type, "padded vectors");
        if (node.kind == Kind::vector) losses_["vectors"]++;
        return array_of(id_of(node.type), node.count);
    }

    [[nodiscard]] bool is_holdable(NodeId type) const {
        while (!layouts_[type].is_sized && graph_[graph_.resolve(type)].kind == Kind::array)
            type = graph_[graph_.resolve(type)].type;
        return layouts_[type].is_sized && layouts_[type].size <= max_word;
    }

    Words record(NodeId type) {
        const Node &node = graph_[type];
        if (node.size > max_word) return as_bytes(type, "types of 4 GiB or more");
        std::vector<Item> members;
        members.reserve(graph_.items(type).size());
        for (const Item &item : graph_.items(type)) {
            if (item.role != Role::member && item.role != Role::base) continue;
            graph_.prefetch(item.name);
            const bool is_wide_bit_field = item.bit_size != 0 && (item.bit_size > 128 || layouts_[item.type].size > 16);
            if ((item.flags & ALVIS_MEMBER_VIRTUAL) != 0 || !is_holdable(item.type) || is_wide_bit_field)
                losses_["members that are virtual bases, incomplete or too wide"]++;
            else
                members.push_back(item);
        }
        if (!std::ranges::is_sorted(members, {}, &Item::value)) std::ranges::stable_sort(members, {}, &Item::value);
        const bool has_bit_fields = std::ranges::any_of(members, [](const Item &item) { return item.bit_size != 0; });
        if (members.size() > max_items) return as_bytes(type, "records of more than 65535 members");
        if (!members.empty() && members.back().value > (has_bit_fields ? max_bit_field_offset : max_word))
            return as_bytes(type, "records with offsets too large");
        Words words =
            head(identifier(node.name), node.kind == Kind::union_type ? TypeKind::union_type : TypeKind::structure,
                 members.size(), node.size, has_bit_fields);
        for (const Item &member : members)
            append(words,
                   member.role == Role::base ? out_.string(fmt::format("__base{}", words.size() / 3 - 1))
                                             : identifier(member.name),
                   id_of(member.type), member.value | uint64_t{member.bit_size} << 24);
        // A tag names its member by position.
        if (std::ranges::equal(members, graph_.items(type).first(members.size())))
            write_tags(graph_.items(type), ids_[type]);
        return words;
    }

    Words enumeration(NodeId type) {
        const Node &node = graph_[type];
        std::span<const Item> items = graph_.items(type);
        // The kernel rejects a DECL_TAG on an enum. Annotations are the last items.
        for (; !items.empty() && items.back().role == Role::annotation; items = items.first(items.size() - 1))
            losses_["annotations on enums"]++;
        if (node.size > 8 || items.size() > max_items) {
            losses_["enums of 128 bits or more than 65535 enumerators"]++;
            return head(node.name != NameId::none ? identifier(node.name) : out_.string("__enum"),
                        TypeKind::typedef_type, 0,
                        plain_integer(fmt::format("__uint{}_t", node.size * 8), static_cast<uint32_t>(node.size)));
        }
        const bool is_wide = node.size == 8;
        Words words = head(identifier(node.name), is_wide ? TypeKind::enumeration64 : TypeKind::enumeration,
                           items.size(), node.size, node.encoding == ALVIS_ENCODING_SIGNED);
        for (const Item &item : items) {
            append(words, identifier(item.name), item.value);
            if (is_wide) append(words, item.value >> 32);
        }
        return words;
    }

    // The kernel wants a name on each parameter of a function that it may attach to.
    Words prototype(NodeId type, std::span<const NameId> names, bool needs_names) {
        const Node &node = graph_[type];
        const std::span<const Item> parameters = graph_.items(type);
        const bool is_variadic = (node.flags & ALVIS_TYPE_VARIADIC) != 0 ||
                                 ((node.flags & ALVIS_TYPE_UNPROTOTYPED) != 0 && parameters.empty());
        if (parameters.size() >= max_items)
            fail("a function has more parameters than BTF can hold; use --format=alvis");
        Words words = head(0, TypeKind::prototype, parameters.size() + (is_variadic ? 1 : 0), id_of(node.type));
        for (std::size_t i = 0; i < parameters.size(); i++) {
            const uint32_t name = i < names.size() ? identifier(names[i]) : 0;
            append(words, name == 0 && needs_names ? out_.string(fmt::format("__arg{}", i)) : name,
                   id_of(parameters[i].type));
        }
        return is_variadic ? append(words, 0, 0) : words;
    }

    Words words_of(NodeId type) {
        const Node &node = graph_[type];
        const auto link = [&](TypeKind kind, uint32_t name = 0) { return head(name, kind, 0, id_of(node.type)); };
        switch (node.kind) {
        case Kind::base: return base(type);
        case Kind::reference:
        case Kind::rvalue_reference: losses_["references"]++; return link(TypeKind::pointer);
        case Kind::pointer:
            return node.size == program_.target.pointer_size ? link(TypeKind::pointer)
                                                             : as_bytes(type, "pointers of another size");
        case Kind::member_pointer: return as_bytes(type, "pointers to members");
        case Kind::array:
        case Kind::vector: return array(type);
        case Kind::function: return prototype(type, {}, false);
        case Kind::structure:
        case Kind::class_type:
        case Kind::union_type: return record(type);
        case Kind::enumeration: return enumeration(type);
        case Kind::typedef_type:
            write_tags(graph_.items(type), ids_[type]);
            return link(TypeKind::typedef_type, identifier(node.name));
        case Kind::const_type: return link(TypeKind::const_type);
        case Kind::volatile_type: return link(TypeKind::volatile_type);
        case Kind::restrict_type: return link(TypeKind::restrict_type);
        case Kind::tag: return tag(TypeKind::type_tag, node.name, id_of(node.type));
        case Kind::atomic: return as_bytes(type, "padded atomics");
        case Kind::forward:
            if ((node.flags & ALVIS_TYPE_DECLARED_ENUM) != 0)
                return head(identifier(node.name), TypeKind::enumeration, 0, 4);
            [[fallthrough]];
        default: return as_bytes(type, nullptr);
        }
    }

    void write_tags(std::span<const Item> items, uint32_t id) {
        for (const Item &item : items)
            if (item.role == Role::annotation) {
                Words words = tag(TypeKind::declaration_tag, item.name, id);
                out_.add(append(words, item.value - 1));
            }
    }

    void write_symbol(const Symbol &symbol) {
        Linkage linkage = (symbol.flags & ALVIS_SYMBOL_STATIC) != 0 ? static_linkage : global_linkage;
        if ((symbol.flags & ALVIS_SYMBOL_EXTERN) != 0) linkage = extern_linkage;
        // libbpf resolves a BPF object's externs. In any other program's BTF the kernel would reject them.
        if (linkage == extern_linkage && program_.target.machine != EM_BPF && program_.target.machine != EM_NONE)
            return;
        uint32_t id = 0;
        if ((symbol.flags & ALVIS_SYMBOL_FUNCTION) != 0) {
            const uint32_t type =
                out_.add_once(prototype(symbol.type, symbol.details.parameter_names(), linkage != extern_linkage));
            id = out_.add(head(identifier(symbol.name), TypeKind::function, linkage, type));
        } else {
            Words words = head(identifier(symbol.name), TypeKind::variable, 0, id_of(symbol.type));
            id = out_.add(append(words, linkage));
        }
        write_tags(symbol.details.annotations(), id);
        const Placement &placement = symbol.placement;
        if (placement.section != NameId::none && placement.offset + placement.size <= max_word)
            placed_[graph_.leaf(placement.section)].push_back(
                {static_cast<uint32_t>(placement.offset), id, static_cast<uint32_t>(placement.size)});
    }

    void write_data_sections() {
        std::map<std::string_view, uint64_t> sizes;
        for (const DataSection &section : program_.sections)
            sizes.emplace(graph_.leaf(section.name), std::min(section.size, max_word));
        for (auto &[name, entries] : placed_) {
            std::ranges::sort(entries);
            // In a linked section the kernel wants them apart, and none empty. A compiler leaves all offsets 0.
            uint64_t end = 0;
            if (program_.has_addresses)
                std::erase_if(entries, [&](const Entry &entry) {
                    if (entry[2] == 0 || entry[0] < end) return true;
                    end = entry[0] + entry[2];
                    return false;
                });
            for (std::span<const Entry> rest = entries; !rest.empty();) {
                const std::span<const Entry> some = rest.first(std::min<std::size_t>(rest.size(), max_items));
                Words words = head(out_.string(name), TypeKind::data_section, some.size(), sizes[name]);
                for (const auto [offset, id, size] : some) append(words, id, offset, size);
                out_.add(words);
                rest = rest.subspan(some.size());
            }
        }
    }

    using Entry = std::array<uint32_t, 3>; // an offset, a variable and a size

    const Program &program_;
    const Graph &graph_;
    Numbering numbering_;
    const Layouts &layouts_;
    PieceBuilder out_;
    NodeMap<uint32_t> ids_;
    std::vector<uint32_t> identifiers_; // by name
    std::vector<NodeId> reserved_;
    uint32_t index_type_ = 0;
    std::map<std::string_view, std::vector<Entry>> placed_;
    std::map<std::string, uint64_t> losses_;
};

} // namespace

Written write(const Program &program, Jobs jobs) { return Writer(program, jobs).run(); }

} // namespace alvis::btf
