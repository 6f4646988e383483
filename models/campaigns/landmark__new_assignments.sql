{% set plan = landmark.plan() %}

with clock as (
    select * from {{ ref('landmark__clock') }}
),

campaigns as (
    select * from {{ ref('landmark__campaigns') }}
),

past as (
    select
        campaign_id,
        owner_id as customer_id,
        arm,
        holdout_share,
        round_at,
        assigned_at,
        is_entry
    from {{ ref('landmark__past_assignments') }}
),

-- An event that names the campaign that a customer was assigned to is the same contact again.
contacts as (
    select
        customer_id,
        campaign_id,
        arm,
        assigned_at as contacted_at
    from past
    union all
    select
        events.customer_id,
        events.campaign_id,
        'treatment' as arm,
        events.event_time as contacted_at
    from {{ ref('landmark__events') }} as events
    inner join clock on events.known_from <= clock.now_at and events.known_until > clock.now_at
    where
        events.event_type in ({{ landmark.literals(plan.roles.action) }})
        and not exists (
            select 1 from past
            where past.campaign_id = events.campaign_id and past.customer_id = events.customer_id and past.arm = 'treatment'
        )
),

-- A campaign's own holdout rests as if contacted, or it would crowd out the treatment arm.
recent_contacts as (
    select
        campaigns.campaign_id,
        contacts.customer_id,
        count(*) as contact_count
    from campaigns
    cross join clock
    inner join contacts on {{ landmark.days_between('contacts.contacted_at', 'clock.now_at') }} <= campaigns.cap_days
    where contacts.arm = 'treatment' or contacts.campaign_id = campaigns.campaign_id
    group by campaigns.campaign_id, contacts.customer_id
),

-- No contact can change an outcome that is in. A number may still grow, until its window has closed.
settled as (
    select
        outcomes.task,
        outcomes.customer_id,
        outcomes.episode_id,
        outcomes.as_of
    from {{ ref('landmark__outcomes') }} as outcomes
    inner join {{ ref('landmark__label_windows') }} as windows on outcomes.task = windows.task and outcomes.as_of = windows.as_of
    inner join clock on outcomes.known_from <= clock.now_at and outcomes.known_until > clock.now_at
    where
        outcomes.task in (select campaigns.task from campaigns where campaigns.kind = 'binary')
        and outcomes.outcome_at < windows.label_end
        and (not outcomes.is_indeterminate or outcomes.outcome_at < windows.label_start)
),

