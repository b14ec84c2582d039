"""Any text, kept as text in a spreadsheet, in Markdown and in LaTeX."""

import re
import unicodedata

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Spreadsheets skip leading blanks, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.|^[-+=](?![^\W_])")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_MATHS = {
    "−": "-", "±": r"\pm", "×": r"\times", "·": r"\cdot", "≥": r"\geq", "≤": r"\leq", "≠": r"\neq",
    "≈": r"\approx", "→": r"\rightarrow", "←": r"\leftarrow", "↑": r"\uparrow", "↓": r"\downarrow",
    "∞": r"\infty", "✓": r"\surd", "✗": r"\times", "α": r"\alpha", "β": r"\beta", "κ": r"\kappa",
    "μ": r"\mu", "ρ": r"\rho", "σ": r"\sigma", "τ": r"\tau", "χ": r"\chi", "Δ": r"\Delta",
    "<": "<", ">": ">", "|": "|",
}  # fmt: skip
_LATEX = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    # After a row's `\\`, a bare bracket or star would be read as its argument.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {sign: f"${maths}$" for sign, maths in _MATHS.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "–": r"\textendash{}",
        "—": r"\textemdash{}",
        "…": r"\dots{}",
        "\ufffd": "?",
    }
)


def printable(text: str) -> str:
    """Without the control characters that XML and TeX refuse."""
    return _CONTROL.sub("\ufffd", text)


def spreadsheet_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def markdown_text(text: str) -> str:
    """On one line, so that it fits a table cell, a heading or a list item."""
    lines = (_MARKDOWN.sub(r"\\\g<0>", line.strip()) for line in printable(text).strip().splitlines())
    return _LIST_NUMBER.sub(r"\1\\\2", "<br>".join(lines))


def latex_text(text: str) -> str:
    one_line = " ".join(unicodedata.normalize("NFC", printable(text)).split())
    return re.sub(r"([-',])(?=\1)", r"\1{}", one_line.translate(_LATEX))  # Doubled, these form ligatures.


def markdown_code(text: str) -> str:
    """A block, in a fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return "\n".join([fence, printable(text).strip("\n"), fence])


def latex_code(text: str) -> str:
    """For a column that wraps. Unlike a verbatim environment, nothing in the text can end it."""
    lines = (
        r"\mbox{}" + r"\ ".join(map(latex_text, line.split(" ")))
        for line in printable(text).expandtabs(4).strip("\n").splitlines()
    )
    return r"{\ttfamily\frenchspacing" + r"\newline".join(lines) + "}"
