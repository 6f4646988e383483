with points as (
    select
        campaign_id,
        {{ landmark.each_of('curve') }} as curve_point
    from {{ ref('landmark__uplift_models') }}
),

qini as (
    select
        campaign_id,
        curve_point.targeted_share,
        curve_point.uplift_gain,
        curve_point.random_gain
    from points
)

select * from qini
