with gaps as (
    select
        feed,
        is_declared,
        max(day_no) as last_day_no,
        count(*) as day_count,
        min(known_from) as known_from,
        cast({{ landmark.day_start('min(day_no)') }} as date) as first_day,
        cast({{ landmark.day_start('max(day_no)') }} as date) as last_day,
        sum(visit_count) / nullif(sum(usual_count), 0) as delivered_share
    from {{ ref('landmark__missing_days') }}
    where closed_at = {{ landmark.end_of_time() }}
    group by feed, gap_no, is_declared
),

feeds as (
    select
        feed,
        max(day_no) filter (where visit_count > 0) as last_day_no
    from {{ ref('landmark__due_days') }}
    group by feed
)

select
    gaps.*,
    gaps.last_day_no >= feeds.last_day_no as is_ongoing,
    concat(
        'The feed ', gaps.feed,
        case
            when gaps.is_declared then ' is declared lost'
            when gaps.delivered_share = 0 then ' has no rows'
            else concat(' has ', cast(ceil(round(100 * gaps.delivered_share, 3)) as int), '% of its usual volume')
        end,
        case
            when gaps.last_day_no >= feeds.last_day_no and not gaps.is_declared then concat(' from ', gaps.first_day, ' on.')
            when gaps.first_day = gaps.last_day then concat(' on ', gaps.first_day, '.')
            else concat(' from ', gaps.first_day, ' through ', gaps.last_day, '.')
        end
    ) as message,
    concat(
        'Load the missing rows. If nothing happened then, declare landmark_known_gaps: [{from: "', gaps.first_day,
        '", through: "', gaps.last_day, '", feeds: ["',
        replace(replace(gaps.feed, chr(92), repeat(chr(92), 2)), '"', chr(92) || '"'),
        '"], cause: closure}]. If they are gone for good, write cause: loss. Leave out feeds to mean all.'
    ) as remedy
from gaps
inner join feeds on gaps.feed = feeds.feed
