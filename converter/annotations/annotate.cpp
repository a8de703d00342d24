#include "converter/annotations/annotate.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "converter/annotations/conflicts.hpp"
#include "converter/annotations/count_expression.hpp"
#include "converter/annotations/owner_index.hpp"
#include "converter/annotations/pointer_members.hpp"
#include "converter/annotations/type_editor.hpp"
#include "converter/support/error.hpp"

namespace alvis {
namespace {

using namespace annotations;

bool has_any_kind(const std::set<AnnotationKind> &kinds, std::initializer_list<AnnotationKind> expected) {
    return std::ranges::any_of(expected, [&](AnnotationKind kind) { return kinds.contains(kind); });
}

class Annotator {
public:
    explicit Annotator(Program &program) : program_(program), graph_(*program.graph), editor_(program) {}

    void annotate_types(Jobs jobs) {
        read_tags();
        read_notes();
        if (notes_.empty() && program_.notes.empty()) return;
        for (const SourceNote &note : notes_) add_note(note);
        for (const auto &[note, instances] : template_notes_) add_template_note(note, instances);
        // Each of these depends on the annotations that precede it.
        for (const PointerOperand &operand : pointer_operands_) borrow_operand(operand);
        for (const auto &[owner, text] : ownership_defaults_)
            for (const NodeId record : editor_.get_copies(owner))
                add_default_ownership(record, text == owns_pointers_text, 0);
        editor_.replace_types(jobs);
    }

private:
    // An operand of a pointer difference, other than the annotated member.
    struct PointerOperand {
        NodeId record;
        std::string path;
        SourceNote note;
    };

    [[noreturn]] void fail_in(const SourceNote &note, std::string_view cause) const {
        const NameId name =
            graph_[note.owner].name != NameId::none ? graph_[note.owner].name : graph_[graph_.resolve(note.owner)].name;
        const std::string owner_name = name != NameId::none ? graph_.qualified_name(name) : note.owner_name;
        fail("the annotation \"{}\" on {}{}{}: {}", note.text, owner_name.empty() ? "an unnamed type" : owner_name,
             note.member.empty() ? "" : ".", note.member, cause);
    }

    void read_tags() {
        for (const NodeId type : program_.types)
            for (const Item &item : graph_.items(type))
                if (item.role == Role::annotation) read_tag(type, item);
    }

    void read_tag(NodeId owner, const Item &tag) {
        const std::span<const Item> items = graph_.items(owner);
        SourceNote note{.owner = owner, .text = std::string(graph_.leaf(tag.name))};
        // No compiler accepts a tag on an enum, so alvis:flags is written on a typedef of it.
        if (tag.value == 0 && (is_ownership_default(note.text) ||
                               (note.text == "alvis:flags" && graph_[owner].kind != Kind::enumeration))) {
            editor_.remove_tag(owner, tag);
            notes_.insert(std::move(note));
            return;
        }
        try {
            check_tag(graph_, owner, tag);
        } catch (const std::runtime_error &error) {
            if (tag.value - 1 < items.size()) note.member = graph_.leaf(items[tag.value - 1].name);
            fail_in(note, error.what());
        }
    }

    void read_notes() {
        std::set<std::pair<NodeId, NameId>> visited;
        for (const NoteVariable &variable : program_.notes)
            if (visited.emplace(variable.type, variable.scope).second)
                if (std::optional<SourceNote> note = read_note(graph_, variable.type))
                    classify_note(std::move(*note), variable.scope);
    }

    void classify_note(SourceNote note, NameId scope) {
        if (!note.owner_name.empty() && !owners_) owners_.emplace(program_);
        const NodeId type = graph_.resolve(note.owner);
        const auto add_instance = [&](const std::string &template_name, NodeId instance) {
            SourceNote instance_note = note;
            instance_note.owner = instance;
            template_notes_[{.member = note.member, .text = note.text, .owner_name = template_name}].insert(
                std::move(instance_note));
        };
        if (type == NodeId::void_type && !note.owner_name.empty()) {
            try {
                for (const NodeId instance : owners_->find_instances(note.owner_name))
                    add_instance(note.owner_name, instance);
            } catch (const std::runtime_error &error) {
                fail_in(note, error.what());
            }
        } else if (scope == graph_[type].name && graph_.qualified_name(scope).find('<') != std::string::npos) {
            // Each instance repeats the notes in the template's body.
            if (graph_[type].kind != Kind::forward) add_instance(get_pattern_name(graph_, type), type);
        } else {
            if (!note.owner_name.empty()) note.owner = owners_->find_typedef(note.owner, note.owner_name);
            notes_.insert(std::move(note));
        }
    }

