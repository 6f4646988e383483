with logged as (
    select
        {{ landmark.logged_id('assignments.customer_id') }} as customer_id,
        {%- for name in 'campaign_id task episode_id as_of arm holdout_share score uplift ranked_by model_id round_at'.split() %}
        assignments.{{ name }},
        {%- endfor %}
        assignments.assigned_at,
        assignments.run_id,
        clock.now_at
    from {{ landmark.state('assignment_log') }} as assignments
    inner join {{ ref('landmark__build') }} as build on assignments.dataset = build.dataset
    inner join {{ ref('landmark__clock') }} as clock on assignments.assigned_at <= clock.now_at
),

-- Caps and arms follow a person to the id that they have now.
owned as (
    select
        logged.*,
        coalesce(links.customer_id, logged.customer_id) as owner_id
    from logged
    left join {{ ref('landmark__links') }} as links
        on logged.customer_id = links.visitor_id and logged.now_at >= links.known_from and logged.now_at < links.known_until
)

select
    *,
    row_number() over (partition by campaign_id, owner_id order by assigned_at, round_at, customer_id) = 1 as is_entry
from owned
