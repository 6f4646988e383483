{#
    The batches in which a `landmark_changed_rows` table computes its pending rows, so that memory stays bounded.
    Each is a row with the SQL of a list: the first and the last key that `in_batch` lets through.
#}

{# For the features. A snapshot row is as wide as an event for every 20 of its totals, and at least as four. #}
{% macro batches_by_customer_id() %}
    with needed as (
        select cast(sign(count(*)) * ceil(greatest(
            count(*) * greatest(4, {{ landmark.feature_plan().totals | length }} / 20),
            (select sum(row_count) from {{ ref('landmark__feed_days') }})
        ) / {{ landmark.plan().settings.batch_rows }}) as bigint) as batch_count
        from (select distinct customer_id, as_of from {{ ref('landmark__spine') }} where {{ landmark.is_pending('as_of') }}) as pending
    )

    select format('cast([{}, {}] as ubigint[])', {{ 2 ** 64 }} * batch_no // batch_count, {{ 2 ** 64 }} * (batch_no + 1) // batch_count - 1)
    from (select batch_count, unnest(range(batch_count)) as batch_no from needed) as batches
    order by batch_no
{% endmacro %}


{#
    For the lists of a `per` task, where each customer's rows depend on the others'. A snapshot weighs four events for
    each holding, or one for each candidate if that is more, as it is where few of the population have bought anything.
#}
{% macro batches_by_as_of() %}
    with weights as (
        select as_of, 4 * count(*) as weight from {{ ref('landmark__holdings') }} group by as_of
        union all
        select as_of, sum(candidate_count)
        from {{ ref('landmark__calendar') }} as calendar
        inner join {{ ref('landmark__tasks') }} as tasks using (task)
        inner join {{ ref('landmark__memberships') }} as memberships using (task)
        where per is not null and purpose = 'entry' and as_of >= met_from and as_of < met_until
        group by as_of
    ),

    snapshots as (
        select as_of, sum(max(weight)) over (order by as_of) // {{ landmark.plan().settings.batch_rows }} as batch_no
        from weights
        where {{ landmark.is_pending('as_of') }}
        group by as_of
    )

    select format('[timestamp ''{}'', timestamp ''{}'']', min(as_of), max(as_of)) from snapshots group by batch_no order by batch_no
{% endmacro %}