    void add_note(const SourceNote &note) {
        try {
            for (const NodeId type : editor_.find_definitions(note.owner)) add_to(type, note);
        } catch (const std::runtime_error &error) {
            fail_in(note, error.what());
        }
    }

    // Skips the instances that the note does not fit, unless that is all of them.
    void add_template_note(const SourceNote &note, const std::set<SourceNote> &instance_notes) {
        std::set<std::string> causes; // sorted, since the order of the instances differs between runs
        bool fits_any = false;
        for (const SourceNote &instance_note : instance_notes) try {
                for (const NodeId type : editor_.find_definitions(instance_note.owner)) add_to(type, instance_note);
                fits_any = true;
            } catch (const std::runtime_error &error) {
                // Skipping an instance that has the member would reveal it.
                if (note.text == "alvis:redact" &&
                    !resolve_path(graph_, instance_note.owner, note.member, MemberLookup::inherited).empty())
                    fail_in(instance_note, error.what());
                causes.insert(error.what());
            }
        if (!fits_any) fail_in(note, "it fits no instance of the template: " + *causes.begin());
    }

    void add_to(NodeId record, const SourceNote &note) {
        using enum AnnotationKind;
        format::Annotation parsed = format::parse_annotation(note.text.c_str());
        if (graph_[record].kind == Kind::enumeration) return add_to_enum(record, note, parsed);
        if (note.member.empty()) return add_to_whole_record(record, note, parsed.kind);
        const std::vector<Step> steps = editor_.own_path(record, note.member, parsed.kind == when);
        const std::optional<std::string_view> sizeof_operand =
            parsed.kind == bytes ? get_sizeof_operand(parsed.argument) : std::nullopt;
        if (sizeof_operand) parsed.argument = "";
        check_member(graph_, steps.back(), parsed);
        if (sizeof_operand) {
            if (*sizeof_operand != note.member && !resolve_path(graph_, record, *sizeof_operand).empty())
                fail("the operand of sizeof is {}, but must be {}", *sizeof_operand, note.member);
            return editor_.attach(steps.back(), "alvis:bytes");
        }
        if (parsed.kind == count || (parsed.kind == bytes && *parsed.argument != 0))
            return add_count(record, steps, parsed, note);
        std::string argument = parsed.argument;
        std::erase(argument, ' ');
        if (parsed.kind == when) {
            const std::string path = get_stored_path(record, steps, resolve_governor(graph_, record, argument));
            return editor_.attach(steps.back(), fmt::format("alvis:when={}:{}", note.number, path),
                                  path.starts_with('.') ? record : NodeId::void_type);
        }
        if (parsed.kind == container_of) {
            resolve_link(graph_, steps.back(), note.other, argument);
            // The head of a list stands for the elements' links.
            if (graph_[graph_.resolve(editor_.bare(steps.back().type))].kind == Kind::structure)
                editor_.attach(editor_.own_path(editor_.own_record_of(note.other), argument, false).back(),
                               "alvis:skip");
        }
        editor_.attach(steps.back(), note.text, note.other);
    }

    void add_to_whole_record(NodeId record, const SourceNote &note, AnnotationKind kind) {
        if (is_ownership_default(note.text)) {
            if (ownership_defaults_.try_emplace(record, note.text).first->second != note.text)
                fail("ALVIS_OWNS_POINTERS contradicts ALVIS_BORROWS_POINTERS; remove one of them");
            return;
        }
        if (kind == AnnotationKind::flags) fail("it belongs on an enum type");
        if (kind != AnnotationKind::tag) fail("it belongs on a member");
        editor_.attach(record, 0, note.text);
    }

    void add_to_enum(NodeId type, const SourceNote &note, format::Annotation parsed) {
        if (is_ownership_default(note.text)) fail("it is not a struct, a class or a union");
        check_enum_annotation(parsed, !note.member.empty());
        if (note.member.empty()) return editor_.attach(type, 0, note.text);
        const std::string_view name = std::string_view(note.member).substr(note.member.rfind(':') + 1);
        uint64_t component = 0;
        for (const Item &item : graph_.items(type)) {
            if (item.role != Role::enumerator) continue;
            component++;
            if (graph_.leaf(item.name) == name) return editor_.attach(type, component, note.text);
        }
        fail("there is no such enumerator");
    }

