{% macro fail(message) %}
    {% do exceptions.raise_compiler_error('Landmark: ' ~ message) %}
{% endmacro %}


{# `declaration` must be a mapping whose keys are all in `valid`; `place` names it in the message. #}
{% macro check_keys(declaration, valid, place) %}
    {% if declaration is not mapping %}
        {% do landmark.fail(place ~ ' must be a mapping with keys from: ' ~ valid | join(', ') ~ '.') %}
    {% endif %}
    {% for key in declaration if key not in valid %}
        {% do landmark.fail(place ~ " has the unknown key '" ~ key ~ "'. Valid keys: " ~ valid | join(', ') ~ '.') %}
    {% endfor %}
{% endmacro %}


{% macro check_choice(value, valid, place) %}
    {% if value not in valid %}
        {% do landmark.fail(place ~ " is '" ~ value ~ "'. Use one of: " ~ valid | join(', ') ~ '.') %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}


{% macro check_number(value, place, allow_zero=false) %}
    {% if value is not number or value is boolean or value < 0 or (value == 0 and not allow_zero) %}
        {% do landmark.fail(
            place ~ " is '" ~ value ~ "'. Give a number " ~ ('of 0 or more.' if allow_zero else 'above 0.')
        ) %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}


{# A quoted date or time from YAML, as 'YYYY-MM-DD HH:MM:SS' in UTC. None stays none. #}
{% macro check_time(value, place) %}
    {% if value is none %}
        {{ return(none) }}
    {% elif value is not string %}
        {% do landmark.fail(place ~ ' must be a date in quotes, such as "2024-03-11". Put quotes around ' ~ value ~ '.') %}
    {% elif not modules.re.fullmatch(
        '\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])([T ]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?(Z|[+-]\\d\\d:\\d\\d)?)?',
        value
    ) or value[8:10] | int > landmark.days_in_month(value[:4] | int, value[5:7] | int) %}
        {% do landmark.fail(place ~ " is '" ~ value ~ "'. " ~ 'Give a real date, written as "2024-03-11" or "2024-03-11 06:00:00".') %}
    {% endif %}
    {% set moment = modules.datetime.datetime.fromisoformat(value) %}
    {% if moment.tzinfo %}
        {% set moment = moment.astimezone(modules.pytz.utc).replace(tzinfo=none) %}
    {% endif %}
    {{ return(moment.isoformat(' ')) }}
{% endmacro %}


{% macro days_in_month(year, month) %}
    {% set next_month = modules.datetime.date(year + month // 12, month % 12 + 1, 1) %}
    {{ return((next_month - modules.datetime.timedelta(days=1)).day) }}
{% endmacro %}


{% macro as_list(value) %}
    {% if value is none or value is undefined %}
        {{ return([]) }}
    {% endif %}
    {{ return(value | list if value is sequence and value is not string and value is not mapping else [value]) }}
{% endmacro %}
