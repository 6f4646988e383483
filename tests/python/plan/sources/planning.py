"""Plans an input from its declarations as a user writes them."""

from inputs.test_file_forms import save

from landmark.engines.files import Reader
from landmark.plan.inputs import SOURCES
from landmark.plan.sources import plan_input


def plan(engine, input, *declared, named_columns=None):
    """A source that is no file is the table of its name."""
    sources = [
        SOURCES[input].read(each, f"landmark_{input}").placed(number, len(declared), "UTC")
        for number, each in enumerate(declared, 1)
    ]
    relations = {source.number: Reader(source.origin) for source in sources if not source.is_file}
    return plan_input(engine, input, sources, relations, named_columns)


def plan_file(engine, folder, form, input="events", name="orders"):
    """The plan of one file. A form is its content, or its content and its mapping."""
    return plan(engine, input, save(folder, name, form)).sources[0]


def cells(engine, source):
    """The cells of each mapped column, as the reader gives them."""
    for statement in source.setup:
        engine.query(statement)
    rows = engine.query(f"select * from {source.reader}")
    return {name: [row[column.name] for row in rows] for name, column in source.mapped.items() if column.name}
