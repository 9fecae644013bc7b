"""Small generated wikis, in each of the forms that Wikimedia publishes."""

import gzip
from xml.sax.saxutils import escape

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><dbname>testwiki</dbname><case>first-letter</case><namespaces>
<namespace key="6">Datei</namespace><namespace key="14">Kategorie</namespace>
</namespaces></siteinfo>
"""
LAYOUTS = {
    "old": "cl_from cl_to cl_sortkey cl_timestamp cl_sortkey_prefix cl_collation cl_type",
    "transition": "cl_from cl_to cl_sortkey cl_timestamp cl_sortkey_prefix cl_collation cl_type "
    "cl_collation_id cl_target_id",
    "current": "cl_from cl_sortkey cl_timestamp cl_sortkey_prefix cl_type cl_collation_id "
    "cl_target_id",
}


def page(number, title, text):
    namespace = 14 if title.startswith("Kategorie:") else 0
    return (
        f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{number}</id>\n"
        f"<revision><id>9{number}</id><text>{escape(text)}</text></revision></page>\n"
    )


def export(pages, first=1):
    body = "".join(page(i, *entry) for i, entry in enumerate(pages.items(), first))
    return f"{HEADER}{body}</mediawiki>\n"


def tagged(memberships):
    """Pages' wikitext, from each title's categories."""
    return {
        title: "Some words here. " + " ".join(f"[[Kategorie:{name}]]" for name in names)
        for title, names in memberships.items()
    }


def literal(value):
    if not isinstance(value, str | bytes):
        return b"NULL" if value is None else str(value).encode()
    value = value.encode() if isinstance(value, str) else value
    for mark, escaped in ((b"\\", b"\\\\"), (b"'", b"\\'"), (b"\n", b"\\n"), (b"\0", b"\\0")):
        value = value.replace(mark, escaped)
    return b"'" + value + b"'"


def table(folder, name, columns, rows, per_statement=3, between=b","):
    definitions = "".join(f"  `{c}` enum('a','b') NOT NULL DEFAULT '',\n" for c in columns.split())
    text = f"CREATE TABLE `{name}` (\n{definitions}  KEY `k` (`a`,`b`)\n) ENGINE=InnoDB;\n".encode()
    tuples = [b"(" + b",".join(map(literal, row)) + b")" for row in rows]
    for at in range(0, len(rows), per_statement):
        values = between.join(tuples[at : at + per_statement])
        text += f"INSERT INTO `{name}` VALUES".encode() + between[1:] + b" " + values + b";\n"
    (path := folder / f"testwiki-{name}.sql.gz").write_bytes(gzip.compress(text))
    return path


def link_tables(folder, memberships, layout, **style):
    names = sorted({name.replace(" ", "_") for found in memberships.values() for name in found})
    rows = []
    for number, (title, found) in enumerate(memberships.items(), 1):
        for name in (name.replace(" ", "_") for name in found):
            row = {"cl_from": number, "cl_to": name, "cl_sortkey": b"\xff'),(\\\0;\n"}
            row["cl_type"] = "subcat" if title.startswith("Kategorie:") else "page"
            unset = layout == "transition" and number % 2
            row["cl_target_id"] = None if unset else 500 + names.index(name)
            rows.append([row.get(column, "") for column in LAYOUTS[layout].split()])
    targets = [[500 + i, 14, name] for i, name in enumerate(names)] + [[1, 0, names[0]]]
    return [
        table(folder, "categorylinks", LAYOUTS[layout], rows, **style),
        table(folder, "linktarget", "lt_id lt_namespace lt_title", targets, **style),
    ]
