{# `dbt run-operation landmark_check`: reads the inputs as a build would, says what it finds, and stores nothing. #}
{% macro landmark_check() %}
    {% set lines = ['', 'Read'] %}
    {% set typed = {} %}
    {% for input in landmark.input_contracts() %}
        {% set sources = landmark.open_sources(input) %}
        {% do typed.update({input: landmark.scratch_table(input, landmark.union_sources(input, sources))}) %}
        {% for source in sources %}{% do lines.extend(landmark.describe_source(source)) %}{% endfor %}
    {% endfor %}
    {% set profile = landmark.scratch_table('profile', landmark.profile_rows(typed)) %}
    {% set clock = landmark.scratch_table('clock', landmark.clock_row(profile)) %}
    {% set now_at = run_query('select now_at from ' ~ clock).rows[0][0] %}
    {% set verdict = landmark.judge_inputs(profile, clock) %}

    {% set sections = {
        'Events up to ' ~ now_at.strftime('%Y-%m-%d %H:%M') ~ ' UTC': landmark.describe_events(typed.events, profile, clock),
        'Left out': verdict.left_out or ([] if verdict.problems else ['Nothing.']),
        'Tasks': [] if verdict.problems else landmark.describe_tasks(profile, now_at),
        'Warnings': verdict.warnings,
    } %}
    {% for title, section in sections.items() if section %}
        {% do lines.extend(['', title, section | join('\n') | indent(2, first=true)]) %}
    {% endfor %}
    {% do print(lines | join('\n') ~ '\n') %}
    {% do landmark.fail(verdict.problems | join('\n')) if verdict.problems %}
{% endmacro %}


{% macro scratch_table(name, query) %}
    {% do adapter.dispatch('create_temporary_table', 'landmark')('landmark_check_' ~ name, query) %}
    {{ return('landmark_check_' ~ name) }}
{% endmacro %}


{% macro default__create_temporary_table(name, query) %}
    {% do run_query('create or replace temporary table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}


{% macro describe_source(source) %}
    {% set columns = [] %}
    {% for name, column in source.mapped.items() %}
        {% do columns.append(name if column.name == name else name ~ ' = ' ~ (column.name or column.sql)) %}
    {% endfor %}
    {% set used = (source.mapped.values() | list + source.fields.values() | list + source.numbers.values() | list)
        | map(attribute='name', default='') | list %}
    {% set details = {
        'columns': (columns + source.fields | list) | join(', '),
        'not mapped': source.found | map(attribute='name') | reject('in', used) | join(', '),
        'delimiter': source.delimiter and tojson(source.delimiter),
        'decimal separator': source.decimal_separator and tojson(source.decimal_separator),
        'time format': source.time_format,
        'zone of plain times': source.timezone,
    } %}
    {% set lines = ['  ' ~ source.place] %}
    {% for name, detail in details.items() if detail %}{% do lines.append('    ' ~ name ~ ': ' ~ detail) %}{% endfor %}
    {{ return(lines) }}
{% endmacro %}


{% macro describe_events(events, profile, clock) %}
    {% set query %}
        with usable as (
            select
                events.*,
                case when not events.is_availability_assumed then {{ landmark.days_between('event_time', 'available_at') }} * 24 end as delay_hours
            from {{ events }} as events
            inner join {{ clock }} as clock on events.available_at <= clock.now_at
            where
                events.exclusion_reason is null
                and cast(events.event_time as date) in (select event_day from {{ profile }} where input = 'events' and reason is null)
        )

        select
            event_type,
            count(*) as row_count,
            count(distinct customer_id) as customer_count,
            cast(min(event_time) as date) as first_day,
            cast(max(event_time) as date) as last_day,
            median(delay_hours) as median_delay,
            percentile_cont(0.99) within group (order by delay_hours) as long_delay
        from usable
        group by event_type
        order by row_count desc, event_type
        limit 50
    {% endset %}
    {% set layout = '{:<24} {:>13} {:>11}  {:<10}  {:<10}  {}' %}
    {% set lines = [] %}
    {% for row in run_query(query).rows %}
        {% do lines.append(layout.format('type', 'rows', 'customers', 'first', 'last', 'delay: median, 99%')) if loop.first %}
        {% do lines.append(layout.format(
            row.event_type, '{:,}'.format(row.row_count | int), '{:,}'.format(row.customer_count | int),
            row.first_day | string, row.last_day | string,
            'none given' if row.median_delay is none else '{:,.1f} h, {:,.1f} h'.format(row.median_delay, row.long_delay)
        )) %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}


{# A first look from spans and counts. Training has the last word, since it counts the labels themselves. #}
{% macro describe_tasks(profile, now_at) %}
    {% set lines = [] %}
    {% for task in landmark.tasks() %}
        {% set is_episodic = task.population.episode is not none %}
        {% set starters = [task.population.episode] if is_episodic else task.population.events + task.population.has %}
        {% set query %}
            select
                min(event_day) filter (
                    where input = '{{ 'episodes' if is_episodic else 'events' }}'
                    {%- if starters %} and row_type in ({{ landmark.literals(starters) }}){% endif %}
                ) as first_day,
                max(event_day) filter (where input in ('events', 'episodes')) as last_day,
                coalesce(sum(row_count) filter (where input = 'events' and row_type in ({{ landmark.literals(task.label.events) }})), 0) as outcome_count
            from {{ profile }}
            where reason is null and is_arrived and event_day < timestamp '{{ task.test_from or now_at }}'
        {% endset %}
        {% set seen = run_query(query).rows[0] %}
        {% set days = (seen.last_day - seen.first_day).days if seen.first_day else 0 %}
        {% set wait = (task.label.gap_days + task.label.horizon_days) | round(0, 'ceil') | int %}
        {% set history = days ~ ' days of history' ~ (' before test_from' if task.test_from else '') ~ ', and a label takes ' ~ wait %}
        {% if days <= wait %}
            {% set finding = 'too little history: ' ~ history ~ '. Add history or shorten the horizon.' %}
        {% elif task.label.events and seen.outcome_count < 25 %}
            {% set finding = 'too few outcomes: ' ~ seen.outcome_count ~ ' events, and training needs 25. Add history or customers.' %}
        {% elif days <= 3 * wait + 14 and not task.test_from %}
            {% set finding = 'short history: ' ~ history ~ '. It may train without a test period.' %}
        {% else %}
            {% set finding = 'enough history: ' ~ history ~ '.' %}
        {% endif %}
        {% do lines.append('{:<24} {}'.format(task.name, finding)) %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}
