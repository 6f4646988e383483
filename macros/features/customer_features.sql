{# Every column of landmark__features that Landmark computes: the library's, then the declared ones in their place. #}
{% macro customer_features() %}
    {% set vocabulary = ref('landmark__vocabulary') %}
    {% set words = landmark.query_rows(vocabulary, 'select kind, word, value_count from ' ~ vocabulary ~ ' order by word') %}
    {% set skipped = landmark.event_types(landmark.setting('skip_attributes')) %}
    {% set attributes = words | selectattr('kind', 'eq', 'attribute') | rejectattr('word', 'in', skipped) | list %}

    {% set features = {} %}
    {% set library = landmark.library(
        words | selectattr('kind', 'eq', 'event') | map(attribute='word') | list, attributes | map(attribute='word') | list
    ) if landmark.setting('default_features') else [] %}
    {% for feature in library + landmark.declared_features() %}
        {% do features.update({feature.name: feature}) %}
    {% endfor %}

    {% if features | length > landmark.setting('max_features') %}
        {% do landmark.fail(
            'there would be ' ~ features | length ~ ' features, and the limit is ' ~ landmark.setting('max_features') ~ '. '
            ~ 'Map the events to fewer types, set landmark_default_features: false, or raise landmark_max_features.'
        ) %}
    {% endif %}
    {% set categories = features.values() | selectattr('type', 'eq', 'text') | map(attribute='attribute') | list %}
    {% set limit = landmark.setting('max_categories') %}
    {% for row in words if row.kind == 'attribute' and row.word in categories and row.value_count > limit %}
        {% do landmark.fail(
            "the attribute '" ~ row.word ~ "' has " ~ row.value_count ~ ' categories, and the limit is ' ~ limit ~ '. '
            ~ 'List it in landmark_skip_attributes, or raise landmark_max_categories.'
        ) %}
    {% endfor %}
    {{ return(features.values() | list) }}
{% endmacro %}


{# The columns of a relation other than `besides`, as features. #}
{% macro further_columns(relation, besides) %}
    {% set features = [] %}
    {% for column in (adapter.get_columns_in_relation(relation) if execute and load_relation(relation) else []) %}
        {% set is_number = modules.re.search('(?i)int\\b|integer|float|double|real|decimal|numeric|bool|long', column.dtype) %}
        {% do features.append({
            'name': column.name | lower,
            'column': column.name,
            'type': 'number' if is_number else 'text',
            'description': column.name.replace('_', ' '),
        }) if column.name | lower not in besides %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{# The user's own feature models. One with an episode_id belongs to a line or an episode; the others to a customer. #}
{% macro feature_models() %}
    {% set models = [] %}
    {% for name in landmark.as_list(landmark.setting('feature_models')) %}
        {% do models.append(landmark.feature_model(name)) %}
    {% endfor %}
    {{ return(models) }}
{% endmacro %}


{% macro feature_model(name) %}
    {% set relation = ref(project_name, name) %}
    {% set columns = landmark.further_columns(relation, []) %}
    {% set key = landmark.key_of(name, columns) if columns else ['customer_id', 'as_of'] %}
    {{ return({
        'name': name,
        'relation': relation,
        'key': key,
        'is_per_episode': 'episode_id' in key or 'task' in key,
        'features': columns | rejectattr('name', 'in', key) | list,
    }) }}
{% endmacro %}


{# The columns of the spine's key that a feature model has. #}
{% macro key_of(name, columns) %}
    {% set key = ['task', 'customer_id', 'episode_id', 'as_of'] | select('in', columns | map(attribute='name') | map('lower') | list) | list %}
    {% if 'customer_id' not in key or 'as_of' not in key %}
        {% do landmark.fail('the feature model ' ~ name ~ ' needs the columns customer_id and as_of. Select them from landmark__spine.') %}
    {% endif %}
    {{ return(key) }}
{% endmacro %}


{% macro typed_feature(table, feature) -%}
    cast({{ table }}.{{ adapter.quote(feature.column) }} as {{ 'double' if feature.type == 'number' else 'string' }})
{%- endmacro %}


{# Changes with anything that changes how a feature is computed, the SQL of the user's own models included. #}
{% macro feature_version(features) %}
    {% set own_models, own_sql = landmark.as_list(landmark.setting('feature_models')), [] %}
    {% for node in (graph.nodes.values() if execute else []) if node.name in own_models %}
        {% do own_sql.append(node.checksum.checksum) %}
    {% endfor %}
    {{ return(local_md5(tojson([features, own_sql | sort, landmark.setting('session_minutes')], sort_keys=true))[:12]) }}
{% endmacro %}


{# The features whose zero means nothing unless their feed was running: usage, and the trajectory of usage. #}
{% macro telemetry_features(features) %}
    {% set windowed = features | selectattr('agg', 'defined') | selectattr('days') | list %}
    {% set usage = windowed | selectattr('family', 'eq', 'usage') | list %}
    {% set feeds = usage | map(attribute='events') | list %}
    {{ return(usage + windowed | selectattr('family', 'eq', 'trajectory') | selectattr('events', 'in', feeds) | list) }}
{% endmacro %}
