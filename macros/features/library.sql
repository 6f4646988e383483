{# The built-in features, for the event types and attributes that the data has, as declarations and formulas. #}
{% macro library(event_types, attributes) %}
    {% set roles = {} %}
    {% for role, types in landmark.event_roles().items() %}
        {% do roles.update({role: types | select('in', event_types) | list}) %}
    {% endfor %}
    {% do roles.update({'usage': event_types | reject('in', roles.values() | sum(start=[])) | list}) %}
    {% set everything = event_types | reject('in', roles.action + roles.holdout) | list %}

    {% set parts = [] %}
    {% do parts.append(landmark.purchase_features(roles.purchase)) if roles.purchase %}
    {% do parts.append(landmark.return_features(roles['return'])) if roles.purchase and roles['return'] %}
    {% do parts.append(landmark.usage_features(roles.usage)) if roles.usage %}
    {% do parts.append(landmark.trajectory_features(roles.usage or roles.purchase)) if roles.usage or roles.purchase %}
    {% do parts.append({
        'tenure': {'event': everything, 'agg': 'tenure', 'family': 'relationship', 'description': 'days since first seen'},
    }) if everything %}

    {% set prefixes = ['purchase', 'return', 'activity', 'line', 'item', 'category', 'customer', 'episode'] %}
    {% set names = landmark.column_names(event_types | reject('in', roles.purchase), prefixes) %}
    {% for role, family, days in [
        ('usage', 'usage', [7, 30, 180]),
        ('billing', 'billing', [30, 180, 'all']),
        ('experience', 'experience', [30, 180]),
        ('action', 'actions', [30, 180]),
    ] %}
        {% for type in roles[role] %}
            {% do parts.append(landmark.event_type_features(type, names[type], family, days)) %}
        {% endfor %}
    {% endfor %}
    {% if 'ticket_opened' in roles.experience and 'ticket_resolved' in roles.experience %}
        {% do parts.append({'tickets_unresolved': {
            'formula': 'greatest(ticket_opened_count_180d - ticket_resolved_count_180d, 0)',
            'family': 'experience', 'days': 180, 'description': 'unresolved tickets',
        } }) %}
    {% endif %}

    {% set features = [] %}
    {% for part in parts %}
        {% for name, entry in part.items() %}
            {% do features.extend([dict({'days': none}, name=name, **entry)] if 'formula' in entry else landmark.read_feature(name, entry)) %}
        {% endfor %}
    {% endfor %}
    {% set taken = features | map(attribute='name') | list + landmark.reserved_columns() %}
    {% for attribute, name in landmark.column_names(attributes, taken).items() %}
        {% set is_date = name.endswith(('_date', '_at')) %}
        {% do features.extend(landmark.read_feature(name, {
            'attribute': attribute,
            'type': 'date' if is_date else 'text',
            'description': ('days until ' if is_date else '') ~ attribute.replace('_', ' '),
        })) %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{# A column name for each text. One that is not a plain, free name gets a suffix that depends on it alone. #}
{% macro column_names(texts, taken) %}
    {% set names = {} %}
    {% for text in texts %}
        {% set slug = modules.re.sub('^[^a-z]+|_+$', '', modules.re.sub('[^a-z0-9]+', '_', text))[:40] or 'x' %}
        {% do names.update({text: slug if slug == text and slug not in taken else slug ~ '_' ~ local_md5(text)[:6]}) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro in_family(family, events, entries) %}
    {% for entry in entries.values() %}
        {% do entry.setdefault('family', family) %}
        {% do entry.update({'event': events}) if 'agg' in entry %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{% macro purchase_features(events) %}
    {% set windows = [7, 14, 28, 56, 91, 182, 364] %}
    {% set entries = {
        'purchase_recency': {'agg': 'recency', 'description': 'days since the last order'},
        'purchase_previous_recency': {'agg': 'previous_recency', 'description': 'days since the order before last'},
        'purchase_tenure': {'agg': 'tenure', 'description': 'days since the first order'},
        'purchase_orders': {'agg': 'orders', 'days': windows + ['all'], 'description': 'orders'},
        'purchase_days': {'agg': 'active_days', 'days': windows + [322, 392, 'all'], 'description': 'days with an order'},
        'purchase_weeks': {'agg': 'active_weeks', 'days': [56, 182, 364], 'description': 'weeks with an order'},
        'purchase_spend': {'agg': 'sum', 'days': [7, 28, 91, 364, 'all'], 'description': 'spend'},
        'purchase_lines': {'agg': 'count', 'days': [91, 'all'], 'description': 'order lines'},
        'purchase_gap_mean': {'agg': 'gap_mean', 'days': [182, 'all'], 'description': 'average days between orders'},
        'purchase_gap_stddev': {'agg': 'gap_stddev', 'days': [182, 'all'], 'description': 'spread of the days between orders'},
        'purchase_last_gap': {
            'formula': 'purchase_previous_recency - purchase_recency', 'description': 'days between the last two orders',
        },
        'purchase_overdue': {
            'formula': 'purchase_recency / nullif(purchase_gap_mean_all, 0)', 'description': 'time since the last order, in multiples of the usual wait',
        },
        'purchase_irregularity': {
            'formula': 'purchase_gap_stddev_all / nullif(purchase_gap_mean_all, 0)', 'description': 'irregularity of orders',
        },
        'purchase_frequency': {
            'formula': '30 * purchase_days_all / (purchase_tenure + 30)', 'description': 'order days a month to date',
        },
        'purchase_order_value': {
            'formula': 'purchase_spend_all / nullif(purchase_orders_all, 0)', 'description': 'average order value',
        },
        'purchase_order_lines': {
            'formula': 'purchase_lines_all / nullif(purchase_orders_all, 0)', 'description': 'average lines in an order',
        },
        'purchase_days_year_ago': {
            'formula': 'case when purchase_tenure > 322 then purchase_days_364d - purchase_days_322d end',
            'days': 364, 'description': 'days with an order in the coming six weeks of last year',
        },
    } %}

    {# A decayed rate weighs the order days between each two windows by the age of their midpoint. #}
    {% for half_life in [14, 45, 150] %}
        {% set terms = [] %}
        {% for days in windows if days <= 7 * half_life %}
            {% set start = loop.previtem or 0 %}
            {% set newer = ' - purchase_days_' ~ start ~ 'd' if start else '' %}
            {% set weight = (0.5 ** ((start + days) / 2 / half_life)) | round(4) %}
            {% do terms.append(weight ~ ' * (purchase_days_' ~ days ~ 'd' ~ newer ~ ')') %}
        {% endfor %}
        {% do entries.update({'purchase_rate_' ~ half_life ~ 'd': {
            'formula': terms | join(' + '),
            'days': windows[terms | length - 1],
            'description': 'recent orders, with their weight halved every ' ~ half_life ~ ' days',
        } }) %}
    {% endfor %}
    {{ return(landmark.in_family('purchases', events, entries)) }}
{% endmacro %}


{% macro return_features(events) %}
    {{ return(landmark.in_family('purchases', events, {
        'return_count': {'agg': 'count', 'days': [91, 'all'], 'description': 'returns'},
        'return_value': {'agg': 'sum', 'days': [91, 'all'], 'description': 'value of returns'},
        'return_recency': {'agg': 'recency', 'description': 'days since the last return'},
        'purchase_net_spend_91d': {
            'formula': 'purchase_spend_91d - abs(return_value_91d)', 'days': 91,
            'description': 'spend net of returns in the last 91 days',
        },
        'purchase_net_spend_all': {
            'formula': 'purchase_spend_all - abs(return_value_all)', 'description': 'spend net of returns to date',
        },
    })) }}
{% endmacro %}


{% macro usage_features(events) %}
    {{ return(landmark.in_family('usage', events, {
        'activity_days': {'agg': 'active_days', 'days': [7, 30, 180], 'description': 'active days'},
        'activity_sessions': {'agg': 'sessions', 'days': [1, 7, 30], 'description': 'sessions'},
        'activity_recency': {'agg': 'recency', 'description': 'days since the last activity'},
    })) }}
{% endmacro %}


{% macro trajectory_features(events) %}
    {% set weeks = [
        'activity_count_7d', '(activity_count_14d - activity_count_7d)',
        '(activity_count_21d - activity_count_14d)', '(activity_count_28d - activity_count_21d)',
    ] %}
    {{ return(landmark.in_family('trajectory', events, {
        'activity_count': {'agg': 'count', 'days': [7, 14, 21, 28], 'description': 'activity'},
        'activity_change': {
            'formula': weeks[0] ~ ' - ' ~ weeks[1], 'days': 14, 'description': 'change in activity on the week before',
        },
        'activity_momentum': {
            'formula': '(activity_count_7d + 1) / (activity_count_28d / 4 + 1)', 'days': 28,
            'description': "last week's activity against the month's",
        },
        'activity_trend': {
            'formula': '(3 * {} + {} - {} - 3 * {}) / 10'.format(*weeks), 'days': 28, 'description': 'weekly trend in activity',
        },
        'activity_variance': {
            'formula': '({0} * {0} + {1} * {1} + {2} * {2} + {3} * {3}) / 4 - activity_count_28d * activity_count_28d / 16'.format(*weeks),
            'days': 28, 'description': 'variance of weekly activity',
        },
    })) }}
{% endmacro %}


{% macro event_type_features(type, name, family, days) %}
    {% set words = type.replace('_', ' ') %}
    {{ return(landmark.in_family(family, [type], {
        name ~ '_count': {'agg': 'count', 'days': days, 'description': words ~ ' events'},
        name ~ '_value': {'agg': 'sum', 'days': days[1], 'description': words ~ ' value'},
        name ~ '_recency': {'agg': 'recency', 'description': 'days since the last ' ~ words},
    })) }}
{% endmacro %}
