select distinct
    'event' as kind,
    feed as word,
    0 as value_count
from {{ ref('landmark__feed_days') }}
where not is_episode

union distinct

select
    'event' as kind,
    event_type as word,
    0 as value_count
from {{ ref('landmark__contacts') }}

union all

-- Numbers and dates are not categories, however many there are.
select
    'attribute' as kind,
    attribute as word,
    count(distinct case when try_cast(value as double) is null then value end) as value_count
from {{ ref('landmark__input_attributes') }}
group by attribute
