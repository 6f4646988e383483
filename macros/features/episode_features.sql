{# The history that a purchase line has, by what it shares with earlier lines: name to (words, SQL for the entity). #}
{% macro line_histories() %}
    {{ return({
        'item': ('this product', "'item:' || item_id"),
        'category': ('this category', "'category:' || category"),
        'customer': ('this customer', "'customer:' || customer_id"),
        'customer_item': ('this customer and product', "'both:' || md5(customer_id) || item_id"),
    }) }}
{% endmacro %}


{# The columns of landmark__episode_features that a purchase line has. #}
{% macro line_features() %}
    {% set features = [] %}
    {% set own_fields = [
        ('line_value', 'lines.value', 'value of the line'),
        ('line_quantity', 'lines.quantity', 'quantity'),
        ('line_price', 'cast(lines.value as double) / nullif(lines.quantity, 0)', 'unit price'),
        ('line_order_lines', 'lines.order_lines', 'lines in the order'),
        ('line_order_value', 'lines.order_value', 'value of the order'),
    ] %}
    {% for name, formula, description in own_fields %}
        {% do features.append({'name': name, 'formula': formula, 'description': description, 'family': 'decision'}) %}
    {% endfor %}
    {% do features.append(
        {'name': 'line_category', 'formula': 'lines.category', 'description': 'category', 'family': 'decision', 'type': 'text'}
    ) %}

    {% for level, (words, _) in landmark.line_histories().items() %}
        {% for days, suffix, span in [(90, '90d', 'in the last 90 days'), (none, 'all', 'to date')] %}
            {% set bought, returned = level ~ '_history.bought_' ~ suffix, level ~ '_history.returned_' ~ suffix %}
            {% for name, formula, description in [
                ('lines', bought, 'lines bought'),
                ('returns', returned, 'lines returned'),
                ('return_rate', returned ~ ' / (' ~ bought ~ ' + 10)', 'return rate'),
            ] %}
                {% do features.append({
                    'name': level ~ '_' ~ name ~ '_' ~ suffix,
                    'formula': formula,
                    'description': description ~ ' for ' ~ words ~ ' ' ~ span,
                    'family': 'purchases' if level == 'customer' else 'product',
                    'days': days,
                }) %}
            {% endfor %}
        {% endfor %}
        {% do features.append({
            'name': level ~ '_relative_quantity',
            'formula': 'lines.quantity * ' ~ level ~ '_history.bought_all / nullif(' ~ level ~ '_history.quantity_all, 0)',
            'description': 'quantity against the usual for ' ~ words,
            'family': 'purchases' if level == 'customer' else 'product',
        }) %}
    {% endfor %}
    {{ return(features if landmark.tasks() | selectattr('decided', 'eq', 'event') | list else []) }}
{% endmacro %}


{# The columns of landmark__episode_features that an episode has. `taken` are the names that others use. #}
{% macro episode_features(taken) %}
    {% set fields = landmark.further_columns(ref('landmark__input_episodes'), [
        'customer_id', 'episode_id', 'episode_type', 'started_at', 'available_at', 'ended_at', 'end_available_at',
    ]) %}
    {% set features = [
        {
            'name': 'episode_age', 'formula': landmark.days_between('episodes.started_at', 'decisions.as_of'),
            'description': 'days since the start', 'family': 'relationship',
        },
        {
            'name': 'episode_number', 'formula': 'episodes.episode_number',
            'description': 'times this customer has started', 'family': 'relationship',
        },
    ] %}
    {% set names = landmark.column_names(
        fields | map(attribute='name'),
        (taken + features) | map(attribute='name') | list + landmark.reserved_columns()
    ) %}
    {% for field in fields %}
        {% do features.append(
            dict(field, name=names[field.name], formula='episodes.' ~ adapter.quote(field.column), family='decision')
        ) %}
    {% endfor %}
    {{ return(features if landmark.tasks() | selectattr('population.episode') | list else []) }}
{% endmacro %}
