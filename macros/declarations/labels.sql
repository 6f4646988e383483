{% macro read_label(declared, decided, roles, place) %}
    {% set horizons = ['horizon_hours', 'horizon_days', 'horizon_months'] %}
    {% do landmark.check_keys(
        declared,
        ['event', 'where', 'absent', 'episode_ends', 'indeterminate', 'agg', 'match', 'gap_days', 'follow_up_days'] + horizons,
        place
    ) %}

    {% set absent = declared.get('absent', false) %}
    {% set events = landmark.event_types(declared.get('event') if absent is boolean else absent) %}
    {% set ends_episode = landmark.check_choice(declared.get('episode_ends', false), [true, false], place ~ '.episode_ends') %}
    {% if (events | length > 0) == ends_episode or (absent is not boolean and 'event' in declared) %}
        {% do landmark.fail(place ~ ' needs one outcome: `event: <type>`, `absent: <type>` or `episode_ends: true`.') %}
    {% endif %}
    {% set agg = landmark.check_choice(declared.agg, ['sum', 'count', 'mean'], place ~ '.agg') if 'agg' in declared else none %}
    {% if agg and (absent or ends_episode) %}
        {% do landmark.fail(place ~ '.agg measures events. Use it with `event`, not with `absent` or `episode_ends`.') %}
    {% endif %}

    {% set given = horizons | select('in', declared) | list %}
    {% if given | length != 1 %}
        {% do landmark.fail(place ~ ' needs exactly one of ' ~ horizons | join(', ') ~ '.') %}
    {% endif %}
    {% set length = landmark.check_number(declared[given[0]], place ~ '.' ~ given[0]) %}
    {% set months = length if 'horizon_months' in declared else 0 %}
    {% if months is not integer %}
        {% do landmark.fail(place ~ '.horizon_months must be a whole number. Use horizon_days for part of a month.') %}
    {% endif %}
    {% set horizon_days = length / 24 if 'horizon_hours' in declared else length * 30.4375 if months else length %}
    {% set follow_up_days = landmark.optional_number(declared, 'follow_up_days', place) %}
    {% if follow_up_days and follow_up_days < horizon_days %}
        {% do landmark.fail(place ~ '.follow_up_days is shorter than the horizon. Make it at least as long.') %}
    {% endif %}

    {% set is_return = decided == 'event' and events | select('in', roles['return']) | list %}
    {% set match = landmark.check_choice(
        declared.get('match', 'line' if is_return else 'customer'),
        ['customer', 'line'] if decided == 'event' else ['customer'],
        place ~ '.match'
    ) %}
    {% set unclear = declared.get('indeterminate') %}
    {% set unclear = unclear if unclear is mapping else {'event': unclear} %}
    {% do landmark.check_keys(unclear, ['event', 'where'], place ~ '.indeterminate') %}

    {{ return({
        'events': events,
        'where': landmark.event_filter(declared.get('where', {}), place ~ '.where'),
        'is_absent': absent is not false,
        'is_purchase': events | length > 0 and not events | reject('in', roles.purchase) | list,
        'ends_episode': ends_episode,
        'match': match,
        'indeterminate': {
            'events': landmark.event_types(unclear.get('event', events if 'where' in unclear else none)),
            'where': landmark.event_filter(unclear.get('where', {}), place ~ '.indeterminate.where'),
        },
        'agg': agg,
        'gap_days': landmark.check_number(declared.get('gap_days', 0), place ~ '.gap_days', allow_zero=true),
        'horizon_days': horizon_days,
        'horizon_months': months,
        'follow_up_days': follow_up_days or (none if ends_episode else 4 * horizon_days),
    }) }}
{% endmacro %}


{# The ends of a decision's outcome window, for a query that joins `tasks`. #}
{% macro label_start(as_of) %}
    {{ return(landmark.from_micros(landmark.micros(as_of) ~ ' + cast(round(tasks.gap_days * ' ~ landmark.days() ~ ') as bigint)')) }}
{% endmacro %}


{% macro label_end(as_of) -%}
    case
        when tasks.horizon_months > 0 then {{ landmark.add_months(landmark.label_start(as_of), 'tasks.horizon_months') }}
        else {{ landmark.from_micros(
            landmark.micros(as_of) ~ ' + cast(round((tasks.gap_days + tasks.horizon_days) * ' ~ landmark.days() ~ ') as bigint)'
        ) }}
    end
{%- endmacro %}
