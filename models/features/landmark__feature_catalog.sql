{% set customer_features = landmark.customer_features() %}
{% set line_features = landmark.line_features() %}
{% set rows = {} %}

{% for relation, source, features in [
    ('landmark__features', 'other features', customer_features),
    ('landmark__episode_features', 'purchase lines', line_features),
    ('landmark__episode_features', 'episodes', landmark.episode_features(customer_features + line_features)),
] %}
    {% for feature in features %}
        {% if feature.name in rows %}
            {% do landmark.fail("the feature '" ~ feature.name ~ "' has the name of a purchase line's own feature. Rename it.") %}
        {% endif %}
        {% do rows.update({feature.name: {
            'feature': feature.name,
            'relation': relation,
            'family': feature.family,
            'source': feature.events | join(', ') if 'events' in feature else feature.get('attribute', source),
            'aggregate': feature.get('agg', 'value' if 'attribute' in feature or feature.family == 'decision' else 'formula'),
            'window_days': feature.get('days'),
            'data_type': 'text' if feature.type == 'text' else 'number',
            'description': feature.description,
            'is_declared': 'is_declared' in feature,
            'definition': tojson(feature, sort_keys=true),
        } }) %}
    {% endfor %}
{% endfor %}

{% for own in landmark.feature_models() %}
    {% for feature in own.features %}
        {% if feature.name in rows or feature.name in landmark.reserved_columns() %}
            {% do landmark.fail('the feature model ' ~ own.name ~ " has the column '" ~ feature.name ~ "', which is taken. Rename it.") %}
        {% endif %}
        {% do rows.update({feature.name: {
            'feature': feature.name,
            'relation': 'landmark__episode_features' if own.is_per_episode else 'landmark__features',
            'family': 'custom',
            'source': own.name,
            'aggregate': 'supplied',
            'data_type': feature.type,
            'description': feature.description,
            'is_declared': true,
            'definition': landmark.feature_version([]),
        } }) %}
    {% endfor %}
{% endfor %}

{{ landmark.inline_rows({
    'feature': 'string',
    'relation': 'string',
    'family': 'string',
    'source': 'string',
    'aggregate': 'string',
    'window_days': 'double',
    'data_type': 'string',
    'description': 'string',
    'is_declared': 'boolean',
    'definition': 'string',
}, rows.values() | list) }}
