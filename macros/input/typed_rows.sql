{# Every row of an input's sources, typed. A row that cannot be used has an `exclusion_reason`. #}
{% macro typed_rows(input, keeps_erased=false) %}
    {% set erased = none if keeps_erased else ref('landmark__erased_ids') %}
    {% set has_erased = erased and landmark.query_rows(erased, 'select 1 from ' ~ erased ~ ' as erased limit 1') %}
    {% set sources = landmark.open_sources(input) %}
    {% for source in sources if has_erased and input != 'watermarks' %}{% do source.update(erased=erased) %}{% endfor %}
    {{ return(landmark.union_sources(input, sources)) }}
{% endmacro %}


{# The sources of an input, each with its columns mapped and its notation settled. #}
{% macro open_sources(input) %}
    {% set sources = landmark.input_sources(input) %}
    {% for source in sources %}{% do landmark.locate_source(source) %}{% endfor %}
    {% if not (sources and landmark.is_reading_inputs()) %}
        {{ return([]) }}
    {% endif %}

    {% set contract = landmark.input_contract(input) %}
    {% for source in sources %}
        {% do landmark.map_columns(source, contract) %}
        {% do landmark.settle_notation(source) %}
    {% endfor %}
    {% set standard = landmark.input_contracts()[input].columns %}
    {% for name in contract.columns if name not in standard and not sources | selectattr('mapped.' ~ name) | list %}
        {% do landmark.find_column(sources[0], name, advice='A task or feature names it; correct it there, or map it under `columns`.') %}
    {% endfor %}
    {{ return(sources) }}
{% endmacro %}


{% macro union_sources(input, sources) %}
    {# A field of episodes is a number only if it is one in every source. #}
    {% set kinds = landmark.input_contract(input).columns %}
    {% for source in sources if input == 'episodes' %}
        {% for name, field in source.fields.items() %}
            {% do kinds.update({name: field.kind if kinds.get(name, field.kind) == field.kind else 'text'}) %}
        {% endfor %}
    {% endfor %}

    {# An empty column costs as much to store as a full one, and events are many. #}
    {% for name in kinds | list if input == 'events' and sources and not sources | selectattr('mapped.' ~ name) | list %}
        {% do kinds.pop(name) if name not in ['customer_id', 'available_at'] %}
    {% endfor %}

    {% for source in sources %}
        {% if source.contract.is_wide %}
            {% set rows = landmark.unpivot_versions(source, landmark.source_rows(source, source.contract.columns)) %}
        {% else %}
            {% set rows = landmark.source_rows(source, kinds) %}
        {% endif %}
select * from ({{ rows }}) as source_{{ source.number }}
{{ 'union all' if not loop.last }}
    {% else %}
        {% set types = {'source_no': 'int'} %}
        {% for name, kind in kinds.items() %}{% do types.update({name: landmark.input_type(kind)}) %}{% endfor %}
        {% do types.update(is_date_only='boolean') if input == 'attributes' %}
        {% do types.update(is_availability_assumed='boolean', exclusion_reason='string', exclusion_rule='string', source_row='string') %}
{{ landmark.inline_rows(types, []) }}
    {% endfor %}
{% endmacro %}


{% macro source_rows(source, kinds) %}
    {% set contract = source.contract %}
    {% set named = landmark.named_columns(source) %}
    {% do landmark.describe_expressions(source, named) %}

    {# `checked` holds the contract's columns, and the numbers that the source's own SQL depends on. #}
    {% set checked = dict(source.mapped) %}
    {% for column in source.numbers.values() %}{% do checked.update({'number_' ~ loop.index: column}) %}{% endfor %}
    {% do source.update(checked=checked) %}
    {% set fields = {} %}
    {% for name in (source.fields if contract.is_wide else kinds) if name not in contract.columns %}
        {% do fields.update({name: dict(source.fields.get(name, {}), kind=kinds.get(name, 'text'))}) %}
    {% endfor %}
    {% set backfilled_until = landmark.check_time(source.get('backfilled_until'), source.place) %}

    with named as ({{ named }}),

    mapped as (
        select
            {%- for name, column in checked.items() %}
            ({{ column.sql if column.is_expression else landmark.quote_name('#' ~ column.name) }}) as raw_{{ name }},
            {%- endfor %}
            {%- for field in fields.values() %}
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
            cast(null as {{ landmark.input_type(kind) }}) as {{ adapter.quote(name) }}
            {%- endfor %}
        from mapped
    ),

    stamped as (
        select
            *,
            {%- set stamp = contract.arrival %}
            {%- if backfilled_until %}
            {#- A correction keeps its own arrival, or it could lose to the version that it corrects. #}
            {%- set is_correction = 'false' if 'event_id' not in checked else
                'event_id is not null and available_at > min(coalesce(available_at, event_time)) over (partition by event_id)' %}
            {%- set stamp = "case when {0} > timestamp '{1}' or ({2}) then {0} end".format(stamp, backfilled_until, is_correction) %}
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
            or ({{ adapter.quote(name) }} is null and {{ landmark.present_text(dict(column, sql='raw_' ~ name)) }} is not null)
            {%- endfor %}
        )
    ),

    judged as (
        select
            *,
            {%- set rules = landmark.exclusion_rules(source) %}
            case
                {%- for _, _, condition in rules %}
                when {{ condition }} then {{ loop.index }}
                {%- endfor %}
            end as rule_no
            {%- for name in ['customer_id', 'visitor_id'] if source.erased and name in contract.columns %},
            {{ landmark.id_hash(name) }} in (select id_hash from {{ source.erased }} as erased) as is_erased_{{ name }}
            {%- endfor %}
        from stamped
    )
    {%- set erases_visitors = source.erased and 'visitor_id' in contract.columns %}

    select
        {{ source.number }} as source_no,
        {%- for name in contract.columns if name in kinds %}
        {{ 'arrived_at as ' if name == contract.arrival }}
        {{- 'case when not is_erased_visitor_id then visitor_id end as ' if name == 'visitor_id' and erases_visitors }}{{ adapter.quote(name) }},
        {%- endfor %}
        {%- for name, field in fields.items() %}
        {{ landmark.read_column(dict(field, sql='raw_field_' ~ loop.index), source) }} as {{ landmark.quote_name(name) }},
        {%- endfor %}
        {%- if source.input == 'attributes' %}
        {%- set as_written = landmark.read_column(dict(checked.valid_from, sql='raw_valid_from'), dict(source, timezone='UTC')) %}
        {{ landmark.micros(as_written) }} % {{ landmark.days() }} = 0 as is_date_only,
        {%- endif %}
        is_availability_assumed,
        case rule_no {% for _, reason, _ in rules %}when {{ loop.index }} then {{ landmark.literal(reason) }} {% endfor %}end as exclusion_reason,
        case rule_no {% for rule, _, _ in rules %}when {{ loop.index }} then '{{ rule }}' {% endfor %}end as exclusion_rule,
        case when exclusion_rule not in ({{ landmark.literals(landmark.ordinary_rules()) }}) then concat_ws(
            ', '
            {%- for name, column in checked.items() %},
            {{ landmark.literal((column.name or name) ~ '=') }} || cast(raw_{{ name }} as string)
            {%- endfor %}
        ) end as source_row
    from judged
    {%- if source.erased %}
    where not is_erased_customer_id
    {%- endif %}
    {#- Somebody else who used an erased visitor's device keeps their own events. #}
    {%- if erases_visitors %}
    and (not is_erased_visitor_id or ({{ source.input == 'events' }} and customer_id is not null and rule_no is null))
    {%- endif %}
{% endmacro %}


{#
    Each column as it was read, under '#name'. For the source's own SQL it is also there under its name and in snake
    case, with text turned into a number or a time where the source says that it is one.
#}
{% macro named_columns(source) %}
    {% set has_sql = source.where or source.mapped.values() | selectattr('is_expression') | list %}
    {% set meanings = {} %}
    {% for column in source.mapped.values() | list + source.numbers.values() | list %}
        {% if column.family == 'text' and column.kind in ['time', 'number', 'double'] and not column.is_expression %}
            {% set parsed = dict(column, sql='source_table.' ~ column.sql, kind='time' if column.kind == 'time' else 'double') %}
            {% do meanings.update({column.name: landmark.read_column(parsed, dict(source, timezone='UTC'))}) %}
        {% endif %}
    {% endfor %}
    {% set taken = source.found | map(attribute='name') | map('lower') | list %}
        select
            {%- for column in source.found %}
            source_table.{{ column.sql }} as {{ landmark.quote_name('#' ~ column.name) }}
            {%- for name in [column.name] + ([column.alias] if column.alias not in taken else []) if has_sql %},
            {{ meanings.get(column.name, 'source_table.' ~ column.sql) }} as {{ landmark.quote_name(name) }}
            {%- do taken.append(name) %}
            {%- endfor %}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ source.reader }} as source_table
{% endmacro %}


{% macro describe_expressions(source, named) %}
    {% set expressions = source.mapped.values() | rejectattr('family') | list %}
    {% if expressions %}
        {% set query %}
            select {% for column in expressions %}({{ column.sql }}) as c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
            from ({{ named }}) as named
        {% endset %}
        {% for described in landmark.describe_columns(query) %}
            {% do expressions[loop.index0].update(family=described.family) %}
        {% endfor %}
    {% endif %}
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
