{# How many batches the pending rows of a `landmark_changed_rows` table need, so that memory stays bounded. #}

{# For the features. A snapshot row is as wide as an event for every 20 of its totals, and at least as four. #}
{% macro batches_by_customer() %}
    select sign(count(*)) * ceil(greatest(
        count(*) * greatest(4, {{ landmark.feature_plan().totals | length }} / 20),
        (select sum(row_count) from {{ ref('landmark__feed_days') }})
    ) / {{ landmark.plan().settings.batch_rows }})
    from (select distinct customer_id, as_of from {{ ref('landmark__spine') }} where {{ landmark.is_pending('as_of') }}) as pending
{% endmacro %}


{# For the lists of a `per` task, where each customer's rows depend on the others'. A holding weighs as much as four events. #}
{% macro batches_by_snapshot() %}
    select least(count(distinct as_of), ceil(4 * count(*) / {{ landmark.plan().settings.batch_rows }}))
    from {{ ref('landmark__holdings') }}
    where {{ landmark.is_pending('as_of') }}
{% endmacro %}
