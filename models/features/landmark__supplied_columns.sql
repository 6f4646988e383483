{% set rows = [] %}
{% for name, relation in dict(landmark.feature_model_refs(), landmark__input_episodes=ref('landmark__input_episodes')).items() %}
    {% for column in (adapter.get_columns_in_relation(relation) if execute and load_relation(relation) else []) %}
        {% do rows.append({
            'model': name, 'checksum': landmark.graph_node(name).checksum.checksum,
            'column_no': loop.index, 'name': column.name, 'dtype': column.dtype,
        }) %}
    {% endfor %}
{% endfor %}

{{ landmark.inline_rows(
    {'model': 'string', 'checksum': 'string', 'column_no': 'int', 'name': 'string', 'dtype': 'string'}, rows
) }}
