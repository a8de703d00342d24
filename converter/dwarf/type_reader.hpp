// Turns DWARF's type entries into nodes. types.cpp has the derived types and enums, records.cpp the structs,
// and plain.cpp the short cuts.
#pragma once

#include "converter/dwarf/base_types.hpp"
#include "converter/dwarf/session.hpp"
#include "converter/dwarf/sketches.hpp"
#include "converter/input.hpp"

namespace alvis::dwarf {

class PlainCursor;

class TypeReader : public Session {
public:
    using Session::add_root;
    using Session::drop_items;
    using Session::finish_unit;
    using Session::first_item;
    using Session::intern;
    using Session::items_from;
    using Session::keep;
    using Session::push;
    using Session::Session;

    void set_origin(const alvis::Target &target, const Producer &producer) {
        target_ = target;
        producer_ = producer;
    }

    // What DW_AT_type leads to.
    [[gnu::always_inline]] NodeId type_of(const Entry &entry) {
        if (!entry.has(Attribute::type)) return NodeId::void_type;
        const Key key = follow(entry, Attribute::type);
        return key != no_key && row(key).category <= Category::record ? refer(key) : opaque_type_of(entry);
    }
    // What a function has and its type has not.
    struct Parameters {
        std::vector<NameId> names;
        std::vector<std::pair<Entry, uint64_t>> with_tags; // and their numbers, from 1
        bool starts_with_this = false;
    };
    // The type of a function, or a function type. Pushes its items.
    Node signature(Key key, const Entry &function, NodeId result, bool is_prototyped, Parameters *parameters = nullptr);
    // Pushes the entry's btf_decl_tags.
    void push_annotations(const Entry &entry, uint64_t component);
    // ALVIS_MEMBER_PRIVATE or ALVIS_MEMBER_PROTECTED, of a member or a base.
    [[nodiscard]] uint8_t access_of(const Entry &member, unsigned record_tag) const;

    // Does what `keep` does, for keys from `first` on as long as they are plain types. Returns the first that is not.
    uint32_t keep_plain_types(uint32_t first, uint32_t end);

    // How many were made since the last call.
    uint64_t take_opaque_count() { return std::exchange(opaque_count_, 0); }

private:
    std::optional<Declaration> declaration(Key key) override;
    NodeId build(Key key, NameId name) override;

    // Pushes the plain parameters from `position` on. Returns where the first other entry starts.
    const uint8_t *push_plain_parameters(Key function, const uint8_t *position, std::vector<NameId> *names);
    // The type that has `node` and the entry's children. `build` is called unless their sketch is known.
    template <class Build>
    NodeId by_sketch(Key key, const Entry &entry, const Node &node, unsigned child_tag, Build build);
    // False if they are not all of that tag, or say more than a sketch holds.
    bool sketch_children(Key key, const Entry &parent, unsigned tag);
    template <bool has_merged_names>
    [[gnu::noinline]] const uint8_t *sketch_plain(const Loaded &unit, const uint8_t *position, unsigned tag);
    // False if it says more than a row holds.
    bool sketch_of(const Entry &child, SketchRow &sketched);
    // `none` if it has none, or if it is not known at a glance.
    [[nodiscard]] NameId known_name(const PlainCursor &plain) const;

    NodeId opaque(const Entry &entry, NameId name = NameId::none);
    [[gnu::noinline]] NodeId opaque_type_of(Entry user) { return opaque(follow_anywhere(user, Attribute::type)); }
    NodeId base(const Entry &entry);
    NodeId pointer(const Entry &entry, Kind kind);
    NodeId member_pointer(const Entry &entry);
    NodeId qualified(const Entry &entry);
    NodeId alias(Key key, const Entry &entry);
    NodeId array(const Entry &entry);
    NodeId function_type(Key key, const Entry &entry);
    NodeId enumeration(Key key, const Entry &entry, NameId name);
    void push_enumerator(const Entry &enumerator, const Node &enumeration);

    [[nodiscard]] uint8_t default_access(const Entry &entry, unsigned record_tag, bool is_base) const;
    NodeId record(Key key, const Entry &entry, NameId name);
    NodeId record_with_children(Node node, const Entry &entry);
    // False if its place is known only at run time.
    bool push_member(const Entry &member, unsigned record_tag);
    bool push_base(const Entry &base, unsigned record_tag);
    bool is_copy_control(const Entry &function, const Entry &record);
    void push_argument(const Entry &parameter);
    uint64_t old_bit_offset(const Entry &member, uint64_t bit_size);

    [[nodiscard]] bool may_have_tags(const Entry &entry) const {
        return entry.has(Attribute::annotation) || (producer_.is_clang() && entry.abbreviation().has_children);
    }
    std::vector<NameId> tags_of(const Entry &entry, std::string_view kind);

    // Where an entry states none. Either may be that of a pointer to code.
    [[nodiscard]] uint64_t pointer_size_in(const UnitView &view) const {
        return std::min(view.unit->address_size, target_.pointer_size);
    }

    // The entry behind typedefs, qualifiers and stubs; false for void.
    Entry underlying(const Entry &user);
    uint64_t size_of_type_of(const Entry &user);

    alvis::Target target_;
    Producer producer_;
    uint64_t opaque_count_ = 0;
    tsl::robin_map<std::string, NameId> base_names_;
    std::vector<Entry> member_functions_; // stacked, as items are
    SketchCache sketches_;
    SketchStack sketch_;
};

template <class Build>
NodeId TypeReader::by_sketch(Key key, const Entry &entry, const Node &node, unsigned child_tag, Build build) {
    const std::size_t first = sketch_.size();
    // A record refers to no type of its own, but its members' access depends on the unit.
    const uint32_t detail =
        is_record(node.kind) ? default_access(entry, entry.tag(), false) : alvis::index_of(node.type);
    sketch_.push({alvis::index_of(node.name) | uint64_t{detail} << 32,
                  node.size | uint64_t{node.alignment} << 24 | uint64_t{node.flags} << 40 |
                      uint64_t{node.encoding} << 50 | uint64_t{static_cast<uint8_t>(node.kind)} << 56});
    const bool fits =
        (node.size >> 24 | node.alignment >> 16 | uint32_t{node.flags} >> 10 | uint32_t{node.encoding} >> 6) == 0;
    NodeId type = NodeId::void_type;
    if (fits && sketch_children(key, entry, child_tag))
        if (type = sketches_.find(sketch_.from(first)); type == NodeId::void_type) {
            type = build();
            sketches_.add(sketch_.from(first), type);
        }
    sketch_.cut(first);
    return type != NodeId::void_type ? type : build();
}

} // namespace alvis::dwarf