    // The path of `operand` from the record that holds the annotated member, or with a leading dot from `record`.
    [[nodiscard]] std::string get_stored_path(NodeId record, std::span<const Step> member,
                                              std::span<const Step> operand) const {
        const std::span<const Step> outside = member.first(member.size() - 1);
        const bool is_in_holder =
            operand.size() > outside.size() &&
            std::ranges::equal(outside, operand.first(outside.size()), {}, &Step::item, &Step::item);
        if (!is_in_holder && graph_[record].kind == Kind::union_type)
            fail("{} is in another member of the union", join_path(operand));
        return is_in_holder ? join_path(operand.subspan(outside.size())) : "." + join_path(operand);
    }

    void add_count(NodeId record, std::span<const Step> steps, format::Annotation parsed, const SourceNote &note) {
        std::string text = parsed.kind == AnnotationKind::count ? "alvis:count=" : "alvis:bytes=";
        NodeId scope = NodeId::void_type;
        std::vector<PointerOperand> operands;
        for (const CountToken &token : compile_count_expression(graph_, program_.layouts, record, parsed.argument)) {
            const std::string stored = token.steps.empty() ? token.text : get_stored_path(record, steps, token.steps);
            if (stored.starts_with('.')) scope = record;
            text += stored + ' ';
            if (token.is_pointer && !std::ranges::equal(token.steps, steps, {}, &Step::item, &Step::item))
                operands.push_back(
                    {record,
                     token.text.substr(0, token.text.ends_with(']') ? token.text.find('[', token.text.rfind('.') + 1)
                                                                    : std::string::npos),
                     note});
        }
        text.pop_back();
        editor_.attach(steps.back(), text, scope);
        std::ranges::move(operands, std::back_inserter(pointer_operands_));
    }

    void borrow_operand(const PointerOperand &operand) {
        const Step member = resolve_path(graph_, operand.record, operand.path, MemberLookup::inherited).back();
        if (has_any_kind(editor_.get_annotation_kinds(member), {AnnotationKind::borrowed, AnnotationKind::skip}))
            return;
        try {
            editor_.attach(editor_.own_path(operand.record, operand.path, false).back(), "alvis:borrowed");
        } catch (const std::runtime_error &) {
            fail_in(operand.note,
                    fmt::format("{} is a member of another named type; add ALVIS_BORROWED for it on that type",
                                operand.path));
        }
    }

    void add_default_ownership(NodeId record, bool is_owned, unsigned depth) {
        using enum AnnotationKind;
        constexpr unsigned max_depth = 256;
        if (depth == max_depth) fail("unnamed structs and unions nest more than {} levels deep", max_depth);
        for (uint32_t index = 0; index < graph_.items(record).size(); index++) {
            Item &item = graph_.items(record)[index];
            if (item.role != Role::member || (item.flags & ALVIS_MEMBER_ARTIFICIAL) != 0) continue;
            const Step member{record, index, item.type, ""};
            const std::set<AnnotationKind> kinds = editor_.get_annotation_kinds(member);
            if (has_any_kind(kinds, {borrowed, owned, skip, container_of})) continue;
            if (editor_.is_unnamed_definition(editor_.bare(item.type))) {
                add_default_ownership(editor_.unshare(item.type), is_owned, depth + 1);
            } else if (kinds.contains(count)) {
                if (is_owned && is_object_pointer_or_array(graph_, graph_[graph_.resolve(item.type)].type))
                    editor_.attach(member, "alvis:owned");
            } else if (!has_any_kind(kinds, {string, bytes, null_terminated}) &&
                       holds_object_pointers(graph_, item.type)) {
                editor_.attach(member, is_owned ? "alvis:owned" : "alvis:borrowed");
            }
        }
    }

    Program &program_;
    Graph &graph_;
    TypeEditor editor_;
    std::optional<OwnerIndex> owners_;
    std::set<SourceNote> notes_;
    std::map<SourceNote, std::set<SourceNote>> template_notes_; // each with its note for each instance
    std::vector<PointerOperand> pointer_operands_;
    std::map<NodeId, std::string> ownership_defaults_;
};

} // namespace

void annotate(Program &program, Jobs jobs) {
    if (program.notes.empty() && !program.has_tags) return;
    for (const Symbol &symbol : program.all_symbols()) check_symbol_tags(*program.graph, symbol);
    Annotator(program).annotate_types(jobs);
    check_conflicts(program);
}

} // namespace alvis
