"""Holds a dump to the facts that a program printed about its own types (tests/cases/facts.h)."""
import itertools


def layouts_named(work, data, names):
    """For each name, its types seen through typedefs, each with its own size."""
    found = {}
    for name in names:
        dump = work.dump(data, name)
        found[name] = [(dump, {**dump.resolve(match), "size": match.get("size"), "alignment": match.get("alignment")})
                       for match in dump.matches]
    return found


def holds(fact, dump, layout):
    kind, _, *rest = fact
    if kind in ("size", "alignment"):
        return int(layout[kind] or 0) == int(rest[0])
    name, *numbers = rest
    if kind == "base":
        return any(dump.target(base)["name"] == name and base.get("bit_offset") == int(numbers[0])
                   for base in layout.get("bases", []))
    items, keys = ("members", ("bit_offset", "bit_size")) if kind == "member" else ("enumerators", ("value",))
    return any(item["name"] == name and [int(item[key]) for key in keys] == [int(number) for number in numbers]
               for item in layout.get(items, []))


def false_facts(work, data, printed):
    """Where a name has several layouts, a fact holds if any of them agrees."""
    facts = [line.split("\t") for line in printed.splitlines()]
    assert facts
    layouts = layouts_named(work, data, {fact[1] for fact in facts})
    return [fact for fact in facts if not any(holds(fact, *layout) for layout in layouts[fact[1]])]


def count_duplicates(dump):
    """How many types equal another all the way down, by naive refinement."""
    def label(value, classes):
        if isinstance(value, list):
            return tuple(label(each, classes) for each in value)
        if not isinstance(value, dict):
            return value
        return tuple((key, classes[each] if key in ("type", "class") else label(each, classes))
                     for key, each in value.items() if key != "id")

    classes = dict.fromkeys(dump.types, 0)
    for _ in itertools.count():
        numbers = {}
        refined = {id_: numbers.setdefault((classes[id_], label(each, classes)), len(numbers))
                   for id_, each in dump.types.items()}
        if len(numbers) == len(set(classes.values())):
            return len(dump.types) - len(numbers)
        classes = refined
