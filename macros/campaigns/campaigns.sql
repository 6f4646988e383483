{# The declared campaigns in order of priority, validated and with every default filled in. #}
{% macro campaigns() %}
    {% set declared = landmark.setting('campaigns') %}
    {% if declared is none %}
        {% set declared = landmark.demo_campaigns() if landmark.is_demo() and landmark.setting('tasks') is none else {} %}
    {% elif declared is not mapping %}
        {% do landmark.fail('landmark_campaigns must map names to campaigns, such as {offer: {task: purchase_7d, top: 100} }.') %}
    {% endif %}
    {% if landmark.check_number(landmark.setting('max_uplift_customers'), 'landmark_max_uplift_customers') < 1000 %}
        {% do landmark.fail('landmark_max_uplift_customers is too few to learn from. Give 1000 or more.') %}
    {% endif %}
    {% set campaigns = [] %}
    {% for name, campaign in declared.items() %}
        {% do campaigns.append(dict(landmark.read_campaign(name | string, campaign), priority=loop.index)) %}
    {% endfor %}
    {{ return(campaigns) }}
{% endmacro %}


{% macro read_campaign(name, declared) %}
    {% set place = 'landmark_campaigns.' ~ name %}
    {% do landmark.check_keys(declared, [
        'task', 'goal', 'rank_by', 'min_score', 'max_score', 'top', 'budget', 'cost_per_contact', 'holdout',
        'consent', 'suppress', 'frequency_cap',
    ], place) %}
    {% set tasks = landmark.tasks() %}
    {% do landmark.check_choice(declared.get('task', '') | string, tasks | map(attribute='name') | list, place ~ '.task') %}
    {% set task = tasks | selectattr('name', 'eq', declared.task | string) | first %}

    {% set goal = 'lower' if task.label.is_absent or task.label.ends_episode else 'raise' if task.label.is_purchase %}
    {% if not goal and 'goal' not in declared %}
        {% do landmark.fail(place ~ ' needs `goal: raise` or `goal: lower`: what a contact should do to the label of ' ~ task.name ~ '.') %}
    {% endif %}
    {% for key in ['min_score', 'max_score'] if key in declared %}
        {% if declared[key] is not number or (task.kind == 'binary' and not 0 <= declared[key] <= 1) %}
            {% do landmark.fail(place ~ '.' ~ key ~ " is '" ~ declared[key] ~ "'. Give a number, from 0 to 1 for a probability.") %}
        {% endif %}
    {% endfor %}
    {% if 'min_score' in declared and 'max_score' in declared and declared.min_score >= declared.max_score %}
        {% do landmark.fail(place ~ ' leaves no score between min_score and max_score. Make min_score the lower.') %}
    {% endif %}

    {% set holdout = landmark.check_number(declared.get('holdout', 0.1), place ~ '.holdout', allow_zero=true) %}
    {% set rank_by = landmark.check_choice(declared.get('rank_by', 'score'), ['score', 'uplift', 'random'], place ~ '.rank_by') %}
    {% if holdout >= 1 %}
        {% do landmark.fail(place ~ '.holdout is a share. Give a number below 1, such as 0.1.') %}
    {% elif rank_by == 'uplift' and not holdout %}
        {% do landmark.fail(place ~ ' ranks by uplift, which is learned from a holdout. Give a holdout above 0.') %}
    {% endif %}

    {% set budget = landmark.optional_number(declared, 'budget', place) %}
    {% set cost = landmark.optional_number(declared, 'cost_per_contact', place) %}
    {% if (budget is none) != (cost is none) %}
        {% do landmark.fail(place ~ ': budget and cost_per_contact go together. Give both or neither.') %}
    {% endif %}
    {% set cap = declared.get('frequency_cap', {}) %}
    {% do landmark.check_keys(cap, ['contacts', 'days'], place ~ '.frequency_cap') %}
    {% if cap | length == 1 %}
        {% do landmark.fail(place ~ '.frequency_cap needs both contacts and days, such as {contacts: 2, days: 28}.') %}
    {% endif %}

    {{ return({
        'campaign_id': name,
        'task': task.name,
        'decided': task.decided,
        'kind': task.kind,
        'goal': landmark.check_choice(declared.get('goal', goal), ['raise', 'lower'], place ~ '.goal'),
        'rank_by': rank_by,
        'min_score': declared.get('min_score'),
        'max_score': declared.get('max_score'),
        'max_customers': landmark.optional_count(declared, 'top', place),
        'max_contacts': (budget / cost) | round(6) | int if budget else none,
        'holdout_share': holdout,
        'cap_contacts': landmark.optional_count(cap, 'contacts', place ~ '.frequency_cap'),
        'cap_days': landmark.optional_number(cap, 'days', place ~ '.frequency_cap'),
        'rules': landmark.read_campaign_rules(name, declared, task, place),
    }) }}
{% endmacro %}


{% macro optional_count(declared, key, place) %}
    {% set count = landmark.optional_number(declared, key, place) %}
    {% if count and count is not integer %}
        {% do landmark.fail(place ~ '.' ~ key ~ " is '" ~ count ~ "'. It is a count: give a whole number.") %}
    {% endif %}
    {{ return(count) }}
{% endmacro %}
