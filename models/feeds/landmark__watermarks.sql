{% set allowance = landmark.plan().settings.get('allowance_hours') %}

with stated as (
    select
        event_type as feed,
        recorded_at,
        least(complete_through, recorded_at) as complete_through
    from {{ ref('landmark__input_watermarks') }}
),

first_stated as (
    select
        feed,
        min(recorded_at) as recorded_at,
        min(complete_through) as complete_through
    from stated
    group by feed
),

hourly_bands as (
    select
        feed,
        arrived_by as recorded_at,
        band,
        sum(row_count) as row_count,
        max(delay_us) as delay_us,
        max(newest_at) as newest_at
    from {{ ref('landmark__arrival_hours') }}
    where feed in (select task_feeds.feed from {{ ref('landmark__task_feeds') }} as task_feeds)
    group by feed, arrived_by, band
),

hours as (
    select
        feed,
        recorded_at,
        max(max(newest_at)) over so_far as newest_at,
        sum(sum(row_count)) over so_far as row_count
    from hourly_bands
    group by feed, recorded_at
    window so_far as (partition by feed order by recorded_at rows unbounded preceding)
),

bands as (
    select distinct
        feed,
        band
    from hourly_bands
),

bands_so_far as (
    select
        hours.*,
        bands.band,
        sum(hourly_bands.row_count) over so_far as band_count,
        max(hourly_bands.delay_us) over so_far as delay_us
    from hours
    inner join bands on hours.feed = bands.feed
    left join hourly_bands
        on hours.feed = hourly_bands.feed and hours.recorded_at = hourly_bands.recorded_at and bands.band = hourly_bands.band
    window so_far as (partition by hours.feed, bands.band order by hours.recorded_at rows unbounded preceding)
),

cumulative as (
    select
        *,
        sum(band_count) over (partition by feed, recorded_at order by band rows unbounded preceding) as quicker_count
    from bands_so_far
),

-- The allowance is the longest delay seen in the band that holds the 99th percentile.
allowances as (
    select
        feed,
        recorded_at,
        max(newest_at) as newest_at,
        {{ 'min(delay_us)' if allowance is none else landmark.days(allowance / 24) }} as allowance_us
    from cumulative
    where 100 * quicker_count >= 99 * row_count
    group by feed, recorded_at
),

-- Rows that only a later build has shown to be late lengthen it for a quarter, from that build on.
lessons as (
    select
        allowances.feed,
        allowances.recorded_at,
        allowances.newest_at,
        {%- if allowance is none %}
        greatest(allowances.allowance_us, max(late_rows.late_hours) * {{ landmark.days(1 / 24) }}) as allowance_us
        {%- else %}
        allowances.allowance_us
        {%- endif %}
    from allowances
    left join {{ ref('landmark__late_rows') }} as late_rows  -- noqa: ST11
        on
            allowances.feed = late_rows.feed
            and late_rows.is_habit
            and allowances.recorded_at > late_rows.seen_at
            and allowances.recorded_at <= {{ landmark.add_days('late_rows.seen_at', 91) }}
    group by allowances.feed, allowances.recorded_at, allowances.newest_at, allowances.allowance_us
),

-- Inference covers only the time before a feed's first stated watermark, and never claims more than that one.
readings as (
    select
        allowances.feed,
        allowances.recorded_at,
        least(
            {{ landmark.from_micros(landmark.micros('allowances.newest_at') ~ ' - allowances.allowance_us') }},
            first_stated.complete_through
        ) as complete_through,
        cast(allowances.allowance_us as double) / {{ landmark.days(1 / 24) }} as allowance_hours
    from lessons as allowances
    cross join {{ ref('landmark__clock') }} as clock
    left join first_stated on allowances.feed = first_stated.feed
    where
        allowances.recorded_at <= clock.now_at
        and allowances.recorded_at < coalesce(first_stated.recorded_at, {{ landmark.end_of_time() }})

    union all

    select
        feed,
        recorded_at,
        max(complete_through) as complete_through,
        null as allowance_hours
    from stated
    group by feed, recorded_at
)

select
    feed,
    recorded_at,
    max(complete_through) over (partition by feed order by recorded_at rows unbounded preceding) as complete_through,
    allowance_hours
from readings
