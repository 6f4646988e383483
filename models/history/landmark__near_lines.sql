with lines as (
    select * from {{ ref('landmark__lines') }}
),

cancellations as (
    select * from {{ ref('landmark__cancellations') }}
),

-- To keep a customer with many lines from costing their square, only a few are put to each cancellation. It looks on
-- shelves: that of its product and that of the lines with none or, if it names none itself, that of all lines.
searches as (
    select
        *,
        coalesce('item:' || item_id, 'all') as shelf
    from cancellations

    union all

    select
        *,
        'none' as shelf
    from cancellations
    where item_id is not null
),

shelves as (
    select distinct
        task,
        customer_id,
        shelf
    from searches
),

shelved as (
    select
        lines.task,
        lines.customer_id,
        shelves.shelf,
        lines.episode_id,
        lines.as_of,
        lines.event_time,
        lines.order_id,
        dense_rank() over (
            partition by lines.task, lines.customer_id, shelves.shelf
            order by
                lines.event_time,
                lines.order_id nulls first,
                case when shelves.shelf != 'all' or lines.order_id is null then lines.episode_id end,
                case when shelves.shelf != 'all' or lines.order_id is null then lines.as_of end
        ) as place
    from lines
    cross join (values (true), (false)) as kinds (is_own)
    inner join shelves
        on
            lines.task = shelves.task
            and lines.customer_id = shelves.customer_id
            and shelves.shelf = case when kinds.is_own then coalesce('item:' || lines.item_id, 'none') else 'all' end
),

timeline as (
    select
        shelved.task,
        shelved.customer_id,
        shelved.shelf,
        case when kinds.is_arrival then shelved.as_of else shelved.event_time end as moment_at,
        case when not kinds.is_arrival then shelved.place end as bought_place,
        case when kinds.is_arrival then shelved.place end as arrived_place,
        cast(null as bigint) as return_no,
        cast(null as timestamp) as known_from
    from shelved
    cross join (values (true), (false)) as kinds (is_arrival)

    union all

    select
        task,
        customer_id,
        shelf,
        event_time as moment_at,
        null as bought_place,
        null as arrived_place,
        return_no,
        known_from
    from searches
),

reaches as (
    select
        task,
        customer_id,
        shelf,
        return_no,
        known_from,
        max(bought_place) over so_far as last_place,
        coalesce(max(arrived_place) over so_far, 1) as arrived_place
    from timeline
    window so_far as (partition by task, customer_id, shelf order by moment_at, return_no nulls first rows unbounded preceding)
    qualify return_no is not null
),

-- The last line before it will do if that had arrived. Otherwise it needs all back to one that had.
depths as (
    select
        reaches.task,
        reaches.customer_id,
        reaches.shelf,
        reaches.return_no,
        reaches.last_place,
        case when min(shelved.as_of) <= reaches.known_from then 0 else reaches.last_place - reaches.arrived_place end as depth
    from reaches
    inner join shelved
        on
            reaches.task = shelved.task
            and reaches.customer_id = shelved.customer_id
            and reaches.shelf = shelved.shelf
            and reaches.last_place = shelved.place
    group by
        reaches.task, reaches.customer_id, reaches.shelf, reaches.return_no, reaches.known_from, reaches.last_place,
        reaches.arrived_place
),

steps as (
    select
        *,
        {{ landmark.count_up_to('depth') }} as steps_back
    from depths
),

near as (
    select
        steps.return_no,
        shelved.customer_id,
        shelved.episode_id,
        shelved.as_of,
        shelved.event_time,
        shelved.order_id
    from steps
    inner join shelved
        on
            steps.task = shelved.task
            and steps.customer_id = shelved.customer_id
            and steps.shelf = shelved.shelf
            and steps.last_place - steps.steps_back = shelved.place

    union distinct

    select
        searches.return_no,
        shelved.customer_id,
        shelved.episode_id,
        shelved.as_of,
        shelved.event_time,
        shelved.order_id
    from searches
    inner join shelved
        on
            searches.task = shelved.task
            and searches.customer_id = shelved.customer_id
            and searches.shelf = shelved.shelf
            and searches.order_id = shelved.order_id
            and searches.event_time >= shelved.event_time
)

select * from near
