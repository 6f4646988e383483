{# The declared tasks, validated and with every default filled in. #}
{% macro tasks() %}
    {% set declared = landmark.setting('tasks') %}
    {% if declared is none and landmark.is_demo() %}
        {% set declared = landmark.demo_tasks() %}
    {% elif declared is none %}
        {% set purchase = landmark.setting('event_roles').get('purchase', 'purchase') %}
        {% set declared = {'purchase_7d': {'population': {'has': purchase}, 'label': {'event': purchase, 'horizon_days': 7} } } %}
    {% elif declared is not mapping or not declared %}
        {% do landmark.fail('landmark_tasks must map at least one name to a task. Leave it unset for the default task.') %}
    {% endif %}
    {% set roles = landmark.event_roles() %}
    {% set tasks = [] %}
    {% for name, task in declared.items() %}
        {% do tasks.append(landmark.read_task(name | string, task, roles)) %}
    {% endfor %}
    {{ return(tasks) }}
{% endmacro %}


{% macro read_task(name, declared, roles) %}
    {% set place = 'landmark_tasks.' ~ name %}
    {% do landmark.check_keys(declared, [
        'every', 'score_every', 'from', 'population', 'targeting', 'label', 'test_from', 'families', 'lookback_days',
        'predict', 'recall', 'train_on', 'trusted_inputs',
    ], place) %}
    {% set every = declared.get('every', 'week') %}
    {% set decided = every if every in ['event', 'episode'] else 'grid' %}
    {% set grids = [] %}
    {% if decided == 'grid' %}
        {% do grids.append(landmark.read_grid(every, place ~ '.every')) %}
        {% do grids.append(landmark.read_grid(declared.get('score_every', every), place ~ '.score_every')) %}
    {% elif 'score_every' in declared %}
        {% do landmark.fail(place ~ ' decides once for each ' ~ every ~ '. Remove score_every.') %}
    {% endif %}

    {% set population = landmark.read_population(declared.get('population', {}), ['event', 'episode'], place ~ '.population') %}
    {% set label = landmark.read_label(declared.get('label'), decided, roles, place ~ '.label') %}
    {% if (decided == 'event') != (population.events | length > 0) or (population.events and population.episode) %}
        {% do landmark.fail(place ~ ': `every: event` and `population: {event: <type>}` go together, with no episode.') %}
    {% elif (decided == 'episode' or label.ends_episode) and not population.episode %}
        {% do landmark.fail(place ~ ' is about episodes. Name their type in `population: {episode: <type>}`.') %}
    {% endif %}

    {% set sells = label.is_purchase and not (label.is_absent or label.agg) %}
    {% set predict = landmark.as_list(declared.get('predict', ['value'] if sells else [])) %}
    {% for extra in predict %}
        {% do landmark.check_choice(extra, ['days_until', 'value', 'survival'], place ~ '.predict') %}
    {% endfor %}
    {% if predict and label.agg %}
        {% do landmark.fail(place ~ ' has a numeric label, which is all that it predicts. Remove predict or label.agg.') %}
    {% elif 'survival' not in predict %}
        {% do label.update({'follow_up_days': label.horizon_days}) %}
    {% endif %}
    {% for family in landmark.as_list(declared.get('families')) %}
        {% do landmark.check_choice(family, landmark.families(), place ~ '.families') %}
    {% endfor %}
    {% if landmark.check_number(declared.get('recall', 0.8), place ~ '.recall') > 1 %}
        {% do landmark.fail(place ~ '.recall is a share. Give a number up to 1, such as 0.8.') %}
    {% endif %}

    {{ return({
        'name': name,
        'kind': 'number' if label.agg else 'binary',
        'decided': decided,
        'every': every,
        'score_every': declared.get('score_every'),
        'grids': grids,
        'from': landmark.check_time(declared.get('from'), place ~ '.from'),
        'test_from': landmark.check_time(declared.get('test_from'), place ~ '.test_from'),
        'population': population,
        'targeting': landmark.read_population(declared.get('targeting', {}), [], place ~ '.targeting'),
        'label': label,
        'families': landmark.as_list(declared.get('families')) or none,
        'lookback_days': landmark.optional_number(declared, 'lookback_days', place),
        'trusted_inputs': landmark.as_texts(declared.get('trusted_inputs')),
        'predict': predict,
        'recall': declared.get('recall', 0.8),
        'train_on': landmark.check_choice(declared.get('train_on', 'all'), ['all', 'holdout'], place ~ '.train_on'),
    }) }}
{% endmacro %}


{# A monthly grid is a daily one that keeps the first of each month. #}
{% macro read_grid(every, place) %}
    {% set hours = modules.re.fullmatch('([1-9]\\d*) hours?', every | string) %}
    {% if not hours %}
        {% do landmark.check_choice(every, ['N hours', 'day', 'week', 'month', 'event', 'episode'], place) %}
    {% endif %}
    {% set step = hours.group(1) | int if hours else {'day': 24, 'week': 168, 'month': 24}.get(every | string) %}
    {% if not step %}
        {% do landmark.fail(place ~ " is '" ~ every ~ "'. Give a period, such as `6 hours`, `day`, `week` or `month`.") %}
    {% endif %}
    {{ return({'step_us': step * 3600000000, 'is_monthly': every == 'month'}) }}
{% endmacro %}


{% macro read_population(declared, further_keys, place) %}
    {% do landmark.check_keys(
        declared, ['has', 'within_days', 'lacks', 'lacks_within_days', 'attributes'] + further_keys, place
    ) %}
    {% if 'lacks_within_days' in declared and 'lacks' not in declared %}
        {% do landmark.fail(place ~ ' has lacks_within_days. Name the event type in `lacks`.') %}
    {% endif %}
    {{ return({
        'events': landmark.event_types(declared.get('event')),
        'episode': declared.episode | string | trim | lower if 'episode' in declared else none,
        'has': landmark.event_types(declared.get('has')),
        'within_days': landmark.optional_number(declared, 'within_days', place),
        'lacks': landmark.event_types(declared.get('lacks')),
        'lacks_within_days': landmark.optional_number(declared, 'lacks_within_days', place),
        'attributes': landmark.attribute_values(declared.get('attributes', {}), place ~ '.attributes'),
    }) }}
{% endmacro %}


{% macro optional_number(declared, key, place) %}
    {{ return(landmark.check_number(declared[key], place ~ '.' ~ key) if key in declared else none) }}
{% endmacro %}
