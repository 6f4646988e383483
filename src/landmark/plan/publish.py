"""Where the results go in another warehouse."""

from landmark.plan.base import Declaration, Name, key


class Publish(Declaration):
    """A schema of another warehouse, which receives the public tables and keeps the backup."""

    connection: Name = key(..., "A target in your `profiles.yml`, or `profile.target` for another profile.")
    schema_name: Name = key(
        ..., "The schema, or on BigQuery the dataset. It is made if missing.", alias="schema"
    )
    target: Name | None = key(
        None,
        "The dbt target whose builds publish. No other writes to the schema.",
        unset="the first to publish, but not a development target",
    )

    @property
    def place(self) -> str:
        return f"the schema '{self.schema_name}' of '{self.connection}'"
