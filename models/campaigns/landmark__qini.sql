with points as (
    select
        campaign_id,
        {{ landmark.each_of('curve') }} as curve_point
    from {{ ref('landmark__uplift_models') }}
),

qini as (
    select
        points.campaign_id,
        points.curve_point.targeted_share,
        points.curve_point.uplift_gain,
        points.curve_point.random_gain
    from points
)

select * from qini
