"""Seeded random C and C++ types, in a program that prints what the compiler makes of them."""
import random

INTEGERS = {"char": 8, "signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32,
            "unsigned": 32, "long long": 64, "unsigned long long": 64}
SCALARS = [*INTEGERS, "long", "float", "double", "long double", "void *", "const char *", "double _Complex"]
VALUES = [0, 1, -1, 127, 128, 200, 255, 256, -128, -129, 40000, 65535, 2**31 - 1, -2**31, 2**31, 2**32 - 1, 2**32,
          2**63 - 1, -2**63 + 1]


class Generator:
    def __init__(self, seed, cxx):
        self.random = random.Random(seed)
        self.cxx = cxx
        self.lines, self.facts = [], []
        self.plain = list(SCALARS)  # may be in unions and packed structs
        self.classes = []
        self.pointees = ["int"]
        self.count = 0

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def chance(self, percent):
        return self.random.randrange(100) < percent

    def declare(self, text, spelling, exact_alignment=True):
        self.lines += [text, f"KEEP __typeof__({spelling}) {self.name('g_')};"]
        self.facts.append(f"SIZE({spelling});")
        if exact_alignment:
            self.facts.append(f"ALIGNMENT({spelling});")
        self.pointees.append(spelling)

    def enum(self):
        name = self.name("E")
        values = {self.name("V"): self.random.choice(VALUES) for _ in range(self.random.randint(1, 4))}
        packed = "__attribute__((packed))" if self.chance(30) else ""
        self.declare(f"enum {packed} {name} {{ {', '.join(f'{key} = {value}LL' for key, value in values.items())} }};",
                     f"enum {name}")
        self.facts += [f"ENUMERATOR({key}, {name if self.cxx else 'enum ' + name});" for key in values]
        self.plain.append(f"enum {name}")

    def typedef(self):
        name = self.name("T")
        self.declare(f"typedef {self.member_type(name, self.plain)};", name, False)
        self.plain.append(name)

    def member_type(self, name, choices):
        base = f"__typeof__({self.random.choice(choices)})"
        shape = self.random.randrange(10)
        if shape == 0:
            return f"__typeof__({self.random.choice(self.pointees)}) *{name}"
        if shape == 1:
            return f"int (*{name})(__typeof__({self.random.choice(self.pointees)}) *, ...)"
        return f"{base} {name}" + "".join(f"[{self.random.randint(1, 3)}]" for _ in range(max(0, shape - 7)))

    def members(self, spelling, choices):
        members = []
        for _ in range(self.random.randint(1, 6)):
            name = self.name("m")
            if self.chance(30):
                integer, bits = self.random.choice(list(INTEGERS.items()))
                members.append(f"{integer} {name} : {self.random.randint(1, bits)};")
                self.facts.append(f"BITFIELD({name}, {spelling});")
            elif self.chance(8):
                members.append(f"int : {self.random.randint(0, 20)};")
            else:
                aligned = f" __attribute__((aligned({2 ** self.random.randint(0, 5)})))" if self.chance(8) else ""
                members.append(f"{self.member_type(name, choices)}{aligned};")
                self.facts.append(f"MEMBER({name}, {spelling});")
        return " ".join([*members, f"char {self.name('m')};"])

    def record(self):
        spelling = f"{self.random.choice(['struct', 'struct', 'union'])} {self.name('R')}"
        self.pointees.append(spelling)
        attribute = self.random.choice(["", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))"])
        # DWARF does not record packing, so a packed struct's alignment can only be inferred, and so can its holder's.
        self.declare(f"{spelling} {{ {self.members(spelling, self.plain)} }} {attribute};", spelling, False)
        self.plain.append(spelling)

    def class_(self):
        space, name = self.name("n"), self.name("C")
        argument = self.random.choice(["unsigned long", "const char *", "short[2]", "long long", *self.classes])
        is_template = self.chance(40)
        spelling = f"{space}::{name}" + (f"<{argument}, {self.random.randint(-3, 200)}>" if is_template else "")
        bases = [each for each in self.classes if "<" not in each][-1:] * self.chance(60)
        is_virtual = self.chance(25)
        self.facts += [f'BASE("{base}", {base}, {spelling});' for base in bases if not is_virtual]
        inherits = "".join(f" : {'virtual ' * is_virtual}{base}" for base in bases)
        extra = self.random.choice(["", f"virtual ~{name}() {{}}", f"{name}() {{}}", "static int shared;"])
        body = self.members(spelling, self.plain + self.classes) + (" T held;" if is_template else "")
        head = "template <class T, int N> " * is_template
        self.declare(f"namespace {space} {{ {head}struct {name}{inherits} {{ {extra} {body} }}; }}", spelling, False)
        self.classes.append(spelling)

    def program(self, facts_header, count):
        for _ in range(count):
            self.random.choice([self.enum, self.typedef, self.record, self.record] + [self.class_] * 3 * self.cxx)()
        return "\n".join([f'#include "{facts_header}"', *self.lines, "int main(void) {", *self.facts, "return 0; }"])
