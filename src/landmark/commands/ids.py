"""The ids that a command is given, spelled as the data spells them."""

import argparse
import csv
import re
from collections.abc import Iterable

import pyarrow as pa

from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal

_BLANKS = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"


def read_ids(arguments: argparse.Namespace) -> set[str]:
    """Spelled as the input layer spells them, where 12345.0 is 12345."""
    written = list(arguments.ids)
    if arguments.file:
        try:
            rows = csv.reader(arguments.file.read_text("utf-8-sig").splitlines())
        except (OSError, ValueError) as error:
            raise Refusal(
                f"{arguments.file} cannot be read. Save it as UTF-8 text with one id a line. {error}"
            ) from None
        for number, cells in enumerate(rows, 1):
            filled = [part for cell in cells for part in re.split("[;\t]", cell) if part.strip()]
            if len(filled) > 1:
                raise Refusal(
                    f"line {number} of {arguments.file} has {len(filled)} cells. Keep only the column of ids."
                )
            written += filled
    people = {re.sub(r"^(\d+)[.,](0|00|0000+)$", r"\1", each.strip(_BLANKS)) for each in written} - {""}
    if not people:
        raise Refusal("name the customers to erase, or a file of them with --file.")
    return people


def addressee(person: str) -> str:
    """As the macro of this name: an e-mail address is kept in lower case."""
    return person.lower() if re.search(r".@.+\..", person) else person


def spellings(warehouse: Warehouse, tables: Iterable[str], people: set[str]) -> set[tuple[str, str]]:
    """Each id that the data has, with how it is written there. An e-mail address or a UUID may be in any letter case."""
    warehouse.define_rows("people", pa.table({"person": list(people)}))
    found = set()
    for table in tables:
        warehouse.define("found", f"select * from {table}")
        for column in {"customer_id", "visitor_id"} & set(warehouse.columns(table)):
            rows = warehouse.rows(
                f"""
                select distinct person, {column} as spelling
                from {{people}} as people
                inner join {{found}} as found on lower(person) = lower({column})
                where person = {column} or person like '%@%' or person like '________-____-____-____-____________'
                """
            )
            found |= {(row["person"], row["spelling"]) for row in rows}
    return found
