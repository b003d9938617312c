"""Finds what a source file defines, uses and imports, with tree-sitter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor

MAX_BYTES = 1_000_000

# A capture on a name says what kind of thing it names. The thing itself is the name's parent.
PYTHON = """
(function_definition name: (_) @function)
(class_definition name: (_) @class)
(module (expression_statement (assignment left: (identifier) @variable)))
(class_definition body: (block (expression_statement (assignment left: (identifier) @field))))
(type_alias_statement . (type (identifier) @type))
(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement module_name: (_) @import)
"""
SCRIPT = """
(function_declaration name: (_) @function)
(generator_function_declaration name: (_) @function)
(class_declaration name: (_) @class)
(method_definition name: (_) @method)
(variable_declarator name: (identifier) @function value: [(arrow_function) (function_expression)])
(pair key: (property_identifier) @method value: [(arrow_function) (function_expression)])
(assignment_expression left: (member_expression property: (_) @function)
                       right: [(arrow_function) (function_expression)])
(program [(lexical_declaration (variable_declarator name: (identifier) @variable))
          (variable_declaration (variable_declarator name: (identifier) @variable))])
(export_statement (_ (variable_declarator name: (identifier) @variable)))
(import_statement source: (string (string_fragment) @import))
(export_statement source: (string (string_fragment) @import))
(call_expression function: (identifier) @_called (#eq? @_called "require")
                 arguments: (arguments (string (string_fragment) @import)))
"""
JAVASCRIPT = SCRIPT + "(field_definition property: (_) @field)"
TYPESCRIPT = f"""{SCRIPT}
(abstract_class_declaration name: (_) @class)
(interface_declaration name: (_) @interface)
(type_alias_declaration name: (_) @type)
(enum_declaration name: (_) @enum)
(internal_module name: (_) @namespace)
(function_signature name: (_) @function)
(method_signature name: (_) @method)
(abstract_method_signature name: (_) @method)
(public_field_definition name: (_) @field)
(interface_body (property_signature name: (_) @field))
"""
GO = """
(function_declaration name: (_) @function)
(method_declaration name: (_) @method)
(method_elem name: (_) @method)
(type_spec name: (_) @type)
(type_alias name: (_) @type)
(field_declaration name: (_) @field)
(source_file (const_declaration (const_spec (identifier) @constant)))
(source_file (var_declaration [(var_spec (identifier) @variable) (var_spec_list (var_spec (identifier) @variable))]))
(import_spec path: (_ (_) @import))
"""
RUST = """
(function_item name: (_) @function)
(function_signature_item name: (_) @function)
(struct_item name: (_) @struct)
(union_item name: (_) @union)
(enum_item name: (_) @enum)
(enum_variant name: (_) @variant)
(trait_item name: (_) @trait)
(type_item name: (_) @type)
(mod_item name: (_) @module)
(const_item name: (_) @constant)
(static_item name: (_) @variable)
(macro_definition name: (_) @macro)
(field_declaration name: (_) @field)
(mod_item name: (_) @import !body)
(use_declaration argument: (_) @import)
"""
GRAMMARS = {
    ("py", "pyi"): ("python", "language", PYTHON),
    ("js", "jsx", "mjs", "cjs"): ("javascript", "language", JAVASCRIPT),
    ("ts", "mts", "cts"): ("typescript", "language_typescript", TYPESCRIPT),
    ("tsx",): ("typescript", "language_tsx", TYPESCRIPT),
    ("go",): ("go", "language", GO),
    ("rs",): ("rust", "language", RUST),
}
GRAMMAR_BY_EXTENSION = {extension: grammar for extensions, grammar in GRAMMARS.items() for extension in extensions}
PATTERN = f"*.{{{','.join(GRAMMAR_BY_EXTENSION)}}}"
HAS_METHODS = ("class_definition", "impl_item", "trait_item")


@dataclass(frozen=True)
class Symbol:
    """A definition in a source file, with its first and last line, from 1."""

    name: str
    kind: str
    line: int
    last_line: int
    within: tuple[str, ...]
    """The classes, types and functions around it, outermost first."""

    @property
    def whole_name(self) -> str:
        return ".".join([*self.within, self.name])


@cache
def _parser_and_query(package: str, function: str, query: str) -> tuple[Parser, Query]:
    language = Language(getattr(import_module(f"tree_sitter_{package}"), function)())
    return Parser(language), Query(language, query)


def can_parse(name: str, text: str) -> bool:
    return name.rpartition(".")[2] in GRAMMAR_BY_EXTENSION and len(text) <= MAX_BYTES


class Source:
    """A parsed source file. `can_parse` must be true of it."""

    def __init__(self, name: str, text: str) -> None:
        parser, query = _parser_and_query(*GRAMMAR_BY_EXTENSION[name.rpartition(".")[2]])
        self._data = text.encode(errors="replace")
        self._tree = parser.parse(self._data)
        self._captures = QueryCursor(query).captures(self._tree.root_node)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [self._symbol(node, kind) for node, kind in sorted(self._names.items(), key=lambda n: n[0].start_byte)]

    @property
    def imports(self) -> list[str]:
        return [self._text(node) for node in sorted(self._captures.get("import", ()), key=lambda n: n.start_byte)]

    def uses(self, name: str) -> Iterator[int]:
        """Yields the lines on which code uses a name, as opposed to a comment, a string or its definition."""
        for found in re.finditer(re.escape(name.encode(errors="replace")), self._data):
            node = self._tree.root_node.descendant_for_byte_range(*found.span())
            if node and node.byte_range == found.span() and "identifier" in node.type and node not in self._names:
                yield node.start_point[0] + 1

    @cached_property
    def _names(self) -> dict[Node, str]:
        """The kind of each node that names a definition. Any other kind wins over `variable`."""
        kinds = sorted(self._captures.keys() - {"import", "_called"}, key=lambda kind: kind != "variable")
        return {node: kind for kind in kinds for node in self._captures[kind]}

    @cached_property
    def _definitions(self) -> dict[Node | None, Node]:
        """The name node of each definition node."""
        return {node.parent: node for node in self._names}

    def _symbol(self, name: Node, kind: str) -> Symbol:
        definition = name.parent or name
        within, ancestor, nearest = [self._receiver(definition)], definition.parent, None
        while ancestor:
            if ancestor in self._definitions or ancestor.type == "impl_item":
                label = self._definitions.get(ancestor) or ancestor.child_by_field_name("type")
                within.append(self._text(label).partition("<")[0] if label else "")
                nearest = nearest or ancestor.type
            ancestor = ancestor.parent
        kind = "method" if kind == "function" and nearest in HAS_METHODS else kind
        lines = name.start_point[0] + 1, definition.end_point[0] + 1
        return Symbol(self._text(name), kind, *lines, tuple(filter(None, reversed(within))))

    def _receiver(self, definition: Node) -> str:
        """Returns the receiver's type if the definition is a Go method, and otherwise an empty string."""
        receiver = definition.child_by_field_name("receiver")
        found = re.search(r"(\w+)(?:\[.*\])?\s*\)", self._text(receiver)) if receiver else None
        return found[1] if found else ""

    def _text(self, node: Node) -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace")
