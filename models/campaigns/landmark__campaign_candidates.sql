with clock as (
    select * from {{ ref('landmark__clock') }}
),

rules as (
    select * from {{ ref('landmark__campaign_rules') }}
),

-- A mistyped suppression would suppress nobody, so a rule about something that the data lacks stops its campaign.
campaigns as (
    select * from {{ ref('landmark__campaigns') }}
    where campaign_id not in (
        select rules.campaign_id from rules
        where not rules.is_in_data
    )
),

-- Consent is read at the moment of the build, which may be days after the snapshot.
attributes as (
    select attributes.*
    from {{ ref('landmark__attribute_versions') }} as attributes
    inner join clock on attributes.known_from <= clock.now_at and attributes.known_until > clock.now_at
),

consents_needed as (
    select
        campaign_id,
        count(distinct subject) as consent_count
    from rules
    where rule = 'consent'
    group by campaign_id
),

consents_given as (
    select
        rules.campaign_id,
        attributes.customer_id,
        count(distinct rules.subject) as consent_count
    from rules
    inner join attributes on rules.subject = attributes.attribute and rules.value = lower(attributes.value)
    where rules.rule = 'consent'
    group by rules.campaign_id, attributes.customer_id
),

candidates as (
    select
        campaigns.campaign_id,
        scores.task,
        scores.customer_id,
        scores.episode_id,
        scores.as_of,
        scores.score,
        scores.model_id,
        -- An audience is drawn once for each snapshot, or once a day where decisions come at any time.
        case
            when campaigns.decided = 'grid' then scores.as_of
            else cast(cast(clock.now_at as date) as timestamp)
        end as round_at
    from campaigns
    cross join clock
    inner join {{ ref('landmark__new_scores') }} as scores on campaigns.task = scores.task
    left join consents_needed on campaigns.campaign_id = consents_needed.campaign_id
    left join consents_given
        on campaigns.campaign_id = consents_given.campaign_id and scores.customer_id = consents_given.customer_id
    left join {{ ref('landmark__opt_outs') }} as opt_outs
        on campaigns.campaign_id = opt_outs.campaign_id and {{ landmark.addressee('scores.customer_id') }} = opt_outs.addressee
    where
        scores.eligible
        and coalesce(scores.episode_id = campaigns.aim_at, true)
        and consents_needed.consent_count is not distinct from consents_given.consent_count
        and opt_outs.addressee is null
)

select * from candidates
