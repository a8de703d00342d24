"""JSON options and errors, schemas, round trips of random types, and agreement with simdjson."""
import json
import random

import jsonschema
import pytest

from harness import BUILD, LOADER, PROGRAMS
from test_value_types import check_program

CXX_FLAGS = ["-std=c++20", "-fsanitize=address", *LOADER]

PROLOGUE = "".join(f"#include <{name}>\n" for name in """array bitset chrono cmath complex deque limits list map memory
    optional set tuple unordered_map variant""".split()) + r"""
#include "round_trip.hpp"
enum class Color { red, green };

// Prints the schema and the JSON on two lines, or "refused" and the reason.
template <class T>
void check_type(const T &source, const alvis_json_options &options) {
    const auto json = alvis::to_json(source, options);
    if (!json) return void(printf("refused\n%s\n", alvis_status_text(json.error().status())));
    T target{};
    std::string problem = get_error_message(alvis::from_json(target, *json, options));
    if (problem.empty()) problem = alvis::diff(source, target);
    if (problem.empty() && alvis::hash(source).value_or(0) != alvis::hash(target).value_or(1)) problem = "hashes differ";
    if (!problem.empty()) fprintf(stderr, "%s\n%s\n", json->c_str(), problem.c_str());
    printf("%s\n%s\n", get_text(alvis::to_json_schema<T>(options)).c_str(), json->c_str());
}
"""

KEY_VALUES = {
    "int8_t": ["-128", "0", "127"],
    "uint8_t": ["0", "255"],
    "char": ["'a'", "0", "-1"],
    "int64_t": ["INT64_MIN", "0", "INT64_MAX"],
    "uint64_t": ["1", "UINT64_MAX"],
    "bool": ["false", "true"],
    "Color": ["0", "1"],
    "std::string": ['""', '"null"', '"$type"', r'"\"\\\n\x01é"', r'"\xff"'],
}
SCALAR_VALUES = {
    **KEY_VALUES,
    "float": ["0.1f", "-0.0f", "3.4028235e38f", "1e-45f"],
    "double": ["0.1", "5e-324", "1e23", "INFINITY", "NAN"],
    "std::u16string": ['u""', 'u"é😀"'],
    "std::bitset<9>": ["0", "257"],
    "std::complex<float>": ["0.1f"],
    "std::chrono::milliseconds": ["-1", "1500"],
    "std::chrono::sys_seconds": [f"std::chrono::seconds({count})" for count in (0, -10**10, 10**11, 10**12)],
    "std::vector<uint8_t>": ["0", "1", "5"],
}


