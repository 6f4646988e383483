with arrivals as (
    select distinct
        customer_id,
        attribute,
        value,
        valid_from,
        available_at,
        greatest(valid_from, available_at) as known_from
    from {{ ref('landmark__input_attributes') }}
),

-- A value holds until a row that outranks it is both in effect and known. The value itself settles a tie.
versions as (
    select
        customer_id,
        attribute,
        value,
        known_from,
        coalesce(
            min(known_from) over (
                partition by customer_id, attribute
                order by valid_from desc, available_at desc, value desc nulls last
                rows between unbounded preceding and 1 preceding
            ),
            {{ landmark.end_of_time() }}
        ) as known_until,
        count(*) over (partition by customer_id, attribute, valid_from, available_at) > 1 as is_conflicting
    from arrivals
)

select * from versions
where known_from < known_until
