{#
    Every condition of every population, one row for each event type or attribute value that it accepts.
    A task on a grid with no episodes has an entry rule, which brings customers in; the others filter them.
#}
{% macro population_rules() %}
    {% set rows = [] %}
    {% for task in landmark.tasks() %}
        {% for purpose in ['population', 'targeting'] %}
            {% set declared = task[purpose] %}
            {% set is_entry = purpose == 'population' and task.decided == 'grid' and not declared.episode %}
            {% set rule = {'task': task.name, 'purpose': purpose, 'is_wanted': true} %}
            {% for type in declared.has or ([none] if is_entry or declared.within_days else []) %}
                {% do rows.append(dict(
                    rule, rule='has', purpose='entry' if is_entry else purpose, event_type=type, days=declared.within_days
                )) %}
            {% endfor %}
            {% for type in declared.lacks %}
                {% do rows.append(dict(rule, rule='lacks', is_wanted=false, event_type=type, days=declared.lacks_within_days)) %}
            {% endfor %}
            {% for attribute, values in declared.attributes.items() %}
                {% for value in values | unique %}
                    {% do rows.append(dict(rule, rule='attribute ' ~ attribute, attribute=attribute, value=value)) %}
                {% endfor %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(landmark.inline_rows({
        'task': 'string', 'purpose': 'string', 'rule': 'string', 'is_wanted': 'boolean',
        'event_type': 'string', 'days': 'double', 'attribute': 'string', 'value': 'string',
    }, rows)) }}
{% endmacro %}


{# Stops before the spine is built if it would pass its limit. #}
{% macro check_spine_size(memberships, calendar, episodes) %}
    {% set sql %}
        with members as (
            select task, count(distinct customer_id) as member_count from {{ memberships }} where purpose = 'entry' group by task
            union all
            select tasks.task, count(*) from {{ episodes }} as episodes
            inner join {{ ref('landmark__tasks') }} as tasks on episodes.episode_type = tasks.episode_type group by tasks.task
        )
        select sum(member_count) as row_count from members inner join {{ calendar }} as calendar on members.task = calendar.task
    {% endset %}
    {% set limit = landmark.setting('max_spine_rows') %}
    {% for row in landmark.query_rows(memberships, sql) if (row.row_count or 0) > limit %}
        {% do landmark.fail(
            'customers times snapshots come to ' ~ row.row_count ~ ' spine rows, and the limit is ' ~ limit ~ '. '
            ~ 'Give the tasks a later `from` or a longer `every`, or raise landmark_max_spine_rows.'
        ) %}
    {% endfor %}
{% endmacro %}
