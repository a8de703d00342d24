"""Sources that compilers accept, in shapes that tempt an algorithm to quadratic time. Each is about linear in `size`.

Every shape ends in a unit that has a variable `root`; `units_of` adds its type `root_t`.
With `edit`, one detail differs, for `diff` to find and for a merge to tell apart.
"""
from collections.abc import Callable, Iterator

Source = Iterator[str]
Shape = Callable[[int, int], Source]
NEXT_UNIT = "\f"


def pointer_chain(size: int, edit: int) -> Source:
    yield f"typedef struct {{ char c[{edit + 1}]; }} t0;"
    yield from (f"typedef t{i} *t{i + 1};" for i in range(size))
    yield f"t{size} root;"


def typedef_chain(size: int, edit: int) -> Source:
    """Each link is the type of a member. Compilers take quadratic time over it, so it is shorter."""
    size //= 5
    yield f"typedef struct {{ char c[{edit + 1}]; }} t0;"
    yield from (f"typedef t{i} t{i + 1};" for i in range(size))
    yield "struct all {" + "".join(f"t{i + 1} m{i};" for i in range(size)) + "} root;"


def nested_structs(size: int, edit: int) -> Source:
    size //= 5
    yield f"struct s0 {{ char c[{edit + 1}]; }};"
    yield from (f"struct s{i + 1} {{ struct s{i} inner; char c; }};" for i in range(size))
    yield f"struct s{size} root;"


def huge_cycle(size: int, edit: int) -> Source:
    yield f"struct s0 {{ struct s1 *next; char c[{edit + 1}]; }} root;"
    yield from (f"struct s{i} {{ struct s{(i + 1) % size} *next; }};" for i in range(1, size))


def shared_name(size: int, edit: int) -> Source:
    yield "struct holder { int a; } root;"
    yield from (f"void *f{i}(void) {{ static struct root_t {{ struct root_t *next; int m{i}_{edit}; }} same; return &same; }}"
                for i in range(size))


def giant_unit(size: int, edit: int) -> Source:
    yield f"struct first {{ char c[{edit + 1}]; }} root;"
    yield from (f"struct s{i} {{ int a{i}; long b; enum {{ E{i} }} c; }} v{i};" for i in range(size))


def many_units(size: int, edit: int) -> Source:
    """Each has the same ring of structs, but with a member of its own in one of them."""
    for unit in range(size // 50):
        yield from (f"struct s{i} {{ struct s{(i + 1) % 50} *next; }};" for i in range(1, 50))
        yield f"struct s0 {{ struct s1 *next; char c{unit}[{edit + 1}]; }} v{unit};{NEXT_UNIT}"
    yield "struct holder { struct s0 *first; } root;"


def wide_struct(size: int, edit: int) -> Source:
    yield f"struct wide {{ int c[{edit + 1}];"
    yield from (f"int m{i};" for i in range(size))
    yield "} root;"


def huge_enum(size: int, edit: int) -> Source:
    """Zero, which the objects hold, is its last value."""
    yield "enum huge {"
    yield from (f"E{i} = {i + edit + 1}," for i in range(size))
    yield f"ZERO = 0 }}; struct holder {{ enum huge values[{size // 10}]; }} root;"


def many_parameters(size: int, edit: int) -> Source:
    yield "int f(" + "".join(f"int p{i}, " for i in range(size // 2)) + f"char (*last)[{edit + 1}]) {{ return 0; }}"
    yield "struct holder { __typeof__(f) *call; } root;"


def long_names(size: int, edit: int) -> Source:
    stem = "n" * size
    yield from (f"struct {stem}{i} {{ char {stem}[{edit + 1}]; }} {stem}{i};" for i in range(20))
    yield f"struct {stem}0 root;"


def deep_namespaces(size: int, edit: int) -> Source:
    """The depth is fixed, as compilers bound it. Every namespace has the same leaves."""
    yield "struct holder { int a; } root;"
    for i in range(size // 50):
        yield f"namespace top{i} {{" + f"namespace n {{ struct s {{ char c[{edit + 1}]; }} v;" * 50 + "}" * 51


def many_overloads(size: int, edit: int) -> Source:
    size //= 5
    yield "struct holder { int a; } root;"
    yield from (f"struct s{i}; {'long' if edit else 'int'} f(s{i} *) {{ return 0; }}" for i in range(size))


def many_instances(size: int, edit: int) -> Source:
    yield f"template <int N, class T = int> struct box {{ T t[{edit + 1}]; box<N + 1> *next; }}; box<0> root;"
    yield from (f"box<{i}> v{i};" for i in range(1, size))


def many_bases(size: int, edit: int) -> Source:
    size //= 5
    yield from (f"struct b{i} {{ char m{i}[{edit + 1}]; }};" for i in range(size))
    yield "struct all : " + ", ".join(f"b{i}" for i in range(size)) + " {} root;"


C_SHAPES: list[Shape] = [pointer_chain, typedef_chain, nested_structs, huge_cycle, shared_name, giant_unit, many_units,
                         wide_struct, huge_enum, many_parameters, long_names]
CXX_SHAPES: list[Shape] = [deep_namespaces, many_overloads, many_instances, many_bases]
SHAPES = C_SHAPES + CXX_SHAPES


def units_of(shape: Shape, size: int, edit: int) -> list[str]:
    return "\n".join([*shape(size, edit), "typedef __typeof__(root) root_t; void (*call)(root_t);"]).split(NEXT_UNIT)
