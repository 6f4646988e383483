{# Every row of an input's sources, typed. A row that cannot be used has an `exclusion_reason`.
   With `shows_hash` a row has only its arrival and a hash. #}
{% macro typed_rows(input, keeps_erased=false, shows_hash=false) %}
    {% set erased = none if keeps_erased else ref('landmark__erased_ids') %}
    {% set has_erased = erased and input != 'watermarks' and landmark.query_rows(erased, 'select 1 from ' ~ erased ~ ' as erased limit 1') %}
    {% set plan = dict(landmark.input_plan(), shows_hash=shows_hash) %}
    {% for statement in plan.inputs.get(input, {}).get('sources', []) | map(attribute='setup') | sum(start=[]) %}
        {% do run_query(statement) if flags.WHICH != 'compile' %}
    {% endfor %}
    {{- landmark.union_sources(plan, input, erased if has_erased) }}
    {{ 'limit 0' if landmark.is_trial() }}
{% endmacro %}


{# `plan` is that of landmark__input_plan. `erased` is a relation of hashed ids to keep out, if there are any. #}
{% macro union_sources(plan, input, erased=none) %}
    {%- for source in plan.inputs.get(input, {}).sources %}
        {%- set rows = landmark.source_rows(source, plan, erased) %}
select * from ({{ landmark.unpivot_versions(source, rows, plan) if source.contract.is_wide else rows }}) as source_{{ source.number }}
{{ 'union all' if not loop.last }}
    {%- else %}
{{ landmark.inline_rows(plan.inputs.get(input, {}).get('sql_types', {'source_no': 'int'}), []) }}
    {%- endfor %}
{% endmacro %}


{% macro source_rows(source, plan, erased) %}
    {%- set contract, checked = source.contract, source.checked %}
    {%- set rules = landmark.exclusion_rules(source, plan) %}
    {%- set erases_visitors = erased and 'visitor_id' in contract.columns %}
    {%- set people = ['customer_id', 'visitor_id'] | select('in', contract.columns) | list %}
    {%- set time, arrival = contract.time, contract.arrival %}
    {%- set dating = contract.columns.items() | selectattr(1, 'eq', 'time') | map('first') | list + source.version_key %}
    -- Each column as it was read, under '#name'. The source's own SQL also sees it under its name and in snake case.
    with named as (
        select
            {%- for column in source.visible %}
            {%- set written = dict(column, sql='source_table.' ~ column.sql) %}
            {%- set zero_as_null = "case when {0} not like '0000-00-00%' then {0} end".format(written.sql) if column.family == 'text' else written.sql %}
            {{ landmark.read_column(written, source) if column.kind else zero_as_null }} as {{ landmark.quote_name(column.alias) }},
            {%- endfor %}
            {%- for column in source.found %}
            source_table.{{ column.sql }} as {{ landmark.quote_name('#' ~ column.name) }}{{ ',' if not loop.last }}
            {%- endfor %}
        from /* nightly */ {{ source.reader }} /* end */ as source_table
    ),

    mapped as (
        select
            {%- for name, column in checked.items() %}
            {{ landmark.raw_value(column, source) }} as raw_{{ name }},
            {%- endfor %}
            {%- for field in source.output_fields.values() %}
            {{ landmark.raw_value(field, source) if field.name else 'null' }} as raw_field_{{ loop.index }},
            {%- endfor %}
            {%- for rival in source.stamp_rivals or [] %}
            {{ landmark.quote_name('#' ~ rival) }} as raw_rival_{{ loop.index }},
            {%- endfor %}
            cast(({{ source.where or 'true' }}) as boolean) as is_wanted
        from named
    ),

    -- First only what it takes to date a row.
    timed as (
        select *{{ landmark.typed_columns(source, dating) }}
        from mapped
    ),

    spanned as (
        select
            *
            {%- for name, kind in contract.columns.items() if kind == 'time' %},
            {{ landmark.time_span(name, checked.get(name, {'family': 'instant'}), source) }}
            {%- endfor %}
            {{- ', ' ~ landmark.addressee('written_customer_id') ~ ' as customer_id' if 'customer_id' in dating }}
        from timed
    ),

    -- What happened on a date belongs to the snapshot that opens that day, and has arrived by the day's end.
    placed as (
        select
            *
            {%- for name, kind in contract.columns.items() if kind == 'time' %},
            {% if name in ['event_time', 'started_at'] -%}
            case when is_date_{{ name }} then written_{{ name }} else first_{{ name }} end
            {%- elif name == 'ended_at' -%}
            {#- Exports write "no end" as the first or the last day that they can. -#}
            case
                when written_ended_at not between timestamp '1970-01-02' and timestamp '2200-01-01' then null
                when is_date_ended_at then written_ended_at
                else first_ended_at
            end
            {%- else -%}
            {{ 'last_' if name.endswith('available_at') or name == 'linked_at' else 'first_' }}{{ name }}
            {%- endif %} as {{ name }}
            {%- endfor %}
        from spanned
    ),

    stamped as (
        select
            *,
            {%- set is_stamped = arrival ~ ' is not null' %}
            {%- if source.backfilled_until %}
            {#- A correction keeps its own arrival, or it could lose to the version that it corrects. #}
            {%- set is_correction = 'false' if not source.version_key else
                '{} is not null and available_at > min(coalesce(available_at, {})) over (partition by {})'.format(
                    source.version_key[-1], time, source.version_key | join(', ')
                ) %}
            {%- set is_stamped = "coalesce(first_{} > timestamp '{}' or ({}), false)".format(arrival, source.backfilled_until, is_correction) %}
            {%- endif %}
            not ({{ is_stamped }}) as is_availability_assumed,
            case when {{ is_stamped }} then is_date_{{ arrival }} else is_date_{{ time }} end as is_known_at_day_end,
            {#- Only an attribute may be announced before it applies. #}
            greatest(
                case when {{ is_stamped }} then {{ arrival }} else last_{{ time }} end,
                {{ 'null' if source.input in ['attributes', 'watermarks'] else time }}
            ) as arrived_at
        from placed
    ),

    filtered as (
        select
            *,
            {%- if source.where and source.version_key %}
            {%- set key = source.version_key | join(', ') %}
            {{ source.version_key[-1] }} is not null and not is_wanted
            and arrived_at > min(case when is_wanted then arrived_at end) over (partition by {{ key }}) as is_retraction,
            {{ source.version_key[-1] }} is not null and bool_or(not is_wanted) over (partition by {{ key }}, arrived_at) as is_contested
            {%- else %}
            false as is_retraction,
            false as is_contested
            {%- endif %}
        from stamped
    ),

    typed as (
        select *{{ landmark.typed_columns(source, (checked | list + contract.columns | list) | unique | reject('in', dating)) }}
        from filtered
        where (is_wanted is not false or is_retraction) and {{ landmark.is_pending('arrived_at') }}
    ),

    addressed as (
        select
            *
            {%- for name in people if name not in dating %},
            {{ landmark.addressee('written_' ~ name) }} as {{ name }}
            {%- endfor %}
        from typed
    ),

    judged as (
        select
            *,
            case
                {%- for _, _, condition in rules %}
                when {{ condition }} then {{ loop.index }}
                {%- endfor %}
            end as rule_no
            {%- for name in people if erased %},
            {{ landmark.id_hash(name) }} in (select id_hash from {{ erased }} as erased)
            {%- set other_case = {'lower': 'upper', 'upper': 'lower'}.get(source.ids.get(name, {}).get('uuid_case')) %}
            {{ 'or {} in (select id_hash from {} as erased)'.format(
                landmark.id_hash(landmark.settled_id(name, {'uuid_case': other_case})), erased) if other_case }}
            or {{ landmark.id_hash('written_' ~ name) }} in (select id_hash from {{ erased }} as erased) as is_erased_{{ name }}
            {%- endfor %}
        from addressed
    )

    select
        {%- if plan.shows_hash %}
        arrived_at as available_at,
        {{ landmark.source_hash(source, plan) }} as source_hash
        {%- else %}
        {{ source.number }} as source_no,
        {%- for name in source.output_columns %}
        {{ 'arrived_at as ' if name == arrival }}
        {{- 'case when not is_erased_visitor_id then visitor_id end as ' if name == 'visitor_id' and erases_visitors }}{{ adapter.quote(name) }},
        {%- endfor %}
        {%- for name, field in source.output_fields.items() %}
        {%- set raw = dict(field, sql='raw_field_' ~ loop.index) %}
        {{ landmark.read_iso_text(raw, source) if name in source.dated_fields else landmark.read_column(raw, source) }} as {{ landmark.quote_name(name) }},
        {%- endfor %}
        {%- if contract.is_wide %}
        written_valid_from as opens_as_written,
        -- A last day and the next version's first day leave nothing between them.
        {{ landmark.add_days('written_valid_to', 'cast(is_date_valid_to as int)') }} as closes_as_written,
        last_valid_to as closed_by,
        {%- endif %}
        {%- if source.input == 'attributes' %}
        {{ landmark.micros('written_valid_from') }} % {{ landmark.days() }} = 0 as is_date_only,
        {%- elif source.input == 'episodes' %}
        last_ended_at as _ended_by,
        {%- endif %}
        is_known_at_day_end,
        is_availability_assumed,
        {{ landmark.readings(source) ~ ' as readings,' if plan.shows_readings }}
        case rule_no {% for _, reason, _ in rules %}when {{ loop.index }} then {{ landmark.literal(reason) }} {% endfor %}end as exclusion_reason,
        case rule_no {% for rule, _, _ in rules %}when {{ loop.index }} then '{{ rule }}' {% endfor %}end as exclusion_rule,
        case when exclusion_rule not in ({{ landmark.literals(plan.ordinary_rules) }}) then concat_ws(
            ', '
            {%- for name, column in checked.items() %},
            {{ landmark.literal((column.name or name) ~ '=') }} || cast(raw_{{ name }} as string)
            {%- endfor %}
        ) end as source_row
        {%- endif %}
    from judged
    {{ 'where not is_erased_customer_id' if erased }}
    {#- Somebody else who used an erased visitor's device keeps their own events. #}
    {%- if erases_visitors %}
    and (not is_erased_visitor_id or ({{ source.input == 'events' }} and customer_id is not null and rule_no is null))
    {%- endif %}
{% endmacro %}


{# A table's collation would follow its text into every later step, where SQL would take as equal what a hash or Python does not. #}
{% macro raw_value(column, source) %}
    {% set value = '(' ~ column.sql ~ ')' if column.is_expression else landmark.quote_name('#' ~ column.name) %}
    {{ return(value if source.is_file or column.family != 'text' else landmark.uncollated(value)) }}
{% endmacro %}


{# For a select list: the named columns, typed. A time or a person's id has further steps to come. #}
{% macro typed_columns(source, names) %}
    {%- for name in names %}
    {%- set kind = source.contract.columns.get(name) %},
    {{ landmark.settled_id(landmark.read_column(dict(source.checked[name], sql='raw_' ~ name), source), source.ids.get(name))
        if name in source.checked else 'cast(null as ' ~ source.sql_types[kind] ~ ')' }}
        as {{ adapter.quote('written_' ~ name if kind == 'time' or name in ['customer_id', 'visitor_id'] else name) }}
    {%- endfor %}
{% endmacro %}
