"""A C program that passes and returns random structs and unions through alvis_call, with the compiler as the judge."""
import random

INTEGERS = ["signed char", "unsigned short", "int", "long long"]
FLOATS = ["float", "float", "double", "float _Complex"]
HEAD = """#include <stdio.h>
#include <string.h>
#include <alvis/call.h>
static int wrong, refused, seen;
static void call(const char *name, const alvis_value *arguments, size_t count, alvis_value result, int (*check)(void)) {
    alvis_db db;
    alvis_symbol function;
    alvis_error error;
    alvis_open_self(&db);
    alvis_find_function(&db, name, &function);
    seen = 0;
    if (alvis_call(&db, function, arguments, count, &result, &error) == ALVIS_UNSAFE) refused++;
    else if (!seen || !check()) wrong++, printf("%s: %s\\n", name, error.message);
}
"""


class Generator:
    def __init__(self, seed):
        self.pick = random.Random(seed)

    def record(self, depth=0):
        """Its definition, and the paths of the numbers that one object of it can hold at once."""
        keyword = self.pick.choice(["struct", "struct", "union"])
        members = [self.member(f"m{index}", depth) for index in range(self.pick.randint(1, 3))]
        live = [self.pick.choice(members)] if keyword == "union" else members
        body = " ".join(text for text, _ in members)
        # The DWARF may show no sign of packing, and then 16-byte alignment on the stack would be a guess.
        packed = "__attribute__((packed))" if self.pick.random() < 0.25 and "long double" not in body else ""
        return f"{keyword} {packed} {{ {body} }}", [path for _, paths in live for path in paths]

    def member(self, name, depth):
        roll = self.pick.random()
        if roll < 0.15:
            return f"unsigned {name} : {self.pick.randint(7, 31)};", [f".{name}"]
        if roll < 0.35 and depth < 2:
            text, paths = self.record(depth + 1)
        else:
            text, paths = "long double" if roll > 0.98 else self.pick.choice(INTEGERS + FLOATS), [""]
        length = self.pick.choice([0, 0, 0, 0, 1, 2, 3])
        if length == 0:
            return f"{text} {name};", [f".{name}{path}" for path in paths]
        return f"{text} {name}[{length}];", [f".{name}[{index}]{path}" for index in range(length) for path in paths]

    def case(self, n):
        text, paths = self.record()
        # Numbers before it, so that it meets the end of each kind of register.
        before = ["int"] * self.pick.randint(0, 6) + ["double"] * self.pick.choice([0, 1, 1, 7, 8])
        self.pick.shuffle(before)
        kinds = [*before, f"t{n}", "int", "double"]
        names = [f"a{index}" for index in range(len(before))] + ["x", "y", "z"]
        numbers = [name + path for name in names for path in (paths if name == "x" else [""])]
        fill = " ".join(f"{number} = {index % 100 + 1};" for index, number in enumerate(numbers))
        holds = " && ".join(f"{number} == {index % 100 + 1}" for index, number in enumerate(numbers))
        returned = " && ".join(f"result{n}{path} == {(len(before) + index) % 100 + 1}" for index, path in enumerate(paths))
        declarations = [f"{kind} {name}" for kind, name in zip(kinds, names)]
        return f"""
            typedef {text} t{n};
            t{n} result{n};
            __attribute__((used)) t{n} f{n}({", ".join(declarations)}) {{ seen = {holds}; return x; }}
            static int check{n}(void) {{ return {returned}; }}
            static void case{n}(void) {{
                {"; ".join(declarations)};
                {fill}
                alvis_value arguments[] = {{{", ".join(f"value_of_{kind}(&{name})" if name != "x" else "ALVIS_VALUE(x)"
                                                       for kind, name in zip(kinds, names))}}};
                call("f{n}", arguments, {len(names)}, ALVIS_VALUE(result{n}), check{n});
            }}"""

    def program(self, count):
        """It prints each function that got or gave something else, and then how many were refused."""
        makers = "".join(f"static alvis_value value_of_{kind}({kind} *at) {{ return ALVIS_VALUE(*at); }}\n" for kind in ("int", "double"))
        return (HEAD + makers + "".join(self.case(n) for n in range(count)) + "\nint main(void) {"
                + "".join(f"case{n}();" for n in range(count)) + 'printf("%d\\n", refused); return wrong != 0; }\n')
