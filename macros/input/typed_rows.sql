{# Every row of an input's sources, typed. A row that cannot be used has an `exclusion_reason`. #}
{% macro typed_rows(input, keeps_erased=false) %}
    {% set erased = none if keeps_erased else ref('landmark__erased_ids') %}
    {% set has_erased = erased and input != 'watermarks' and landmark.query_rows(erased, 'select 1 from ' ~ erased ~ ' as erased limit 1') %}
    {% set plan = landmark.input_plan() %}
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
select * from ({{ landmark.unpivot_versions(source, rows) if source.contract.is_wide else rows }}) as source_{{ source.number }}
{{ 'union all' if not loop.last }}
    {%- else %}
{{ landmark.inline_rows(plan.inputs.get(input, {}).get('sql_types', {'source_no': 'int'}), []) }}
    {%- endfor %}
{% endmacro %}


{% macro source_rows(source, plan, erased) %}
    {%- set contract, checked = source.contract, source.checked %}
    {%- set rules = landmark.exclusion_rules(source, plan) %}
    {%- set erases_visitors = erased and 'visitor_id' in contract.columns %}
    -- Each column as it was read, under '#name'. The source's own SQL also sees it under its name and in snake case.
    with named as (
        select
            {%- for column in source.visible %}
            {%- set written = dict(column, sql='source_table.' ~ column.sql) %}
            {{ landmark.read_column(written, dict(source, timezone='UTC')) if column.kind else written.sql }} as {{ landmark.quote_name(column.alias) }},
            {%- endfor %}
            {%- for column in source.found %}
            source_table.{{ column.sql }} as {{ landmark.quote_name('#' ~ column.name) }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ source.reader }} as source_table
    ),

    mapped as (
        select
            {%- for name, column in checked.items() %}
            ({{ column.sql if column.is_expression else landmark.quote_name('#' ~ column.name) }}) as raw_{{ name }},
            {%- endfor %}
            {%- for field in source.output_fields.values() %}
            {{ landmark.quote_name('#' ~ field.name) if field.name else 'null' }} as raw_field_{{ loop.index }},
            {%- endfor %}
            ({{ source.where or 'true' }}) as is_wanted
        from named
    ),

    typed as (
        select
            *
            {%- for name, column in checked.items() %},
            {{ landmark.read_column(dict(column, sql='raw_' ~ name), source) }} as {{ adapter.quote(name) }}
            {%- endfor %}
            {%- for name, kind in contract.columns.items() if name not in checked %},
            cast(null as {{ source.sql_types[kind] }}) as {{ adapter.quote(name) }}
            {%- endfor %}
        from mapped
    ),

    stamped as (
        select
            *,
            {%- set stamp = contract.arrival %}
            {%- if source.backfilled_until %}
            {#- A correction keeps its own arrival, or it could lose to the version that it corrects. #}
            {%- set is_correction = 'false' if 'event_id' not in checked else
                'event_id is not null and available_at > min(coalesce(available_at, event_time)) over (partition by event_id)' %}
            {%- set stamp = "case when {0} > timestamp '{1}' or ({2}) then {0} end".format(stamp, source.backfilled_until, is_correction) %}
            {%- endif %}
            ({{ stamp }}) is null as is_availability_assumed,
            {#- An attribute may be announced before it applies; an episode or a link counts from its start at the earliest. #}
            {{ 'greatest' if source.input in ['episodes', 'identities'] else 'coalesce' }}({{ stamp }}, {{ contract.time }}) as arrived_at
        from typed
        {#- A filter that could not be judged because of an unreadable value must not hide that row. #}
        where coalesce(
            is_wanted,
            false
            {%- for name, column in checked.items() if source.where and column.family == 'text' and column.kind in ['time', 'number', 'double'] %}
            or ({{ adapter.quote(name) }} is null and {{ landmark.present_text(dict(column, sql='raw_' ~ name), source) }} is not null)
            {%- endfor %}
        )
    ),

    judged as (
        select
            *,
            case
                {%- for _, _, condition in rules %}
                when {{ condition }} then {{ loop.index }}
                {%- endfor %}
            end as rule_no
            {%- for name in ['customer_id', 'visitor_id'] if erased and name in contract.columns %},
            {{ landmark.id_hash(name) }} in (select id_hash from {{ erased }} as erased) as is_erased_{{ name }}
            {%- endfor %}
        from stamped
    )

    select
        {{ source.number }} as source_no,
        {%- for name in source.output_columns %}
        {{ 'arrived_at as ' if name == contract.arrival }}
        {{- 'case when not is_erased_visitor_id then visitor_id end as ' if name == 'visitor_id' and erases_visitors }}{{ adapter.quote(name) }},
        {%- endfor %}
        {%- for name, field in source.output_fields.items() %}
        {{ landmark.read_column(dict(field, sql='raw_field_' ~ loop.index), source) }} as {{ landmark.quote_name(name) }},
        {%- endfor %}
        {%- if source.input == 'attributes' %}
        {%- set as_written = landmark.read_column(dict(checked.valid_from, sql='raw_valid_from'), dict(source, timezone='UTC')) %}
        {{ landmark.micros(as_written) }} % {{ landmark.days() }} = 0 as is_date_only,
        {%- endif %}
        is_availability_assumed,
        case rule_no {% for _, reason, _ in rules %}when {{ loop.index }} then {{ landmark.literal(reason) }} {% endfor %}end as exclusion_reason,
        case rule_no {% for rule, _, _ in rules %}when {{ loop.index }} then '{{ rule }}' {% endfor %}end as exclusion_rule,
        case when exclusion_rule not in ({{ landmark.literals(plan.ordinary_rules) }}) then concat_ws(
            ', '
            {%- for name, column in checked.items() %},
            {{ landmark.literal((column.name or name) ~ '=') }} || cast(raw_{{ name }} as string)
            {%- endfor %}
        ) end as source_row
    from judged
    {{ 'where not is_erased_customer_id' if erased }}
    {#- Somebody else who used an erased visitor's device keeps their own events. #}
    {%- if erases_visitors %}
    and (not is_erased_visitor_id or ({{ source.input == 'events' }} and customer_id is not null and rule_no is null))
    {%- endif %}
{% endmacro %}


{# A row per version and attribute. A version that is deleted, or that ends with no successor, clears them all. #}
{% macro unpivot_versions(source, rows) %}
    with versions as (
        select
            *,
            lead(valid_from) over (partition by customer_id order by valid_from, available_at, valid_to) as next_valid_from
        from ({{ rows }}) as typed
    ),

    edges as (
        select false as is_end
        union all
        select true as is_end
    ),

    attributes as (
        {%- for name in source.fields %}
        select {{ landmark.literal(name) }} as attribute_name{{ ' union all' if not loop.last }}
        {%- endfor %}
    )

    select
        versions.source_no,
        versions.customer_id,
        attributes.attribute_name as attribute,
        case
            when edges.is_end or versions.is_deleted in ('true', '1') then null
            {%- for name in source.fields %}
            when attributes.attribute_name = {{ landmark.literal(name) }} then versions.{{ landmark.quote_name(name) }}
            {%- endfor %}
        end as value,
        case when edges.is_end then versions.valid_to else versions.valid_from end as valid_from,
        case when edges.is_end then greatest(versions.valid_to, versions.available_at) else versions.available_at end as available_at,
        versions.is_date_only and not edges.is_end as is_date_only,
        versions.is_availability_assumed,
        versions.exclusion_reason,
        versions.exclusion_rule,
        versions.source_row
    from versions
    inner join edges
        on not edges.is_end or (
            versions.exclusion_reason is null
            and versions.valid_to < coalesce(versions.next_valid_from, {{ landmark.end_of_time() }})
        )
    cross join attributes
{% endmacro %}
