#include <algorithm>

#include "converter/data/queries.hpp"
#include "converter/data/texts.hpp"
#include "converter/report/reports.hpp"

namespace alvis {
namespace {

std::string describe_step(alvis_type from, alvis_type to) {
    if (loader::is_record(alvis_type_kind(from))) {
        for (const alvis_member &member : members_of(from))
            if (member.type.id == to.id) return fmt::format("member {}", *member.name != 0 ? member.name : "(unnamed)");
        const bool is_base =
            std::ranges::any_of(bases_of(from), [&](const alvis_member &base) { return base.type.id == to.id; });
        return is_base ? "base" : "template argument";
    }
    if (alvis_type_kind(from) == ALVIS_KIND_FUNCTION)
        return alvis_type_target(from).id == to.id ? "result" : "parameter";
    return "";
}

// Breadth first, so that each chain is a shortest one.
class Chains {
public:
    explicit Chains(const Database &database) : origins_(alvis_type_count(database.get())) {
        for (const alvis_type type : database.marked_types()) reach(type, {});
        for (const alvis_symbol symbol : database.symbols()) reach(alvis_symbol_type(symbol), {.symbol = symbol});
        follow_references();
        // The rows of ALVIS_TYPE_OF are marked types, so only those of vtables add anything here.
        const void *data = database.get()->data;
        for (uint32_t row = 0; row < loader::rows(data, format::Table::markers); row++)
            reach(loader::type_cell(data, format::markers::type, row), {.has_vtable = true});
        follow_references();
    }

    void write(Output &out, alvis_type type) const {
        if (!origins_[type.id])
            return out.line(
                spell(type) +
                " is a root itself: -fprune=0, --keep, --only or its vtable chose it, or a type that uses it");
        std::vector<alvis_type> chain{type};
        while (origin(chain.back()).type.data != nullptr) chain.push_back(origin(chain.back()).type);
        std::ranges::reverse(chain);
        const alvis_symbol root = origin(chain.front()).symbol;
        if (root.data == nullptr)
            out.line((origin(chain.front()).has_vtable ? "vtable in the program: " : "marked in the source: ") +
                     spell(chain.front()));
        else
            out.line(
                fmt::format("{} {}", has_flag(root, ALVIS_SYMBOL_FUNCTION) ? "function" : "variable", spell(root)));
        for (std::size_t i = 1; i < chain.size(); i++) {
            const std::string step = describe_step(chain[i - 1], chain[i]);
            if (!step.empty() || *alvis_type_name(chain[i]) != 0)
                out.line(fmt::format("  -> {}{}{}", step, step.empty() ? "" : ": ", spell(chain[i])));
        }
    }

private:
    // None is set for a marked type.
    struct Origin {
        alvis_type type{};
        alvis_symbol symbol{};
        bool has_vtable = false;
    };

    [[nodiscard]] Origin origin(alvis_type type) const { return origins_[type.id].value_or(Origin{}); }

    void reach(alvis_type type, Origin from) {
        if (origins_[checked(type).id]) return;
        origins_[type.id] = from;
        queue_.push_back(type);
    }

    void follow_references() {
        for (; followed_count_ < queue_.size(); followed_count_++) {
            const alvis_type from = queue_[followed_count_];
            for_each_reference(from, [&](alvis_type to) { reach(to, {.type = from}); });
        }
    }

    std::size_t followed_count_ = 0;
    std::vector<std::optional<Origin>> origins_;
    std::vector<alvis_type> queue_;
};

} // namespace

void write_why(Output &out, const Database &database, const NameMatches &matches) {
    const Chains chains(database);
    for (const alvis_type type : matches.types) chains.write(out, type);
    for (const alvis_symbol symbol : matches.symbols) out.line(spell(symbol) + " is a root itself");
}

} // namespace alvis
