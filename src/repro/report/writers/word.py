"""The report as a Word file, with real tables, numbered captions and figures at their own width."""

import io
import re
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape

from docx import Document as new_file
from docx.enum.section import WD_ORIENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Inches, Pt, RGBColor

from repro.data.names import without_controls
from repro.report.document import Document, Grid, Headline, Numbered, Picture, Text

_PAGE, _MARGIN = (Cm(21), Cm(29.7)), Cm(1.35)  # A4, with room for a figure of 7.2 inches
_TWIPS_A_POINT, _PADDING = 20, 8  # a cell's, in points
_SIZES, _PROSE = (9, 8, 7), 11  # in points; the ems above which a column of text may wrap
_NARROW, _WIDE, _SQUARE = map(re.compile, ("[ .,:;()/il-]", "[A-Zmw%±]", "[\u2e80-\uffff]"))


def word(document: Document) -> bytes:
    file = _blank(document.title)
    file.add_heading(without_controls(document.title), 0)
    file.add_paragraph(without_controls(document.subtitle))
    file.add_paragraph().add_run(without_controls(document.notice)).bold = document.is_synthetic
    for name, blocks in document.sections.items():
        for place, block in enumerate(blocks):
            is_wide = isinstance(block, Numbered) and _needs_landscape(block.content)
            _turn(file, is_wide)
            if not place:
                file.add_heading(name, 1)
            if isinstance(block, Numbered):
                _exhibit(file, block)
            elif isinstance(block, Headline):
                _text(file, Text(f"{block.claim} {block.detail}", "item", f"{block.verdict}:"))
            else:
                _text(file, block)
    _text(file, Text(document.footnote, "small"))
    file.save(content := io.BytesIO())
    return content.getvalue()


def _blank(title: str) -> Any:
    file = new_file()
    file.core_properties.title = without_controls(title)[:255]
    file.core_properties.author = file.core_properties.comments = ""
    sizes = {"Normal": 11, "Title": 17, "Heading 1": 13, "Caption": 9.5}
    for name, size in sizes.items():
        style = file.styles[name]
        # Without this, the template's theme overrules the font's name.
        style.element.get_or_add_rPr()._remove_rFonts()
        style.font.name, style.font.size = "Times New Roman", Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
    caption = file.styles["Caption"]
    caption.font.bold, caption.paragraph_format.space_before = False, Pt(10)
    caption.paragraph_format.space_after = Pt(5)
    section = file.sections[0]
    section.page_width, section.page_height = _PAGE
    section.left_margin = section.right_margin = _MARGIN
    section.top_margin = section.bottom_margin = Cm(1.8)
    return file


def _turn(file: Any, landscape: bool) -> None:
    if landscape != (file.sections[-1].orientation == WD_ORIENT.LANDSCAPE):
        section = file.add_section()
        section.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
        section.page_width, section.page_height = _PAGE[:: -1 if landscape else 1]


def _text(file: Any, block: Text) -> None:
    paragraph = file.add_paragraph(style="List Bullet" if block.kind == "item" else None)
    paragraph.paragraph_format.space_before = Pt(4)
    if block.lead:
        paragraph.add_run(without_controls(f"{block.lead} ")).bold = True
    font = paragraph.add_run(without_controls(block.text)).font
    if block.kind in ("small", "code"):
        font.size, font.name = Pt(9), "Consolas" if block.kind == "code" else None


def _exhibit(file: Any, block: Numbered) -> None:
    if isinstance(block.content, Picture):
        paragraph = file.add_paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = 1, True
        paragraph.paragraph_format.space_before = Pt(12)
        width = min(Inches(block.content.inches), _PAGE[0] - 2 * _MARGIN)
        picture = paragraph.add_run().add_picture(io.BytesIO(block.content.whole), width)
        if (share := (_PAGE[1] - Cm(6.5)) / picture.height) < 1:
            picture.width, picture.height = int(share * picture.width), int(share * picture.height)
    caption = file.add_paragraph(style="Caption")
    _number(caption, block.label)
    caption.add_run(without_controls(f" {block.caption}"))
    if isinstance(grid := block.content, Grid) and grid.rows:
        caption.paragraph_format.keep_with_next = True
        if _width(grid, _SIZES[-1]) > _room(landscape=True):
            caption.add_run(f" It is too wide for a page: see {block.file}.csv.")
            return
        caption._p.addnext(parse_xml(_table(grid)))
        if grid.more:
            _text(file, Text(f"{grid.more} more rows are in {block.file}.csv.", "small"))


