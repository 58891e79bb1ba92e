"""Plain-text tables for the terminal."""

from collections.abc import Container, Sequence


def format_columns(rows: Sequence[Sequence[str]], right_aligned: Container[int] = ()) -> list[str]:
    """Return one line per row. Columns whose indices are in `right_aligned` are right-aligned."""
    from rich.cells import cell_len  # kana have width 2, and combining marks width 0

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad_cell(column_index: int, cell: str) -> str:
        padding = " " * (widths[column_index] - cell_len(cell))
        return padding + cell if column_index in right_aligned else cell + padding

    return ["  ".join(pad_cell(*cell) for cell in enumerate(row)).rstrip() for row in rows]
