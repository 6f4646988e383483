{# Stops the build on the first problem with the inputs, and otherwise says what the user should know. #}
{% macro enforce_verdict(profile, clock) %}
    {% if landmark.is_reading_inputs() and not landmark.is_trial() %}
        {% set verdict = landmark.judge_inputs(profile, clock) %}
        {% do landmark.fail(verdict.problems[0]) if verdict.problems %}
        {% for line in verdict.left_out %}{% do log('Landmark: ' ~ line, info=true) %}{% endfor %}
        {% for line in verdict.warnings %}{% do exceptions.warn('Landmark: ' ~ line) %}{% endfor %}
    {% endif %}
{% endmacro %}


{# Sentences about the inputs as a whole: `problems` stop a build; `warnings` and `left_out` do not. #}
{% macro judge_inputs(profile, clock) %}
    {% set verdict = {'problems': [], 'warnings': [], 'left_out': []} %}
    {% set query %}
        select
            profile.input,
            profile.source_no,
            profile.reason,
            profile.rule,
            sum(profile.row_count) as row_count,
            coalesce(sum(profile.row_count) filter (where profile.is_arrived), 0) as arrived_count,
            min(profile.example_row) as example_row,
            coalesce(sum(profile.row_count) filter (where profile.arrival_day > profile.event_day + 28), 0) as late_count,
            max(profile.arrival_day) as last_arrival_day,
            max(clock.now_at) filter (where clock.is_archive) as archive_now_at
        from {{ profile }} as profile
        cross join {{ clock }} as clock
        group by profile.input, profile.source_no, profile.reason, profile.rule
        order by row_count desc, reason
    {% endset %}
    {% set counts = run_query(query).rows %}

    {% if not landmark.setting('events') %}
        {% do verdict.problems.append(
            'landmark_events is not set. Give it the name of a model or seed, or the path of a .parquet or .csv file.'
        ) %}
    {% endif %}
    {% for input in landmark.input_contracts() %}
        {% for source in landmark.input_sources(input) %}
            {% set rows = counts | selectattr('input', 'eq', input) | selectattr('source_no', 'eq', source.number) | list %}
            {% do landmark.judge_exclusions(source, rows, verdict) %}
            {% for usable in rows if usable.reason is none and input in ['events', 'episodes'] %}
                {% do landmark.judge_backfill(source, usable, profile, verdict) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do landmark.judge_event_types(profile, verdict) if not verdict.problems %}

    {% if counts and counts[0].archive_now_at %}
        {% do verdict.warnings.append(
            'nothing is arriving any more, so the data is read as an archive and "now" is '
            ~ counts[0].archive_now_at ~ ' UTC. Set landmark_now to choose another moment.'
        ) %}
    {% endif %}
    {{ return(verdict) }}
{% endmacro %}


{% macro judge_exclusions(source, rows, verdict) %}
    {% set total = rows | sum('row_count') %}
    {% set excluded = rows | selectattr('reason') | selectattr('arrived_count') | list %}
    {% set faults = excluded | rejectattr('rule', 'in', landmark.ordinary_rules()) | list %}
    {% set limit = landmark.check_number(landmark.setting('max_excluded_share'), 'landmark_max_excluded_share', true) %}
    {% set is_unusable = rows and not rows | rejectattr('reason') | list %}
    {% set fault_count = faults | sum('arrived_count') | int %}

    {% set parts = [] %}
    {% for row in excluded %}{% do parts.append('{:,} '.format(row.arrived_count | int) ~ row.reason) %}{% endfor %}
    {% set account = '{:,} of {:,} rows'.format(excluded | sum('arrived_count') | int, total | int) ~ ' (' ~ parts | join('; ') ~ ')' %}

    {% if not rows and source.input == 'events' %}
        {% do verdict.problems.append(
            source.place ~ ' has no rows' ~ (' that pass its `where`. Correct the filter.' if source.where else '. Load it, or name another source.')
        ) %}
    {#- Ten bad rows are never enough: in a small input they would be a large share. #}
    {% elif is_unusable or (fault_count > 10 and fault_count > limit * total | int) %}
        {% set worst = (faults or rows)[0] %}
        {% do verdict.problems.append(
            source.place ~ ' cannot be used: it would lose ' ~ account ~ '. '
            ~ ('For example: ' ~ worst.example_row ~ '. ' if worst.example_row else '')
            ~ landmark.exclusion_remedy(worst.rule) ~ ' The rows are in landmark__excluded_rows.'
            ~ ('' if is_unusable else ' To go on without them, raise landmark_max_excluded_share, now ' ~ limit ~ '.')
        ) %}
    {% elif excluded %}
        {% do verdict.left_out.append(source.place ~ ': left out ' ~ account ~ '. See landmark__excluded_rows.') %}
    {% endif %}
{% endmacro %}


{% macro exclusion_remedy(rule) %}
    {% set for_times = 'Say how times are written with `time_format` beside `from`: epoch_seconds, '
        ~ 'epoch_milliseconds, epoch_microseconds, excel_days, day_first, month_first or a pattern such as "%d/%m/%y %H:%M".' %}
    {{ return({
        'unreadable_time': for_times,
        'impossible_time': for_times,
        'not_finite': 'Correct the values, or set `decimal_separator` beside `from`.',
        'lost_digits': 'A spreadsheet or a float column rounded these ids. Export them again as text.',
        'arrived_early': 'Check that both times are in the same zone and equally precise.',
        'negative': 'Give refunds an event type of their own, or map `value` so that purchases are positive.',
    }.get(rule, 'Correct the data or its `columns`, or leave such rows out with `where`.')) }}
{% endmacro %}


{# A history loaded in one go was not visible before its load, so every earlier snapshot would be empty. #}
{% macro judge_backfill(source, usable, profile, verdict) %}
    {% if usable.row_count < 20 or usable.late_count * 2 <= usable.row_count %}
        {{ return(none) }}
    {% endif %}
    {% set backfilled_until = landmark.check_time(source.get('backfilled_until'), source.place) or '1970-01-01' %}
    {% set query %}
        select arrival_day, sum(row_count) as row_count
        from {{ profile }}
        where input = '{{ source.input }}' and source_no = {{ source.number }} and reason is null and arrival_day > event_day + 28
            and arrival_day >= date_trunc('day', timestamp '{{ backfilled_until }}')
        group by arrival_day
        order by row_count desc, arrival_day
        limit 7
    {% endset %}
    {% set load_days = run_query(query).rows %}
    {% if not load_days %}
        {{ return(none) }}
    {% endif %}
    {% set load_days = load_days | selectattr('row_count', 'ge', load_days[0].row_count / 10) | list %}
    {% set loaded = load_days | sum('row_count') %}
    {% set last_day = load_days | map('first') | max %}
    {% if loaded * 2 > usable.row_count and (last_day - load_days | map('first') | min).days <= 7 %}
        {% set is_live_since = (usable.last_arrival_day - last_day).days >= 28 %}
        {% do verdict['warnings' if is_live_since else 'problems'].append(
            source.place ~ ' looks backfilled: ' ~ '{:,} of {:,}'.format(loaded | int, usable.row_count | int)
            ~ ' rows have an available_at around ' ~ last_day ~ ', long after they happened, so no earlier snapshot can see them. '
            ~ 'To count them as known when they happened, set backfilled_until: "' ~ (last_day + modules.datetime.timedelta(days=1))
            ~ '" beside `from`.'
        ) %}
    {% endif %}
{% endmacro %}


{% macro judge_event_types(profile, verdict) %}
    {% set limit = landmark.check_number(landmark.setting('max_event_types'), 'landmark_max_event_types') | int %}
    {% set query %}
        select row_type, sum(row_count) as event_count, count(*) over () as type_count
        from {{ profile }}
        where input = 'events' and reason is null
        group by row_type
        order by event_count desc, row_type
        limit {{ limit }}
    {% endset %}
    {% set rows = run_query(query).rows %}
    {% set types = rows | map('first') | list %}
    {% if rows[0].type_count > limit %}
        {% do verdict.problems.append(
            'landmark_events has ' ~ '{:,}'.format(rows[0].type_count | int) ~ ' event types, and the limit is ' ~ limit
            ~ '. Map event_type to a coarser column, keep fewer with `where`, or raise landmark_max_event_types.'
        ) %}
    {% else %}
        {% for type, place in landmark.named_event_types().items() if type not in types %}
            {% do verdict.problems.append(
                place ~ " names the event type '" ~ type ~ "', which landmark_events lacks. It has: " ~ types[:30] | join(', ')
                ~ '. Name one of those, or set the type with `event_type` in the mapping of landmark_events.'
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
