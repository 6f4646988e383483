{# Event types in the spelling of the input layer. #}
{% macro event_types(value) %}
    {{ return(landmark.as_list(value) | map('string') | map('trim') | map('lower') | unique | list) }}
{% endmacro %}


{# Role to event types. A role switches a feature family on; a type without one is usage. #}
{% macro event_roles() %}
    {% set defaults = {
        'purchase': ['purchase', 'order', 'transaction'],
        'return': ['return', 'cancellation', 'refund'],
        'billing': ['payment', 'payment_failed', 'delinquency', 'price_change'],
        'experience': ['complaint', 'ticket_opened', 'ticket_resolved', 'outage'],
        'action': ['contact', 'discount'],
        'holdout': ['holdout'],
    } %}
    {% set declared = landmark.setting('event_roles') %}
    {% do landmark.check_keys(declared, defaults | list, 'landmark_event_roles') %}
    {% set roles = {} %}
    {% for role, types in declared.items() %}
        {% do roles.update({role: landmark.event_types(types)}) %}
    {% endfor %}
    {#- Landmark's own campaigns write these two types, whatever else has their roles. #}
    {% for role, type in [('action', 'contact'), ('holdout', 'holdout')] if role in roles and type not in roles[role] %}
        {% do roles[role].append(type) %}
    {% endfor %}
    {% set claimed = roles.values() | sum(start=[]) %}
    {% for role, types in defaults.items() if role not in roles %}
        {% do roles.update({role: types | reject('in', claimed) | list}) %}
    {% endfor %}
    {{ return(roles) }}
{% endmacro %}


{# A column of the events that a declaration names. #}
{% macro event_column(name, place) %}
    {% set column = modules.re.sub('\\s+', '_', name | string | trim | lower) %}
    {% if not modules.re.fullmatch('[a-z_][a-z0-9_]*', column) %}
        {% do landmark.fail(place ~ " names the column '" ~ name ~ "'. Map it to a name of letters, digits and underscores.") %}
    {% elif column in ['event_time', 'available_at', 'known_from', 'known_until', 'is_first_version', 'source_no'] %}
        {% do landmark.fail(place ~ " names '" ~ name ~ "', which Landmark keeps for its time rules. Name another column.") %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}


{# A `where` mapping as a list of {column, one_of, min, max}. #}
{% macro event_filter(declared, place) %}
    {% if declared is not mapping %}
        {% do landmark.fail(place ~ ' must map columns to values, such as {category: books} or {value: {min: 10} }.') %}
    {% endif %}
    {% set conditions = [] %}
    {% for name, wanted in declared | dictsort %}
        {% set condition = {'column': landmark.event_column(name, place), 'one_of': none, 'min': none, 'max': none} %}
        {% if wanted is mapping %}
            {% do landmark.check_keys(wanted, ['min', 'max'], place ~ '.' ~ name) %}
            {% if not wanted or wanted.values() | reject('number') | list %}
                {% do landmark.fail(place ~ '.' ~ name ~ ' needs a number for min or max.') %}
            {% endif %}
            {% do condition.update(wanted) %}
        {% else %}
            {% do condition.update({'one_of': landmark.as_texts(wanted)}) %}
        {% endif %}
        {% do conditions.append(condition) %}
    {% endfor %}
    {{ return(conditions) }}
{% endmacro %}


{# YAML values as the input layer spells them. #}
{% macro as_texts(values) %}
    {% set texts = [] %}
    {% for value in landmark.as_list(values) %}
        {% do texts.append(value | string | lower if value is boolean else value | string) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}


{# The SQL condition for a selection of events: {events, where}. #}
{% macro selects(selection, table='events') -%}
    {{ table }}.event_type in ({{ landmark.literals(selection.events) }})
    {%- for condition in selection.where %}
        {%- set column = table ~ '.' ~ adapter.quote(condition.column) %}
        {%- if condition.one_of is not none %} and {{ column }} in ({{ landmark.literals(condition.one_of) }}){% endif %}
        {%- if condition.min is not none %} and {{ column }} >= {{ condition.min }}{% endif %}
        {%- if condition.max is not none %} and {{ column }} <= {{ condition.max }}{% endif %}
    {%- endfor %}
{%- endmacro %}


{# The columns beyond the standard ones that the input layer has to keep: name to 'number' or 'text'. #}
{% macro named_event_columns() %}
    {% set standard = [
        'customer_id', 'event_type', 'event_id', 'visitor_id', 'episode_id', 'order_id', 'item_id', 'category',
        'campaign_id', 'quantity', 'value',
    ] %}
    {% set features = landmark.declared_features() | selectattr('events', 'defined') | list %}
    {% set labels = landmark.tasks() | map(attribute='label') | list %}
    {% set selections = features + labels + labels | map(attribute='indeterminate') | list %}
    {% set conditions = selections | map(attribute='where') | sum(start=[]) %}
    {% set numbers = conditions | selectattr('one_of', 'none') | map(attribute='column') | list
        + features | rejectattr('agg', 'eq', 'distinct') | map(attribute='column') | list %}
    {% set columns = {} %}
    {% for name in (conditions + features) | map(attribute='column') | reject('in', standard) | sort %}
        {% do columns.update({name: 'number' if name in numbers else 'text'}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The columns that an event keeps from the input layer, beside its customer. #}
{% macro event_fields() %}
    {% set fields = [
        'source_no', 'event_id', 'event_type', 'event_time', 'available_at', 'visitor_id', 'episode_id', 'order_id', 'item_id',
        'category', 'campaign_id', 'quantity', 'value',
    ] %}
    {% for name in landmark.named_event_columns() %}
        {% do fields.append(adapter.quote(name)) %}
    {% endfor %}
    {{ return(fields) }}
{% endmacro %}


{# Each event type that a declaration names, with where it does. #}
{% macro named_event_types() %}
    {% set places = {} %}
    {% for feature in landmark.declared_features() %}
        {% do places.update({}.fromkeys(feature.events or [], 'landmark_features.' ~ feature.declared_as)) %}
    {% endfor %}
    {% for task in landmark.tasks() %}
        {% set types = task.label.events + task.label.indeterminate.events + task.population.events
            + task.population.has + task.population.lacks + task.targeting.has + task.targeting.lacks %}
        {% do places.update({}.fromkeys(types, 'landmark_tasks.' ~ task.name)) %}
    {% endfor %}
    {{ return(places) }}
{% endmacro %}