-- An outcome with only today's date is in no label yet.
dated_today as (
    {%- for selection in plan.outcome_selections or [{'task': '', 'events': [], 'where': [], 'is_indeterminate': true}] %}
    select
        {{ landmark.literal(selection.task) }} as task,
        typed.customer_id,
        {{ 'lower(typed.category)' if selection.per == 'category' else 'typed.item_id' }} as episode_id,
        typed.event_time
    from {{ ref('landmark__typed_events') }} as typed
    inner join clock on {{ landmark.is_dated_today('typed') }}
    where
        {{ landmark.selects(selection, 'typed') }}
        and typed.exclusion_reason is null
        and {{ landmark.literal(not selection.is_indeterminate) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

settled_today as (
    select
        dated_today.task,
        dated_today.customer_id,
        dated_today.episode_id,
        campaigns.per,
        windows.as_of
    from dated_today
    inner join {{ ref('landmark__label_windows') }} as windows
        on
            dated_today.task = windows.task
            and dated_today.event_time >= windows.label_start
            and dated_today.event_time < windows.label_end
    inner join campaigns on dated_today.task = campaigns.task
    where campaigns.kind = 'binary' and campaigns.decided = 'grid'
),

-- A customer keeps the arm and the odds of their first assignment, even if the holdout's share changes.
offers as (
    select
        candidates.*,
        uplifts.uplift,
        campaigns.priority,
        campaigns.max_customers,
        campaigns.max_contacts,
        campaigns.cap_contacts - coalesce(recent_contacts.contact_count, 0) as contacts_left,
        coalesce(entries.holdout_share, campaigns.holdout_share) as holdout_share,
        case
            when entries.arm is not null then entries.arm
            when {{ landmark.draw("'arm'", 'candidates.campaign_id', 'candidates.customer_id') }} < campaigns.holdout_share
                then 'holdout'
            else 'treatment'
        end as arm,
        case when campaigns.rank_by = 'uplift' and uplifts.uplift is null then 'score' else campaigns.rank_by end
            as ranked_by,
        {{ landmark.draw("'rank'", 'candidates.campaign_id', 'candidates.customer_id', landmark.micros('candidates.round_at')) }}
            as lot
    from {{ ref('landmark__campaign_candidates') }} as candidates
    inner join campaigns on candidates.campaign_id = campaigns.campaign_id
    left join {{ ref('landmark__uplift_scores') }} as uplifts
        on
            candidates.campaign_id = uplifts.campaign_id
            and candidates.customer_id = uplifts.customer_id
            and candidates.episode_id = uplifts.episode_id
            and candidates.as_of = uplifts.as_of
    left join past as entries
        on candidates.campaign_id = entries.campaign_id and candidates.customer_id = entries.customer_id and entries.is_entry
    left join recent_contacts
        on candidates.campaign_id = recent_contacts.campaign_id and candidates.customer_id = recent_contacts.customer_id
    where
        coalesce(candidates.score >= campaigns.min_score, true)
        and coalesce(candidates.score < campaigns.max_score, true)
        and coalesce(uplifts.uplift > 0, true)
        and not exists (
            select 1 from settled
            where
                settled.task = candidates.task
                and settled.customer_id = candidates.customer_id
                and settled.episode_id = candidates.episode_id
                and settled.as_of = candidates.as_of
        )
        and not exists (
            select 1 from settled_today
            where
                settled_today.task = candidates.task
                and settled_today.customer_id = candidates.customer_id
                and settled_today.as_of = candidates.as_of
                and (settled_today.per is null or settled_today.episode_id = candidates.episode_id)
        )
        and not exists (
            select 1 from {{ ref('landmark__label_windows') }} as windows
            where windows.task = candidates.task and windows.as_of = candidates.as_of and windows.matured_at is not null
        )
        -- A round that has been drawn stands, and nobody is assigned twice for one decision.
        and not exists (
            select 1 from past
            where past.campaign_id = candidates.campaign_id and past.round_at = candidates.round_at
        )
        and not exists (
            select 1 from past
            where
                past.campaign_id = candidates.campaign_id
                and past.customer_id = candidates.customer_id
                and past.assigned_at >= candidates.as_of
        )
),

best_offers as (
    select
        *,
        case ranked_by when 'score' then score when 'uplift' then uplift else lot end as merit
    from offers
    qualify row_number() over (
        partition by campaign_id, customer_id order by merit desc, as_of desc, score desc, episode_id asc
    ) = 1
),

-- Campaigns draw in turn, since each one's contacts count towards the caps of those after it.
drawn_0 as (
    select * from best_offers
    where false
),

{% set campaign_count = plan.campaigns | length %}
{% for priority in range(1, campaign_count + 1) %}
    drawn_{{ priority }} as (
        select * from drawn_{{ priority - 1 }}
        union all
        select *
        from best_offers
        where
            priority = {{ priority }}
            and (
                contacts_left is null
                or contacts_left > (
                    select count(*) from drawn_{{ priority - 1 }} as earlier
                    where earlier.customer_id = best_offers.customer_id and earlier.arm = 'treatment'
                )
            )
        -- The budget looks only at those ranked higher, so that nobody's own arm decides whether they are drawn.
        qualify
            coalesce(row_number() over (order by merit desc, lot asc) <= max_customers, true)
            and coalesce(
                count(*) filter (where arm = 'treatment') over (
                    order by merit desc, lot asc rows between unbounded preceding and 1 preceding
                ) < max_contacts,
                true
            )
    ),
{% endfor %}

new_assignments as (
    select
        drawn.campaign_id,
        drawn.task,
        drawn.customer_id,
        drawn.episode_id,
        drawn.as_of,
        drawn.arm,
        drawn.holdout_share,
        drawn.score,
        drawn.uplift,
        drawn.ranked_by,
        drawn.model_id,
        drawn.round_at,
        clock.now_at as assigned_at
    from drawn_{{ campaign_count }} as drawn
    cross join clock
)

select * from new_assignments
