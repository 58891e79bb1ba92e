"""Streaming XML parser with limits on nesting depth and entities."""

from collections.abc import Container, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from curate.core import limits
from curate.core.text_io import InputFile, open_bytes
from curate.errors import DataError

_MAX_ENTITY_CHARACTERS = 1_000


def stream_elements(
    file: InputFile, tags: Container[str]
) -> Iterator[tuple[int, Element, list[Element]]]:
    """Yield (line, element, ancestors) for each element in `tags`, and detach it from the tree.

    Namespace prefixes are stripped. Entities may expand only to short plain text, as in JMdict.
    """
    parser, builder = expat.ParserCreate(), TreeBuilder()
    open_elements: list[tuple[int, Element]] = [(0, Element("document"))]
    completed_elements: list[tuple[int, Element, list[Element]]] = []

    def build_error(message: str) -> DataError:
        return DataError(f"{file}:{parser.CurrentLineNumber}: {message}")

    def handle_start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > limits.MAX_DEPTH:
            raise build_error(f"elements are nested deeper than the limit of {limits.MAX_DEPTH}")
        element = builder.start(tag.rpartition(":")[2], attributes)
        open_elements.append((parser.CurrentLineNumber, element))

    def handle_end(_tag: str) -> None:
        line, element = open_elements.pop()
        builder.end(element.tag)
        if element.tag in tags:
            ancestors = [ancestor for _, ancestor in open_elements]
            completed_elements.append((line, element, ancestors))
            del ancestors[-1][-1:]

    def handle_entity_declaration(
        name: str, _is_parameter: bool, value: str | None, *_: object
    ) -> None:
        if value is None or "&" in value or len(value) > _MAX_ENTITY_CHARACTERS:
            raise build_error(
                f"the entity '{name}' is refused: entities must be plain text of at most "
                f"{_MAX_ENTITY_CHARACTERS:,} characters, with no external or nested references"
            )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = handle_start, handle_end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, handle_entity_declaration
    pending_byte_count = 0
    with open_bytes(file) as stream:
        while True:
            data = stream.read(1 << 16)
            try:
                parser.Parse(data, not data)
            except expat.ExpatError as error:
                raise build_error(
                    f"this is not well-formed XML: {expat.ErrorString(error.code)}"
                ) from error
            except (ValueError, LookupError) as error:
                raise build_error(
                    f"unsupported encoding ({error}); save the file as UTF-8"
                ) from error
            pending_byte_count = 0 if completed_elements else pending_byte_count + len(data)
            if pending_byte_count > limits.MAX_XML_ENTRY_BYTES:
                raise build_error(
                    f"no entry ends within the limit of {limits.MAX_XML_ENTRY_BYTES:,} bytes"
                )
            yield from completed_elements
            completed_elements.clear()
            if not data:
                return
