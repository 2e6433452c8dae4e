"""Seeded damage to a sound input."""

import codecs
import gzip
import json
import re

WORDS = (
    *(
        "",
        " ",
        "\t",
        "\n",
        "\r",
        "\0",
        "\x1c",
        "\x85",
        "\u00a0",
        "\u2028",
        "\ufeff",
        "\u0301",
        "é",
        "İ",
        "\u017f",
    ),
    *",;|:.-+_#=@%~/\\'\"[]{}()<>?*&!$",
    *("0", "1", "-1", "-0", "13", "25", "60", "0.5", "1,5", "1,234", "1.234", "1 234", "007", "0x1f", "1_0"),
    *("1e9", "1e15", "1e99", "1e308", "-1e308", "1e999", "1e-320", "9" * 20, "9" * 400, "9" * 5000),
    *("45000", "1700000000", "1710101012345", "20240304", "\u00b2", "\u0663", "\uff18", "\u2212"),
    *("nan", "NaN", "inf", "-inf", "Infinity", ".nan", ".inf", "null", "None", "Unknown", "N/A", "true"),
    *(
        "0001-01-01",
        "9999-12-31T23:59:59",
        "2024-02-30",
        "03/04/2024",
        "3.4.24",
        "Mon ",
        " PM",
        "Z",
        "+23:59",
    ),
    *(
        "24:00",
        "1-02:03:04",
        "05:30",
        "NODE_FAIL",
        "RUNNING",
        "PENDING",
        ".batch",
        "gres/gpu=",
        "2K",
        "total",
    ),
    *("[]", "{}", "[[1]]", '{"a": 1}', '"\\ud800"', '"\\u0000"', '"\\UFFFFFFFF"', "---", "...", "? ", "<<: "),
    *("&a ", "*a", "!!set ", "!!binary ", "!!int ", "!!float ", "!!omap ", "!!str ", "%YAML 1.1\n---\n"),
    *("extends", "clusters", "file", "topology", "policy", "name", "dist", "tpu_pod", "a100", "range(", ">="),
)
_VALUES = (None, True, 0, -1, 0.5, 2, 10**9, 10**400, 1e308, 1e-320, float("nan"), float("inf"))
_VALUES += ("", "x", "\0", "\ud800", "~x", "x" * 300, "a.b", "a100", "tpu_pod", "1,2")
_VALUES += ([], {}, [None], [[]], [0], {"": 1}, {"file": 1}, {"name": "x"}, {"dist": []}, {"x": None})
_PIECES = (r"[\w.]+", r"\d+", r"[^,|;\n]+", r".*\n?", r"(?s:.)")
"""A word, a number, a cell, a line and a character."""


def damaged_text(rng, text):
    for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 6))):
        pieces = list(re.finditer(rng.choice(_PIECES), text)) or [re.match("", text)]
        piece, other, word = rng.choice(pieces), rng.choice(pieces)[0], rng.choice(WORDS)
        before, old, after = text[: piece.start()], piece[0], text[piece.end() :]
        new = rng.choice((word, word, word, "", other, old + other, old + word, word + old, old * 2))
        kind = rng.random()
        if kind < 0.15 and old and len(new) < 500:  # A whole column, or every delimiter.
            text = text.replace(old, new, 200)
        else:
            text = before + new + (after if kind < 0.97 else "")
    return text


def damaged_data(rng, data):
    """With one value changed, dropped, or given another key."""
    if not data or not isinstance(data, dict | list) or rng.random() < 0.1:
        return rng.choice(_VALUES)
    changed, key = data.copy(), rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
    kind = rng.random()
    if kind < 0.85:
        changed[key] = damaged_data(rng, data[key])
    elif kind < 0.92 or isinstance(data, list):
        del changed[key]
    else:
        changed[rng.choice(WORDS)] = changed.pop(key)
    return changed


def damaged_file(rng, text):
    if text.startswith(("{", "[")) and "}\n{" not in text and rng.random() < 0.5:
        return json.dumps(damaged_data(rng, json.loads(text))).encode()
    text = damaged_text(rng, text)
    if rng.random() < 0.9:
        return text.encode()
    data = rng.choice(
        (text.encode("utf-16"), codecs.BOM_UTF8 + text.encode(), gzip.compress(text.encode(), mtime=0))
    )
    place = rng.randrange(len(data))
    return data[:place] + rng.randbytes(rng.randrange(3)) + data[place + rng.choice((0, 1, len(data))) :]
