with identities as (
    select
        *,
        greatest(linked_at, available_at) as known_from
    from {{ ref('landmark__input_identities') }}
    where visitor_id != customer_id
),

-- A link holds until one that was made later becomes known.
links as (
    select
        visitor_id,
        customer_id,
        known_from,
        coalesce(
            min(known_from) over (
                partition by visitor_id
                order by linked_at desc, available_at desc, customer_id desc
                rows between unbounded preceding and 1 preceding
            ),
            {{ landmark.end_of_time() }}
        ) as known_until
    from identities
)

select * from links
where known_from < known_until
