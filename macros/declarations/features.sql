{% macro families() %}
    {{ return([
        'purchases', 'usage', 'relationship', 'billing', 'experience', 'trajectory', 'actions', 'decision', 'product', 'custom',
    ]) }}
{% endmacro %}


{# The declared features, validated, one for each column. #}
{% macro declared_features() %}
    {% set declared = landmark.setting('features') %}
    {% if declared is none %}
        {% set declared = landmark.demo_features() if landmark.is_demo() else {} %}
    {% elif declared is not mapping %}
        {% do landmark.fail('landmark_features must map names to features, such as spend: {event: purchase, agg: sum}.') %}
    {% endif %}
    {% set features = {} %}
    {% for name, declaration in declared.items() %}
        {% for feature in landmark.read_feature(name | string, declaration) %}
            {% if feature.name in features or feature.name in landmark.reserved_columns() %}
                {% do landmark.fail('landmark_features.' ~ name ~ " makes the column '" ~ feature.name ~ "', which is taken. Rename it.") %}
            {% endif %}
            {% do features.update({feature.name: dict(feature, is_declared=true, declared_as=name)}) %}
        {% endfor %}
    {% endfor %}
    {{ return(features.values() | list) }}
{% endmacro %}


{# The columns that stand beside the features in landmark__snapshots. #}
{% macro reserved_columns() %}
    {{ return([
        'task', 'customer_id', 'episode_id', 'as_of', 'eligible', 'eligibility_version', 'is_on_grid', 'is_current',
        'feature_version', 'feature_max_available_at', 'label', 'event_observed', 'duration', 'horizon_days', 'label_end',
        'label_observed_through', 'label_available_at', 'label_version', 'is_indeterminate', 'outcome_value',
        'prior_campaign_id', 'prior_action', 'prior_action_time', 'weight', 'score', 'tier', 'model_id', 'is_treated',
        'is_held_out', 'published_level', 'is_watched', 'entity_id', 'as_of_us', 'known_us', 'day_count', 'input_fingerprint',
    ]) }}
{% endmacro %}


{# One declaration, a user's or the library's, as a list with one feature for each of its windows. #}
{% macro read_feature(name, declared) %}
    {% set place = 'landmark_features.' ~ name %}
    {% if not modules.re.fullmatch('[A-Za-z][A-Za-z0-9_]*', name) %}
        {% do landmark.fail(place ~ ' becomes a column. Name it with letters, digits and underscores, a letter first.') %}
    {% endif %}
    {% set is_attribute = declared is mapping and 'attribute' in declared %}
    {% do landmark.check_keys(
        declared,
        (['attribute', 'type'] if is_attribute else ['event', 'agg', 'days', 'where', 'column']) + ['family', 'description'],
        place
    ) %}
    {% set feature = {
        'name': name | lower,
        'family': declared.get('family', 'relationship' if is_attribute else 'custom'),
        'description': declared.get('description', name.replace('_', ' ')) | string,
        'days': none,
    } %}
    {% do landmark.check_choice(feature.family, landmark.families(), place ~ '.family') %}
    {% if is_attribute %}
        {{ return([dict(
            feature,
            attribute=declared.attribute | string | trim | lower,
            type=landmark.check_choice(declared.get('type', 'text'), ['text', 'number', 'date'], place ~ '.type')
        )]) }}
    {% endif %}

    {% set aggregates = landmark.aggregates() %}
    {% do feature.update({
        'agg': landmark.check_choice(declared.get('agg', ''), aggregates | list, place ~ '.agg'),
        'events': landmark.event_types(declared.get('event')),
        'where': landmark.event_filter(declared.where, place ~ '.where') if 'where' in declared else [],
        'column': landmark.event_column(declared.column, place ~ '.column') if 'column' in declared else 'value',
    }) %}
    {% if not feature.events %}
        {% do landmark.fail(place ~ ' needs `event: <type>` or `attribute: <name>`.') %}
    {% elif aggregates[feature.agg].is_age %}
        {% if 'days' in declared %}
            {% do landmark.fail(place ~ ': ' ~ feature.agg ~ ' looks at all of history. Remove days.') %}
        {% endif %}
        {{ return([feature]) }}
    {% endif %}

    {% set features = [] %}
    {% for days in landmark.as_list(declared.get('days', 'all')) %}
        {% if days == 'all' %}
            {% do features.append(dict(feature, name=feature.name ~ '_all', description=feature.description ~ ' to date')) %}
        {% else %}
            {% do features.append(dict(
                feature,
                name=feature.name ~ '_' ~ days | replace('.', '_') ~ 'd',
                days=landmark.check_number(days, place ~ '.days (days, or `all`)'),
                description=feature.description ~ (' in the last day' if days == 1 else ' in the last ' ~ days ~ ' days')
            )) %}
        {% endif %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}