def _number(caption: Any, label: str) -> None:
    """A field, so that Word can refer to it and list it."""
    parts = re.fullmatch(r"((Table|Figure) (A?))(\d+)", label)
    caption.add_run(parts[1] if parts else without_controls(label)).bold = True
    if parts:
        field = f"SEQ {parts[2]}{parts[3]} \\r {parts[4]}"
        run = f"<w:r><w:rPr><w:b/></w:rPr><w:t>{parts[4]}</w:t></w:r>"
        caption._p.append(
            parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="{field}">{run}</w:fldSimple>')
        )
    caption.add_run(".").bold = True


def _room(landscape: bool) -> float:
    return (_PAGE[landscape] - 2 * _MARGIN) / Pt(1)


def _ems(text: str) -> float:
    """Its width in a wide font, since a reader who lacks Times must not see a number broken."""
    narrow, wide = len(_NARROW.findall(text)), len(_WIDE.findall(text))
    return 0.65 * len(text) - 0.3 * narrow + 0.2 * wide + 0.35 * len(_SQUARE.findall(text))


@lru_cache(4)
def _column_ems(grid: Grid) -> tuple[list[float], list[float]]:
    """The least and the most for each column. Only prose wraps, and between words."""
    least, most = [], []
    for head, is_number, column in zip(
        grid.head, grid.numeric, zip(*grid.rows, strict=True), strict=True
    ):
        of_head = 1.12 * min(max(map(_ems, head.split() or [""])), _PROSE)
        widest = max(map(_ems, set(column)))
        wraps = not is_number and widest > _PROSE
        least.append(max(of_head, _PROSE if wraps else widest))
        most.append(max(of_head, min(widest, 5 * _PROSE)))
    return least, most


def _width(grid: Grid, size: float) -> float:
    return sum(size * ems + _PADDING for ems in _column_ems(grid)[0])


def _needs_landscape(content: Grid | Picture) -> bool:
    if not (isinstance(content, Grid) and content.rows):
        return False
    return _room(False) < _width(content, _SIZES[-1]) <= _room(True)


def _table(grid: Grid) -> str:
    """As XML in one piece: cell by cell, python-docx takes seconds for a long table."""
    room = _room(_needs_landscape(grid))
    size = next(own for own in _SIZES if _width(grid, own) <= room)
    least, most = ([size * ems + _PADDING for ems in own] for own in _column_ems(grid))
    share = min(1, (room - sum(least)) / (sum(most) - sum(least) or 1))
    widths = [
        round(_TWIPS_A_POINT * (a + share * (b - a))) for a, b in zip(least, most, strict=True)
    ]

    flush = ["right" if is_number else "left" for is_number in grid.numeric]

    def rule(side: str, eighths: int) -> str:
        return f'<w:{side} w:val="single" w:sz="{eighths}" w:color="000000"/>'

    def row(cells: list[str], is_head: bool = False, keeps: bool = False) -> str:
        under = f"<w:tcBorders>{rule('bottom', 4)}</w:tcBorders>" * is_head
        font = f'<w:rPr>{"<w:b/>" * is_head}<w:sz w:val="{2 * size}"/></w:rPr>'
        spacing = '<w:spacing w:before="15" w:after="15" w:line="240" w:lineRule="auto"/>'
        return (
            f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * is_head}</w:trPr>"
            + "".join(
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{under}</w:tcPr><w:p><w:pPr>'
                f'{"<w:keepNext/>" * keeps}{spacing}<w:jc w:val="{side}"/>'
                f"{font}</w:pPr><w:r>{font}<w:t>{escape(without_controls(cell))}</w:t></w:r></w:p></w:tc>"
                for cell, width, side in zip(cells, widths, flush, strict=True)
            )
            + "</w:tr>"
        )

    sides = "".join(f'<w:{side} w:w="60" w:type="dxa"/>' for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    on_one_page = len(grid.rows) <= 16
    body = "".join(row(own, keeps=on_one_page and own is not grid.rows[-1]) for own in grid.rows)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{rule('top', 10)}{rule('bottom', 10)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{sides}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{row(grid.head, True, True)}{body}</w:tbl>"
    )
