"""Turns the tables of the Open University Learning Analytics Dataset into dated enrolments and events.

The tables count days from the start of a presentation, so they are joined and given dates here.
"""

import argparse
from pathlib import Path

import duckdb

TABLES = [
    "assessments",
    "courses",
    "studentAssessment",
    "studentInfo",
    "studentRegistration",
    "studentVle",
    "vle",
]

# A presentation starts on 1 February (B) or 1 October (J). Only days are recorded, so everything happens at noon.
ENROLMENTS = """
    select
        *,
        cast(id_student as bigint) as customer_id,
        code_module || '-' || code_presentation as episode_id,
        make_timestamp(
            cast(left(code_presentation, 4) as int), if(code_presentation like '%B', 2, 10), 1, 12, 0, 0
        ) as started_at
    from studentRegistration
    inner join studentInfo using (code_module, code_presentation, id_student)
    inner join courses using (code_module, code_presentation)
    where coalesce(date_unregistration > 0, true)
"""

# `final_result` is the outcome, and stays out.
EPISODES = """
    select
        customer_id,
        episode_id,
        started_at,
        started_at + to_days(cast(least(date_unregistration, module_presentation_length) as int)) as ended_at,
        code_module as module,
        highest_education as education,
        imd_band as deprivation_band,
        age_band,
        num_of_prev_attempts as earlier_attempts,
        studied_credits as credits,
        date_registration as registration_day
    from enrolments
    order by all
"""

# A score has no date of marking, so it stays out. A banked submission was made in an earlier presentation.
EVENTS = """
    with days as (
        select code_module, code_presentation, id_student, activity_type as event_type, date, sum(sum_click) as value
        from studentVle
        inner join vle using (code_module, code_presentation, id_site)
        group by all

        union all

        select code_module, code_presentation, id_student, 'submission', date_submitted, null
        from studentAssessment
        inner join assessments using (id_assessment)
        where is_banked = 0

        union all

        select code_module, code_presentation, id_student, 'withdrawal', date_unregistration, null
        from studentRegistration
        where date_unregistration is not null
    )

    select customer_id, episode_id, event_type, started_at + to_days(cast(date as int)) as event_time, value
    from days
    inner join enrolments using (code_module, code_presentation, id_student)
    order by all
"""


def prepare(source: Path, folder: Path) -> None:
    """Writes `enrolments.parquet` and `events.parquet` to `folder`, from Parquet or CSV files in `source`."""
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect() as connection:
        for table in TABLES:
            if (path := source / f"{table}.parquet").exists():
                connection.read_parquet(str(path)).create_view(table)
            elif (path := source / f"{table}.csv").exists():
                connection.read_csv(str(path), na_values=["", "?"], sample_size=-1).create_view(table)
            else:
                raise SystemExit(f"{source} has neither {table}.csv nor {table}.parquet.")
        connection.sql(ENROLMENTS).create("enrolments")
        connection.sql(EPISODES).write_parquet(str(folder / "enrolments.parquet"))
        connection.sql(EVENTS).write_parquet(str(folder / "events.parquet"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder with studentVle.csv and the other tables")
    parser.add_argument("--to", type=Path, default=Path(__file__).parent / "data", help="where to write")
    arguments = parser.parse_args()
    prepare(arguments.source, arguments.to)
    print(f"Wrote enrolments.parquet and events.parquet to {arguments.to}")


if __name__ == "__main__":
    main()
