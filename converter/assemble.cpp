#include "converter/assemble.hpp"

#include <algorithm>
#include <set>

#include "converter/prune/settle_symbols.hpp"
#include "converter/support/error.hpp"
#include "dedup/deduplicate.hpp"

namespace alvis {
namespace {

Target common_target(std::span<const Input> inputs) {
    const Input *first = inputs.data();
    for (const Input &input : inputs) {
        // BTF names no machine.
        const bool machines_agree =
            input.target.machine == first->target.machine || input.target.machine == 0 || first->target.machine == 0;
        if (!machines_agree || input.target.pointer_size != first->target.pointer_size ||
            input.target.byte_order != first->target.byte_order)
            throw FileError(input.name,
                            fmt::format("it is for another target than {}; convert each on its own", first->name));
        if (first->target.machine == 0) first = &input;
    }
    return first->target;
}

class Assembler {
public:
    Assembler(Program &program, std::span<Input> inputs, Jobs jobs)
        : program_(program), graph_(*program.graph), inputs_(inputs), jobs_(jobs),
          located_(input_with_locations(inputs)) {
        if (constexpr uint32_t worth_threads = 2000; graph_.node_count() < worth_threads) jobs_ = Jobs{1};
    }

    void run() {
        program_.target = common_target(inputs_);
        parallel_invoke(jobs_, {[&] { deduplicate_types(); }, [&] { read_symbol_tables(); }});
        std::vector<Mention> mentions;
        parallel_invoke(jobs_, {[&] { mentions = find_mentions(graph_, read_units_); }, [&] { measure_types(); }});
        settle_symbols(program_, mentions, read_units_, inputs_, located_, jobs_);
        for (const ReadUnit &unit : read_units_) collect_marks(unit);
        if (located_ != nullptr) describe_module(*located_);
    }

private:
    void deduplicate_types() {
        for (Input &input : inputs_) std::ranges::move(input.units, std::back_inserter(units_));
        Minimized minimized = deduplicate(graph_, units_, jobs_);
        program_.types = std::move(minimized.nodes);
        program_.keys = std::move(minimized.keys);
        for (const Input &input : inputs_)
            for (const UnitFacts &facts : input.facts)
                read_units_.push_back({&input, &facts, units_[read_units_.size()].roots});
    }

    void measure_types() {
        program_.layouts = compute_layouts(graph_, program_.types, program_.target);
        // Annotations come last.
        for (const NodeId type : graph_.prefetching(program_.types))
            program_.has_tags |= !graph_.items(type).empty() && graph_.items(type).back().role == Role::annotation;
    }

    void read_symbol_tables() {
        parallel_for(inputs_.size(), jobs_, [&](std::size_t index, unsigned) {
            if (Input &input = inputs_[index]; input.debug)
                in_file(input.debug->name(),
                        [&] { input.linker = std::make_unique<LinkerView>(input.binary, input.debug); });
        });
    }

    void collect_marks(const ReadUnit &unit) {
        const LinkerView *linker = unit.input->linker.get();
        for (const Mark &mark : unit.facts->marks) {
            program_.marked.push_back(unit.roots[mark.root]);
            if (!mark.address || unit.input != located_ || !located_->has_addresses) continue;
            const Section *section = linker != nullptr ? linker->section_at(*mark.address) : nullptr;
            if (linker == nullptr || (section != nullptr && section->is_writable))
                program_.markers.push_back(
                    {*mark.address - (linker != nullptr ? linker->binary().image_base() : 0), program_.marked.back()});
        }
        for (const Mark &vtable : unit.facts->vtables)
            program_.vtables.push_back(
                {unit.roots[vtable.root], unit.input == located_ ? vtable.address : std::nullopt});
        for (const auto &[root, scope] : unit.facts->notes) program_.notes.push_back({unit.roots[root], scope});
        for (const uint32_t root : unit.facts->of_chosen_source)
            if (!unit.facts->is_of_symbol(root)) program_.of_chosen_source.push_back(unit.roots[root]);
        program_.has_tags |= unit.facts->has_symbol_tags;
        for (const NameId name : unit.facts->inline_namespaces)
            if (inline_namespaces_.insert(name).second) program_.inline_namespaces.push_back(name);
    }

    void describe_module(const Input &input) {
        program_.build_id = input.build_id;
        program_.has_addresses = input.has_addresses;
        program_.sections = input.sections;
        program_.redirections = input.linker ? input.linker->binary().redirections() : input.redirections;
        if (!input.linker) return;
        GraphWriter writer(graph_);
        for (const Section &section : input.linker->sections())
            program_.sections.push_back({writer.name(section.name), section.size});
    }

    Program &program_;
    Graph &graph_;
    std::span<Input> inputs_;
    Jobs jobs_;
    const Input *located_;
    std::vector<Unit> units_;
    std::vector<ReadUnit> read_units_;
    std::set<NameId> inline_namespaces_;
};

} // namespace

const Input *input_with_locations(std::span<const Input> inputs) {
    if (inputs.size() == 1) return inputs.data();
    const bool is_one = std::ranges::count(inputs, true, &Input::has_addresses) == 1;
    return is_one ? &*std::ranges::find(inputs, true, &Input::has_addresses) : nullptr;
}

void assemble(Program &program, std::span<Input> inputs, Jobs jobs) { Assembler(program, inputs, jobs).run(); }

} // namespace alvis
