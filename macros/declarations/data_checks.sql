{# Stops where a declaration names an attribute or an episode type that no row has, or where episodes share an id. #}
{% macro check_names_in_data(attributes, episodes) %}
    {% set named = {'attribute': {}, 'episode type': {} } %}
    {% for task in landmark.tasks() %}
        {% set place = 'landmark_tasks.' ~ task.name %}
        {% do named.attribute.update({}.fromkeys(task.population.attributes | list + task.targeting.attributes | list, place)) %}
        {% do named['episode type'].update({task.population.episode: place}) if task.population.episode %}
    {% endfor %}
    {% for feature in landmark.declared_features() if 'attribute' in feature %}
        {% do named.attribute.update({feature.attribute: 'landmark_features.' ~ feature.declared_as}) %}
    {% endfor %}

    {% for kind, relation, column, input in [
        ('attribute', attributes, 'attribute', 'landmark_attributes'), ('episode type', episodes, 'episode_type', 'landmark_episodes'),
    ] if named[kind] and execute and load_relation(relation) %}
        {% set found = run_query('select distinct ' ~ column ~ ' from ' ~ relation ~ ' order by 1') | map('first') | select | list %}
        {% for name, place in named[kind].items() if name not in found %}
            {% do landmark.fail(
                place ~ ' names the ' ~ kind ~ " '" ~ name ~ "', which " ~ input ~ ' lacks. '
                ~ ('Name one of: ' ~ found[:30] | join(', ') ~ '.' if found else 'Set that var to a table that has it.')
            ) %}
        {% endfor %}
    {% endfor %}

    {% set shared_ids %}
        select min(episode_type) as one_type, max(episode_type) as other_type from {{ episodes }}
        where exclusion_reason is null
        group by customer_id, episode_id
        having count(distinct episode_type) > 1
        limit 1
    {% endset %}
    {% for row in landmark.query_rows(episodes, shared_ids) %}
        {% do landmark.fail(
            "a customer has one episode_id for both a '" ~ row.one_type ~ "' and a '" ~ row.other_type ~ "'. Give each type ids "
            ~ "of its own, such as episode_id: {sql: \"'loan-' || id\"} in the mapping of landmark_episodes."
        ) %}
    {% endfor %}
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