class TypeGenerator:
    """Each generate_* method returns a C++ type, and a function that returns a random expression of that type."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.declarations = []

    def generate_scalar(self, values):
        name = self.random.choice(list(values))
        return name, lambda: f"static_cast<{name}>({self.random.choice(values[name])})"

    def generate_struct(self, depth):
        members = [self.generate_type(depth) for _ in range(self.random.randint(1, 3))]
        name = f"Record{len(self.declarations)}"
        # "value" is also the key of a variant's payload.
        names = self.random.sample(["value", "item_count", "name_", "type"], len(members))
        body = "".join(f" {type_name} {member_name};" for (type_name, _), member_name in zip(members, names, strict=True))
        self.declarations.append(f"struct {name} {{{body} }};")
        return name, lambda: f"{name}{{{', '.join(create() for _, create in members)}}}"

    def generate_type(self, depth):
        if depth == 0:
            return self.generate_scalar(SCALAR_VALUES)
        kind = self.random.choice(["struct", "struct", "vector", "list", "deque", "array", "set", "map", "multimap",
                                   "unordered_map", "optional", "optional", "shared_ptr", "variant", "variant", "tuple"])
        if kind == "struct":
            return self.generate_struct(depth - 1)
        element, create_element = self.generate_scalar(KEY_VALUES) if kind == "set" else self.generate_type(depth - 1)

        def create_list(create):
            return ", ".join(create() for _ in range(self.random.choice([0, 2, 3])))

        if kind.endswith("map"):
            key, create_key = self.generate_scalar(KEY_VALUES)
            name = f"std::{kind}<{key}, {element}>"
            return name, lambda: f"{name}{{{create_list(lambda: f'{{{create_key()}, {create_element()}}}')}}}"
        if kind in ("variant", "tuple"):
            other, create_other = self.generate_type(self.random.randrange(depth))
            name = f"std::{kind}<{element}, {other}>"
            if kind == "tuple":
                return name, lambda: f"{name}({create_element()}, {create_other()})"
            return name, lambda: self.random.choice([f"{name}(std::in_place_index<0>, {create_element()})",
                                                     f"{name}(std::in_place_index<1>, {create_other()})"])
        if kind == "array":
            name = f"std::array<{element}, 2>"
            return name, lambda: f"{name}{{{{{create_element()}, {create_element()}}}}}"
        name = f"std::{kind}<{element}>"
        if kind in ("optional", "shared_ptr"):
            factory = "make_optional" if kind == "optional" else "make_shared"
            return name, lambda: f"std::{factory}<{element}>({create_element()})" if self.random.random() < 0.7 else f"{name}()"
        return name, lambda: f"{name}{{{create_list(create_element)}}}"


def parse_strict_json(text):
    def create_object(pairs):
        assert len(dict(pairs)) == len(pairs), f"duplicate key in {text}"
        return dict(pairs)

    return json.loads(text, object_pairs_hook=create_object, parse_constant=lambda name: pytest.fail(f"{name} in {text}"))


def test_options_errors_and_limits(work):
    check_program(work, "g++", PROGRAMS / "json_options.cpp", *CXX_FLAGS)


@pytest.mark.parametrize("seed", [1])
def test_random_types_round_trip_and_match_their_schemas(work, seed):
    generator = TypeGenerator(seed)
    option_sets = ["{}", "{.omit_empty_optionals = 1, .base64 = 1}",
                   "{.camel_case = 1, .strip_trailing_underscore = 1, .require_all = 1}"]
    calls = []
    for _ in range(25):
        _, create_value = generator.generate_struct(generator.random.randint(1, 3))
        calls += [f"check_type({create_value()}, {options});" for options in option_sets]
    source = "\n".join([PROLOGUE, *generator.declarations, "int main() {", *calls, "}"])
    work.alvis("embed", work.build("g++", source, "-std=c++20", "-I", PROGRAMS, *LOADER))
    result = work.attempt("./app")
    assert (result.returncode, result.stderr) == (0, "")
    lines = result.stdout.splitlines()
    assert len(lines) == 2 * len(calls)
    assert lines.count("refused") < len(calls) / 3
    for schema_text, document in zip(lines[::2], lines[1::2], strict=True):
        if schema_text != "refused":
            jsonschema.validate(parse_strict_json(document), parse_strict_json(schema_text), jsonschema.Draft202012Validator)


def test_schema_rejects_invalid_documents(work):
    source = """
        #include <map>
        #include <optional>
        #include <alvis/alvis.hpp>
        enum class Color { red, green };
        struct Node { uint8_t id; Color color; std::optional<std::string> label; std::map<int, bool> flags; int pair[2];
                      std::vector<Node> children; };
        ALVIS_REQUIRED(Node, id);
        int main() { puts(alvis::to_json_schema<Node>()->c_str()); }"""
    work.alvis("embed", work.build("g++", source, "-std=c++20", *LOADER))
    validator = jsonschema.Draft202012Validator(parse_strict_json(work.run("./app")))
    validator.validate({"id": 255, "color": "red", "label": None, "flags": {"1": True}, "pair": [1, 2], "children": [{"id": 0}]})
    invalid_members = [{"id": 256}, {"id": -1}, {"id": 1.5}, {"color": "blue"}, {"label": 1}, {"flags": {"1": 1}},
                       {"pair": [1, 2, 3]}, {"children": [{}]}, {"unknown": 1}]
    assert [members for members in invalid_members if validator.is_valid({"id": 1, **members})] == []


def test_mutated_documents_agree_with_simdjson(work):
    prefix = BUILD / "simdjson"
    assert (prefix / "include/simdjson.h").exists(), "run `./run simdjson` first"
    check_program(work, "g++", PROGRAMS / "json_mutations.cpp", *CXX_FLAGS, "-isystem", prefix / "include",
                  f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lsimdjson")
